//! CSV, and the tab-separated text of a copied range.

use super::{
    Encoder, Slice, counted,
    spreadsheet::{is_free_text, looks_like_formula},
};
use crate::{
    Result,
    data::{Zone, text::Printer, value::Value},
};

/// NULL is an empty field. In CSV, empty text is `""`.
pub(super) struct Delimited {
    printer: Printer,
    separator: u8,
    line_end: &'static str,
    /// For each byte, whether a field that has it must be quoted.
    special: [bool; 256],
    /// How many texts got an apostrophe, where they do.
    guarded: Option<u64>,
    scratch: Vec<u8>,
}

impl Delimited {
    pub(super) fn exact_csv(names: &[String]) -> Self {
        Self::new(b",", "\n", None, &Zone::UTC).with_header(names)
    }

    /// Where a spreadsheet splits on semicolons or tabs, quotes keep what follows one from becoming
    /// a cell of its own.
    pub(super) fn spreadsheet_csv(names: &[String]) -> Self {
        let mut csv = Self::new(b",;\t", "\r\n", Some(0), &Zone::UTC);
        // Without a byte order mark, Excel does not read UTF-8.
        csv.printer.push("\u{feff}");
        csv.with_header(names)
    }

    pub(super) fn range(names: &[String], zone: &Zone) -> Self {
        Self::new(b"\t", "\n", Some(0), zone).with_header(names)
    }

    /// The first of `separators` is the one that is written.
    fn new(separators: &[u8], line_end: &'static str, guarded: Option<u64>, zone: &Zone) -> Self {
        let mut special = [false; 256];
        for byte in separators.iter().chain(b"\"\r\n") {
            special[usize::from(*byte)] = true;
        }
        let printer = Printer::new(zone);
        let separator = separators[0];
        Self { printer, separator, line_end, special, guarded, scratch: Vec::new() }
    }

    fn with_header(mut self, names: &[String]) -> Self {
        if !names.is_empty() {
            self.line(names.iter().map(|name| Value::Text(name)));
        }
        self
    }

    #[inline]
    fn line<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) {
        for value in values {
            let start = self.printer.out.len();
            self.printer.write(&value);
            if is_free_text(&value) {
                self.protect(start);
            }
            self.printer.out.push(self.separator);
        }
        self.printer.out.pop();
        self.printer.push(self.line_end);
    }

    /// Guards and quotes the field that starts at `start`, if it needs either.
    fn protect(&mut self, start: usize) {
        let out = &mut self.printer.out;
        if let Some(guarded) = self.guarded.as_mut().filter(|_| looks_like_formula(&out[start..])) {
            out.insert(start, b'\'');
            *guarded += 1;
        }
        let empty = out.len() == start && self.separator == b',';
        if !empty && !out[start..].iter().any(|byte| self.special[usize::from(*byte)]) {
            return;
        }
        self.scratch.clear();
        self.scratch.extend(out.drain(start..));
        for piece in self.scratch.split(|byte| *byte == b'"') {
            out.push(b'"');
            out.extend_from_slice(piece);
            out.push(b'"');
        }
    }
}

impl Encoder for Delimited {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        for row in slice.rows() {
            self.line(slice.readers.iter().map(|reader| reader.get(row)));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        let note = |count| {
            let texts = counted(count, "text");
            format!("An apostrophe now starts {texts} that a spreadsheet would take for a formula.")
        };
        Ok(self.guarded.filter(|count| *count > 0).map(note).into_iter().collect())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.printer.out
    }
}
