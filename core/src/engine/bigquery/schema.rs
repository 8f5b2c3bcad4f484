//! BigQuery's schema in our terms.

use super::wire::FieldSchema;
use crate::data::{Column, Kind};

pub(super) fn columns(fields: &Option<Vec<FieldSchema>>) -> Vec<Column> {
    fields.iter().flatten().map(column).collect()
}

fn column(field: &FieldSchema) -> Column {
    let name = field.name.as_deref().unwrap_or_default();
    let (type_name, kind) = element(field);
    if field.mode.as_deref().is_some_and(|mode| mode.eq_ignore_ascii_case("REPEATED")) {
        let array = format!("ARRAY<{type_name}>");
        return Column::new(name, array, Kind::List(Box::new(Column::new("", type_name, kind))));
    }
    Column::new(name, type_name, kind)
}

/// The type under its GoogleSQL name, which is the one that users write.
fn element(field: &FieldSchema) -> (String, Kind) {
    let sent = field.r#type.as_deref().unwrap_or_default().to_ascii_uppercase();
    let decimal = |precision, scale| Kind::Decimal { precision, scale, padded: false };
    let (name, kind) = match (sent.as_str(), &field.range_element_type) {
        ("INTEGER" | "INT64", _) => ("INT64", Kind::Integer),
        ("FLOAT" | "FLOAT64", _) => ("FLOAT64", Kind::Float),
        ("BOOLEAN" | "BOOL", _) => ("BOOL", Kind::Boolean),
        ("NUMERIC" | "DECIMAL", _) => ("NUMERIC", decimal(38, 9)),
        ("BIGNUMERIC" | "BIGDECIMAL", _) => ("BIGNUMERIC", decimal(76, 38)),
        ("TIMESTAMP", _) if field.timestamp_precision.is_some_and(|digits| digits.0 > 6) => {
            ("TIMESTAMP(12)", Kind::Instant { digits: 12 })
        }
        ("RECORD" | "STRUCT", _) => {
            let fields = columns(&field.fields);
            let list: Vec<_> =
                fields.iter().map(|f| format!("{} {}", f.name, f.type_name)).collect();
            return (format!("STRUCT<{}>", list.join(", ")), Kind::Struct(fields));
        }
        ("RANGE", Some(end)) => {
            let end = column(end);
            return (format!("RANGE<{}>", end.type_name), Kind::Range(Box::new(end)));
        }
        (name, _) => (name, plain_kind(name)),
    };
    (name.into(), kind)
}

fn plain_kind(name: &str) -> Kind {
    match name {
        "STRING" => Kind::Text,
        "BYTES" => Kind::Bytes,
        "DATE" => Kind::Date,
        "TIME" => Kind::Time,
        "DATETIME" => Kind::DateTime { digits: 6 },
        "TIMESTAMP" => Kind::Instant { digits: 6 },
        "GEOGRAPHY" => Kind::Geography,
        "JSON" => Kind::Json,
        "INTERVAL" => Kind::Interval,
        _ => Kind::Other,
    }
}

/// Whether a timestamp has more digits than integer microseconds can carry.
pub(super) fn has_picoseconds(columns: &[Column]) -> bool {
    columns.iter().any(|column| match &column.kind {
        Kind::Instant { digits } => *digits > 6,
        Kind::List(item) | Kind::Range(item) => has_picoseconds(std::slice::from_ref(item)),
        Kind::Struct(fields) => has_picoseconds(fields),
        _ => false,
    })
}
