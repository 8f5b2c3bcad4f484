//! A JSON object for each row: on lines of their own, or in one array.

use super::{Encoder, Slice};
use crate::{
    Result,
    data::{Zone, text::Printer},
};

pub(super) struct JsonRows {
    printer: Printer,
    /// What comes before each column's value.
    keys: Vec<Vec<u8>>,
    in_array: bool,
    started: bool,
}

impl JsonRows {
    pub(super) fn lines(names: &[String], zone: &Zone) -> Self {
        let mut printer = Printer::new(zone);
        let key = |(position, name): (usize, &String)| {
            printer.push(if position == 0 { "{" } else { ", " });
            printer.json_string(name);
            printer.push(": ");
            std::mem::take(&mut printer.out)
        };
        let keys = names.iter().enumerate().map(key).collect();
        Self { printer, keys, in_array: false, started: false }
    }

    pub(super) fn array(names: &[String], zone: &Zone) -> Self {
        Self { in_array: true, ..Self::lines(names, zone) }
    }
}

impl Encoder for JsonRows {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        for row in slice.rows() {
            if self.in_array {
                self.printer.push(if self.started { ",\n  " } else { "[\n  " });
            }
            self.started = true;
            for (key, reader) in self.keys.iter().zip(&slice.readers) {
                self.printer.out.extend_from_slice(key);
                self.printer.write_json(&reader.get(row));
            }
            self.printer.push(if self.in_array { "}" } else { "}\n" });
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        if self.in_array {
            self.printer.push(if self.started { "\n]" } else { "[]" });
        }
        Ok(Vec::new())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.printer.out
    }
}
