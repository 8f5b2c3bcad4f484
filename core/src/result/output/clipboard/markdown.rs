//! A selection as a Markdown table.

use crate::{
    Result,
    data::{Column, Zone, text::Printer, value::Value},
    result::output::{Encoder, Slice},
};

/// NULL is in italics, which no text can be, since its markup is escaped.
pub(super) struct Markdown {
    out: Vec<u8>,
    printer: Printer,
}

impl Markdown {
    pub(super) fn new(columns: &[Column], zone: &Zone) -> Self {
        let mut table = Self { out: Vec::new(), printer: Printer::new(zone) };
        table.row(columns.iter().map(|column| Value::Text(&column.name)));
        table.row(
            columns.iter().map(|c| Value::Text(if c.kind.is_number() { "--:" } else { "---" })),
        );
        table
    }

    fn row<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) {
        for value in values {
            self.out.extend(if matches!(value, Value::Null) { &b"| *NULL*"[..] } else { b"| " });
            let text = self.printer.text(&value);
            let in_word = |at: Option<usize>| {
                at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric)
            };
            for (at, &byte) in text.iter().enumerate() {
                match byte {
                    b'\r' if text.get(at + 1) == Some(&b'\n') => {}
                    b'\n' | b'\r' => self.out.extend(b"<br>"),
                    b'_' if in_word(at.checked_sub(1)) && in_word(Some(at + 1)) => {
                        self.out.push(byte)
                    }
                    _ if br"\|*_`~<[&$".contains(&byte) => self.out.extend([b'\\', byte]),
                    _ => self.out.push(byte),
                }
            }
            self.out.push(b' ');
        }
        self.out.extend(b"|\n");
    }
}

impl Encoder for Markdown {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        for row in slice.rows() {
            self.row(slice.readers.iter().map(|reader| reader.get(row)));
        }
        Ok(())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}
