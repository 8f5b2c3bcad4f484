//! Finds text in cells, in any case.

use std::sync::LazyLock;

use arrow_array::{Array, StringArray};
use memchr::{memchr3_iter, memmem::Finder};

use crate::{
    case::fold_char,
    data::{
        Kind,
        text::Printer,
        value::{Reader, Value},
    },
};

/// The text to look for.
pub(super) struct Needle {
    finder: Finder<'static>,
    /// Whether it has letters beyond ASCII, so that those of the cells must be folded too.
    folds_unicode: bool,
    /// Whether it has the punctuation with which nested values are shown, as in `[1, 2]`.
    has_punctuation: bool,
    /// Whether it may mean a text in a nested value as that is shown, between quotes.
    has_quote: bool,
    folded: Vec<u8>,
}

impl Needle {
    pub(super) fn new(text: &str) -> Self {
        let folds_unicode =
            text.chars().any(|c| !c.is_ascii() && (c.is_lowercase() || c.is_uppercase()));
        let mut folded = Vec::new();
        fold(text.as_bytes(), folds_unicode, &mut folded);
        let has_punctuation = ["[", "]", "{", "}", ", ", "\":"].iter().any(|it| text.contains(it));
        let finder = Finder::new(&folded).into_owned();
        Self { finder, folds_unicode, has_punctuation, has_quote: text.contains('"'), folded }
    }

    /// False if no value of this kind is written with the needle's characters.
    pub(super) fn may_occur_in(&self, kind: &Kind) -> bool {
        let needle = self.finder.needle();
        let (signs, words): (&[u8], &[&str]) = match kind {
            Kind::Integer | Kind::Decimal { .. } => (b"-.", &[]),
            Kind::Float => (b"-+.e", &["-infinity", "nan"]),
            Kind::Date | Kind::Time | Kind::DateTime { .. } | Kind::Instant { .. } => {
                (b"-+.: (bc)", &["-infinity"])
            }
            Kind::Boolean => return ["true", "false"].iter().any(|word| self.is_in(word)),
            _ => return true,
        };
        needle.iter().all(|byte| byte.is_ascii_digit() || signs.contains(byte))
            || words.iter().any(|word| self.is_in(word))
    }

    fn is_in(&self, word: &str) -> bool {
        self.finder.find(word.as_bytes()).is_some()
    }

    /// Sets `found` for each row whose text has the needle. Rows that are set stay so.
    pub(super) fn mark(&mut self, reader: &Reader, printer: &mut Printer, found: &mut [bool]) {
        if let Some(texts) = reader.texts().filter(|_| !self.finder.needle().is_empty())
            && self.mark_texts(texts, found)
        {
            return;
        }
        for (row, found) in found.iter_mut().enumerate().filter(|(_, found)| !**found) {
            *found = match reader.get(row) {
                Value::Null => false,
                value @ (Value::List(..)
                | Value::Struct(..)
                | Value::Map(..)
                | Value::Union(..)) => {
                    self.finder.needle().is_empty()
                        || self.is_within(&value, printer)
                        || self.has_punctuation && self.is_in_text(&value, printer)
                }
                value => self.is_in_text(&value, printer),
            };
        }
    }

    /// Looks at each value in a nested one as it is: without JSON's escapes, or the fields' names.
    fn is_within(&mut self, value: &Value, printer: &mut Printer) -> bool {
        let mut has = |reader: &Reader, row| self.is_within(&reader.get(row), printer);
        match value {
            Value::Null => self.is_in("null"),
            Value::List(items, rows) => rows.clone().any(|row| has(items, row)),
            Value::Struct(fields, row) => fields.iter().any(|(_, field)| has(field, *row)),
            Value::Map([keys, values], rows) => {
                rows.clone().any(|row| has(keys, row) || has(values, row))
            }
            Value::Union(_, member, row) => has(member, *row),
            _ => {
                self.is_in_text(value, printer) || self.has_quote && self.is_in_json(value, printer)
            }
        }
    }

    fn is_in_json(&mut self, value: &Value, printer: &mut Printer) -> bool {
        printer.out.clear();
        printer.write_json(value);
        fold(&printer.out, self.folds_unicode, &mut self.folded);
        self.finder.find(&self.folded).is_some()
    }

    #[inline]
    fn is_in_text(&mut self, value: &Value, printer: &mut Printer) -> bool {
        fold(printer.text(value), self.folds_unicode, &mut self.folded);
        self.finder.find(&self.folded).is_some()
    }

    /// Searches the array's whole buffer at once, and then finds the row of each hit. False if that
    /// cannot be done, because folding would move the cells.
    fn mark_texts(&mut self, texts: &StringArray, found: &mut [bool]) -> bool {
        let offsets = texts.value_offsets();
        let base = offsets[0] as usize;
        let bytes = &texts.value_data()[base..offsets[texts.len()] as usize];
        if !fold_in_place(bytes, self.folds_unicode, &mut self.folded) {
            return false;
        }
        let end_of = |row: usize| offsets[row + 1] as usize - base;
        let mut row = 0;
        let mut from = 0;
        while let Some(hit) = self.finder.find(&self.folded[from..]).map(|hit| from + hit) {
            while end_of(row) <= hit {
                row += 1;
            }
            found[row] |= hit + self.finder.needle().len() <= end_of(row) && texts.is_valid(row);
            from = end_of(row);
        }
        true
    }
}

/// [`fold_char`] of each character of up to three bytes.
static FOLDED: LazyLock<Vec<char>> = LazyLock::new(|| {
    (0..=0xffff).map(|code| char::from_u32(code).map_or('\0', fold_char)).collect()
});

#[inline]
fn fold_by(table: &[char], c: char) -> char {
    table.get(c as usize).copied().unwrap_or_else(|| fold_char(c))
}

/// Copies UTF-8 to `out` in one case.
fn fold(text: &[u8], folds_unicode: bool, out: &mut Vec<u8>) {
    if fold_in_place(text, folds_unicode, out) {
        return;
    }
    out.clear();
    let table = &FOLDED[..];
    for c in simdutf8::basic::from_utf8(text).unwrap_or_default().chars() {
        out.extend_from_slice(fold_by(table, c).encode_utf8(&mut [0; 4]).as_bytes());
    }
}

/// Like [`fold`], but gives up at one of the few letters whose length would change.
fn fold_in_place(text: &[u8], folds_unicode: bool, out: &mut Vec<u8>) -> bool {
    out.clear();
    out.extend(text.iter().map(u8::to_ascii_lowercase));
    if text.is_ascii() {
        return true;
    }
    if !folds_unicode {
        return !has_letter_that_folds_to_ascii(text);
    }
    let table = &FOLDED[..];
    for (at, c) in simdutf8::basic::from_utf8(text).unwrap_or_default().char_indices() {
        let folded = fold_by(table, c);
        if folded != c {
            if folded.len_utf8() != c.len_utf8() {
                return false;
            }
            folded.encode_utf8(&mut out[at..]);
        }
    }
    true
}

/// Whether it has `İ`, `ı`, `ſ` or the Kelvin sign.
fn has_letter_that_folds_to_ascii(text: &[u8]) -> bool {
    memchr3_iter(0xc4, 0xc5, 0xe2, text).any(|at| {
        matches!(text[at..], [0xc4, 0xb0 | 0xb1, ..] | [0xc5, 0xbf, ..] | [0xe2, 0x84, 0xaa, ..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_letter_that_folds_to_ascii_is_known() {
        for c in '\u{80}'..=char::MAX {
            let is_known = has_letter_that_folds_to_ascii(c.encode_utf8(&mut [0; 4]).as_bytes());
            assert_eq!(is_known, fold_char(c).is_ascii(), "{c}");
        }
    }
}
