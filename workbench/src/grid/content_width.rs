//! The width that cells need. They are set in a fixed-width font, so it is counted in characters.

use jobdeck_core::result::{ColumnFormat, Kind};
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
    pub(super) fn observe<'a>(
        &mut self,
        kind: &Kind,
        format: &ColumnFormat,
        texts: impl Iterator<Item = &'a str>,
    ) {
        if self.is_final {
            return;
        }
        for text in texts {
            let formatted = format.apply(text);
            let text = formatted.as_ref().map_or(text, |formatted| &formatted.text);
            if kind.is_number() {
                let fraction = fraction(text, format);
                self.whole = self.whole.max(text.width().saturating_sub(fraction));
                self.fraction = self.fraction.max(fraction);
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
    pub(super) fn padding(&self, text: &str, format: &ColumnFormat) -> usize {
        self.fraction.saturating_sub(fraction(text, format))
    }
}

/// How many characters follow the whole part of a number, as `format` displays it.
fn fraction(number: &str, format: &ColumnFormat) -> usize {
    let ColumnFormat::Number(format) = format else {
        return number.find(['.', 'e']).map_or(0, |point| number.len() - point);
    };
    // The points of 1.2M and 340.5K say nothing about their sizes, so their ends line up.
    if format.is_compact {
        return 0;
    }
    let past_digits = number.rfind(|c: char| c.is_ascii_digit()).map_or(number.len(), |at| at + 1);
    let point = number[..past_digits].rfind(format.separators.decimal_mark());
    number[point.unwrap_or(past_digits)..].width()
}
