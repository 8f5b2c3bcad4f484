//! A selection as the list that follows SQL's `IN`.

use foldhash::HashSet;

use crate::{
    Result,
    engine::Dialect,
    result::{
        Column, Zone,
        output::{Encoder, Slice, spreadsheet::holds_exactly},
        text::Printer,
        value::Value,
    },
    sql::quote_text,
};

/// Dates and times are plain strings, which every engine but Trino reads as the type that it
/// compares with.
pub(super) struct SqlList<'a> {
    columns: &'a [Column],
    out: Vec<u8>,
    printer: Printer,
    dialect: Dialect,
    seen: HashSet<String>,
}

impl<'a> SqlList<'a> {
    pub(super) fn new(columns: &'a [Column], dialect: Dialect, zone: &Zone) -> Self {
        Self {
            columns,
            out: b"(".into(),
            printer: Printer::new(zone),
            dialect,
            seen: HashSet::default(),
        }
    }

    fn literal(&mut self, value: &Value, type_name: &str) -> String {
        let is_narrow =
            || ["REAL", "FLOAT"].iter().any(|name| type_name.eq_ignore_ascii_case(name));
        let text = self.printer.string(value);
        match (value, self.dialect) {
            (Value::Null, _) => "NULL".into(),
            (Value::Boolean(_), _) => text.to_uppercase(),
            // There a bare number is an INT64 or a FLOAT64, and might fit neither.
            (Value::Exact(_), Dialect::GoogleSql) if !holds_exactly(text.as_bytes()) => {
                format!("BIGNUMERIC '{text}'")
            }
            (Value::Integer(_) | Value::Exact(_), _) => text,
            (Value::Float(_), _) if value.is_finite() && !is_narrow() => text,
            // A bare `1e-7` is a double, which no 32-bit float equals.
            (Value::Float(_) | Value::Single(_), _) => format!("CAST('{text}' AS {type_name})"),
            (Value::Bytes(_), _) => format!("FROM_BASE64('{text}')"),
            (Value::Date(_), Dialect::Trino) => format!("DATE '{text}'"),
            (Value::Time(_), Dialect::Trino) => format!("TIME '{text}'"),
            (Value::DateTime(_) | Value::Instant(_), Dialect::Trino) => {
                format!("TIMESTAMP '{text}'")
            }
            _ => quote_text(&text, self.dialect),
        }
    }
}

impl Encoder for SqlList<'_> {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        for row in slice.rows() {
            let values: Vec<_> = (slice.readers.iter().zip(self.columns))
                .map(|(reader, column)| self.literal(&reader.get(row), &column.type_name))
                .collect();
            let item = if let [one] = &values[..] {
                one.clone()
            } else {
                format!("({})", values.join(", "))
            };
            if !self.seen.contains(&item) {
                self.out.extend(
                    if self.seen.is_empty() { "" } else { ", " }.bytes().chain(item.bytes()),
                );
                self.seen.insert(item);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        self.out.push(b')');
        Ok(Vec::new())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}
