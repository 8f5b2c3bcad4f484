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
    /// How many lines are empty, because their only value is NULL.
    empty_lines: u64,
    scratch: Vec<u8>,
}

impl Delimited {
    pub(super) fn exact_csv(names: &[String]) -> Self {
        // With no comma in the header, a reader would take another character for the separator.
        let separators: &[u8] = if names.len() == 1 { b",;\t|" } else { b"," };
        Self::new(separators, "\n", None, &Zone::UTC).with_header(names)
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
        Self { printer, separator, line_end, special, guarded, empty_lines: 0, scratch: Vec::new() }
    }

    fn with_header(mut self, names: &[String]) -> Self {
        if !names.is_empty() {
            self.line(names.iter().map(|name| Value::Text(name)));
        }
        self
    }

    #[inline]
    fn line<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) {
        let line_start = self.printer.out.len();
        for value in values {
            let start = self.printer.out.len();
            self.printer.write(&value);
            if is_free_text(&value) {
                self.protect(start);
            }
            self.printer.out.push(self.separator);
        }
        self.printer.out.pop();
        self.empty_lines += u64::from(self.printer.out.len() == line_start);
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
        let mut notes = Vec::from_iter(self.guarded.filter(|count| *count > 0).map(note));
        if self.empty_lines > 0 && self.separator == b',' {
            notes.push(format!(
                "The file has {} for NULL. pandas and pyarrow skip those unless told not to; \
                 Parquet and JSON Lines keep every row.",
                counted(self.empty_lines, "empty line")
            ));
        }
        Ok(notes)
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.printer.out
    }
}
