//! The width that cells need. They are set in a fixed-width font, so it is counted in characters.

use jobdeck_core::result::Kind;
use unicode_width::UnicodeWidthStr;

use super::needs_quotes;

/// Text is cut off beyond this many characters unless the user widens its column.
const MAX_TEXT_CHARS: usize = 48;

/// The widest values seen so far in a column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ContentWidth {
    /// Characters before the decimal point; all of them if the value is no number.
    whole: usize,
    /// The point and the characters after it.
    fraction: usize,
    is_final: bool,
}

impl ContentWidth {
    /// Takes in more values. Numbers and times go on growing, since a cut one misleads. Text keeps
    /// the width of its first values, so that columns hold still while scrolling.
    pub(super) fn observe<'a>(&mut self, kind: &Kind, texts: impl Iterator<Item = &'a str>) {
        if self.is_final {
            return;
        }
        for text in texts {
            if kind.is_number() {
                self.whole = self.whole.max(text.len() - fraction(text));
                self.fraction = self.fraction.max(fraction(text));
            } else {
                let quotes = if needs_quotes(text) { 2 } else { 0 };
                self.whole = self.whole.max((text.width() + quotes).min(MAX_TEXT_CHARS));
                self.is_final = !kind.is_date_or_timestamp() && *kind != Kind::Time;
            }
        }
    }

    pub(super) fn characters(&self) -> usize {
        self.whole + self.fraction
    }

    /// How many blanks after the number `text` put its point under the others.
    pub(super) fn padding(&self, text: &str) -> usize {
        self.fraction.saturating_sub(fraction(text))
    }
}

fn fraction(number: &str) -> usize {
    number.find(['.', 'e']).map_or(0, |point| number.len() - point)
}
