//! Cell text as it is drawn, and the room that it needs. Cells are set in a fixed-width font, so
//! room is counted in characters.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use crate::result::Kind;

/// Text is cut off beyond this many characters unless the user widens its column.
const WIDEST_TEXT: usize = 48;

/// `text` on one line, with a visible sign for each character that would not show or that would
/// turn its neighbours around.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| sign(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| sign(c).unwrap_or(c)).collect()
}

fn sign(c: char) -> Option<char> {
    match c {
        ' '..='~' => None,
        '\n' => Some('↵'),
        '\t' => Some('⇥'),
        // Unicode's control pictures are in the order of the controls.
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32),
        '\x7f'..='\u{9f}' | '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{feff}' => Some('▯'),
        _ => None,
    }
}

/// Whether `text` is drawn in quotes, because its ends could not be seen otherwise.
pub fn needs_quotes(text: &str) -> bool {
    text.is_empty() || text.trim().len() < text.len()
}

/// The widest values seen so far in a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fit {
    /// Characters before the decimal point; all of them if the value is no number.
    whole: usize,
    /// The point and the characters after it.
    fraction: usize,
    settled: bool,
}

impl Fit {
    /// Takes in more values. Numbers and times go on growing, since a cut one misleads. Text keeps
    /// the width of its first values, so that columns hold still while scrolling.
    pub fn observe<'a>(&mut self, kind: &Kind, texts: impl Iterator<Item = Option<&'a str>>) {
        let is_time =
            matches!(kind, Kind::Date | Kind::Time | Kind::DateTime { .. } | Kind::Instant { .. });
        if self.settled {
            return;
        }
        for text in texts.flatten() {
            if kind.is_number() {
                self.whole = self.whole.max(text.len() - fraction(text));
                self.fraction = self.fraction.max(fraction(text));
            } else {
                let quotes = if needs_quotes(text) { 2 } else { 0 };
                self.whole = self.whole.max((text.width() + quotes).min(WIDEST_TEXT));
                self.settled = !is_time;
            }
        }
    }

    pub fn characters(&self) -> usize {
        self.whole + self.fraction
    }

    /// How many blanks after the number `text` put its point under the others.
    pub fn padding(&self, text: &str) -> usize {
        self.fraction.saturating_sub(fraction(text))
    }
}

fn fraction(number: &str) -> usize {
    number.find(['.', 'e']).map_or(0, |point| number.len() - point)
}
