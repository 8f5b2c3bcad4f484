//! Finds text in cells, in any case.

use std::sync::LazyLock;

use arrow_array::{Array, StringArray};
use memchr::memmem::Finder;

use crate::data::{
    Kind,
    text::Printer,
    value::{Reader, Value},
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
        if let Some(texts) = reader.texts().filter(|_| !self.finder.needle().is_empty()) {
            return self.mark_texts(texts, found);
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

    /// Searches the array's whole buffer at once, and then finds the row of each hit.
    fn mark_texts(&mut self, texts: &StringArray, found: &mut [bool]) {
        let offsets = texts.value_offsets();
        let base = offsets[0] as usize;
        let bytes = &texts.value_data()[base..offsets[texts.len()] as usize];
        fold(bytes, self.folds_unicode, &mut self.folded);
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
    }
}

/// For each character of two or three bytes, the one of the same length that stands for all its
/// cases. Equal lengths let a whole column be folded without moving its cells.
static FOLDED: LazyLock<Vec<char>> = LazyLock::new(|| {
    fn only(mut chars: impl ExactSizeIterator<Item = char>, like: char) -> char {
        let single = chars.len() == 1;
        chars.next().filter(|c| single && c.len_utf8() == like.len_utf8()).unwrap_or(like)
    }
    // Going through upper case brings the two small sigmas together.
    let fold = |c: char| {
        let upper = only(c.to_uppercase(), c);
        only(upper.to_lowercase(), upper)
    };
    (0..=0xffff).map(|code| char::from_u32(code).map_or('\0', fold)).collect()
});

/// Copies UTF-8 to `out` in one case.
fn fold(text: &[u8], folds_unicode: bool, out: &mut Vec<u8>) {
    out.clear();
    out.extend(text.iter().map(u8::to_ascii_lowercase));
    if !folds_unicode || text.is_ascii() {
        return;
    }
    let table = &FOLDED[..];
    for (at, c) in simdutf8::basic::from_utf8(text).unwrap_or_default().char_indices() {
        if let Some(folded) = table.get(c as usize).filter(|folded| **folded != c) {
            folded.encode_utf8(&mut out[at..]);
        }
    }
}
