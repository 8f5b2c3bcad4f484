//! BigQuery's `f`/`v` rows.

use serde_json::{Value, json};

use crate::data::{Cell, Encoding, Kind, Table, civil, put, put_plain};
use crate::wire::Refusal;

/// How BigQuery is asked to write a TIMESTAMP.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TimestampFormat {
    /// Seconds in floating point, as in `1.703357814940265E9`. This loses digits.
    #[default]
    Seconds,
    /// Whole microseconds.
    Micros,
    /// ISO 8601 text.
    Iso,
}

impl TimestampFormat {
    pub(super) fn choose(int64: bool, output_format: Option<&str>) -> Result<Self, Refusal> {
        match (int64, output_format) {
            (true, None) | (_, Some("INT64")) => Ok(Self::Micros),
            (false, None | Some("FLOAT64")) => Ok(Self::Seconds),
            (false, Some("ISO8601_STRING")) => Ok(Self::Iso),
            _ => Err(Refusal::invalid("The timestamp format options are unknown or conflict.")),
        }
    }

    pub(super) fn text(self, micros: i64) -> String {
        match self {
            Self::Micros => micros.to_string(),
            Self::Iso => format!("{:.6}Z", civil(micros)),
            Self::Seconds if micros == 0 => "0.0".into(),
            Self::Seconds => {
                let text = format!("{:E}", micros as f64 / 1e6);
                if text.contains('.') { text } else { text.replace('E', ".0E") }
            }
        }
    }
}

impl Encoding for TimestampFormat {
    fn field(&self, name: &str, kind: Kind) -> Value {
        let kind = match kind {
            Kind::Int => "INTEGER",
            Kind::Float => "FLOAT",
            Kind::Bool => "BOOLEAN",
            Kind::Text => "STRING",
            Kind::Timestamp => "TIMESTAMP",
        };
        json!({ "name": name, "type": kind, "mode": "NULLABLE" })
    }

    fn write_row(&self, _: &[(&str, Kind)], cells: &[Cell], out: &mut Vec<u8>) {
        for (column, cell) in cells.iter().enumerate() {
            put(out, if column == 0 { r#"{"f":[{"v":"# } else { r#"},{"v":"# });
            let quote = if matches!(cell, Cell::Null) { "" } else { "\"" };
            put(out, quote);
            match cell {
                Cell::Timestamp(micros) if *self != Self::Micros => put(out, &self.text(*micros)),
                _ => put_plain(out, cell),
            }
            put(out, quote);
        }
        put(out, "}]}");
    }

    fn all_types(&self) -> Table {
        super::all_types::table(*self)
    }
}
