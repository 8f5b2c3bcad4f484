//! From any engine's columns to DuckDB's, without changing a value.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, ListArray, MapArray, RecordBatch, StringArray, StructArray, cast::AsArray,
};
use arrow_schema::{DataType, Field};

use crate::{
    Result,
    engine::Dialect::DuckDb,
    result::{
        Column, Kind, Zone,
        arrays::{arrow_error, batch_of},
        text::Printer,
        unique_names,
        value::{Reader, Value, interval_parts},
    },
    sql::quote_name,
};

/// The types that keep their name, where a column of their kind has it.
const SAME_NAME: [&str; 17] = [
    "TINYINT",
    "SMALLINT",
    "UTINYINT",
    "USMALLINT",
    "UINTEGER",
    "UBIGINT",
    "HUGEINT",
    "UHUGEINT",
    "BIGINT",
    "TIMESTAMP_S",
    "TIMESTAMP_MS",
    "UUID",
    "BIT",
    "BIGNUM",
    "TIME WITH TIME ZONE",
    "TIME_NS",
    "INTEGER",
];

/// The table that holds some columns.
pub(crate) struct Target {
    pub names: Vec<String>,
    pub types: Vec<String>,
    /// Which columns do not keep their type or name, and why.
    pub notes: Vec<String>,
}

impl Target {
    pub(crate) fn new(columns: &[Column]) -> Self {
        let (names, mut notes) = (unique_names(columns), Vec::new());
        let mut types = Vec::new();
        for (name, column) in names.iter().zip(columns) {
            if *name != column.name && !column.name.is_empty() {
                notes.push(format!("A second column called {} is named {name}.", column.name));
            }
            types.push(sql_type(column, name, &mut notes));
        }
        Self { names, types, notes }
    }

    /// The columns as `CREATE TABLE` takes them.
    pub(crate) fn definition(&self) -> String {
        listed(&self.names, self.types.iter().cloned())
    }
}

fn listed(names: &[String], types: impl Iterator<Item = String>) -> String {
    let entry =
        |(name, sql_type): (&String, String)| format!("{} {sql_type}", quote_name(name, DuckDb));
    names.iter().zip(types).map(entry).collect::<Vec<_>>().join(", ")
}

/// Whether DuckDB has no type with as many digits.
fn is_too_wide(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Decimal { precision: 39.., .. }
            | Kind::DateTime { digits: 10.. }
            | Kind::Instant { digits: 10.. }
    )
}

fn sql_type(column: &Column, path: &str, notes: &mut Vec<String>) -> String {
    let own = column.type_name.to_uppercase();
    let mut as_text = |why: &str| {
        notes.push(format!("{path} enters as exact text, because {} {why}.", column.type_name));
        "VARCHAR".into()
    };
    match &column.kind {
        kind if is_too_wide(kind) => as_text("is too wide for DuckDB"),
        Kind::Integer | Kind::DateTime { .. } | Kind::Other if SAME_NAME.contains(&&*own) => own,
        Kind::Boolean => "BOOLEAN".into(),
        Kind::Integer => "BIGINT".into(),
        Kind::Float if own == "FLOAT" || own == "REAL" => "FLOAT".into(),
        Kind::Float => "DOUBLE".into(),
        Kind::Decimal { precision, scale, .. } => format!("DECIMAL({precision},{scale})"),
        Kind::Text => "VARCHAR".into(),
        Kind::Bytes => "BLOB".into(),
        Kind::Date => "DATE".into(),
        Kind::Time => "TIME".into(),
        Kind::DateTime { digits: ..=6 } => "TIMESTAMP".into(),
        Kind::DateTime { .. } => "TIMESTAMP_NS".into(),
        Kind::Instant { digits: ..=6 } => "TIMESTAMP WITH TIME ZONE".into(),
        Kind::Instant { .. } => {
            notes.push(format!("{path} enters as UTC without a zone, to keep its nanoseconds."));
            "TIMESTAMP_NS".into()
        }
        Kind::Interval => "INTERVAL".into(),
        Kind::Json | Kind::Geography | Kind::Other => as_text("is no type that Local can store"),
        Kind::Struct(fields) if fields.is_empty() => as_text("has no fields"),
        Kind::Struct(fields) => {
            let names = unique_names(fields);
            let types = fields
                .iter()
                .zip(&names)
                .map(|(f, name)| sql_type(f, &format!("{path}.{name}"), notes));
            format!("STRUCT({})", listed(&names, types))
        }
        Kind::Range(bound) => {
            format!("STRUCT(start {0}, \"end\" {0})", sql_type(bound, path, notes))
        }
        Kind::List(item) => format!("{}[]", sql_type(item, path, notes)),
        Kind::Map(key, value) => {
            format!("MAP({}, {})", sql_type(key, path, notes), sql_type(value, path, notes))
        }
    }
}

/// The same rows, in Arrow types that DuckDB casts exactly to those of their [`Target`].
pub(crate) fn fit_rows(columns: &[Column], rows: &RecordBatch) -> Result<RecordBatch> {
    batch_of(columns.iter().zip(rows.columns()).map(|(column, array)| fit(column, array)))
}

fn fit(column: &Column, array: &ArrayRef) -> Result<ArrayRef> {
    let nulls = array.nulls().cloned();
    let field = |name: &str, array: &dyn Array, nullable| {
        Arc::new(Field::new(name, array.data_type().clone(), nullable))
    };
    let parts = |names: &[&str], columns: &[&Column], array: &StructArray, is_entry: bool| {
        let arrays = columns.iter().zip(array.columns()).map(|(column, array)| fit(column, array));
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        let fields = names
            .iter()
            .zip(&arrays)
            .enumerate()
            .map(|(at, (name, a))| field(name, a, at > 0 || !is_entry));
        StructArray::try_new(fields.collect(), arrays, array.nulls().cloned()).map_err(arrow_error)
    };
    Ok(match (&column.kind, array.data_type()) {
        (kind, data_type) if is_too_wide(kind) || matches!(data_type, DataType::Decimal256(..)) => {
            texts(column, array)?
        }
        (Kind::DateTime { .. } | Kind::Instant { .. }, DataType::Decimal128(..)) => {
            texts(column, array)?
        }
        (Kind::DateTime { .. } | Kind::Instant { .. }, DataType::Timestamp(unit, _)) => {
            let zone = matches!(column.kind, Kind::Instant { digits: ..=6 }).then(|| "UTC".into());
            let data = array.to_data().into_builder().data_type(DataType::Timestamp(*unit, zone));
            arrow_array::make_array(data.build().map_err(arrow_error)?)
        }
        (Kind::Interval, DataType::Utf8) => {
            let is_too_fine =
                |text: &&str| interval_parts(text).is_some_and(|(.., nanos)| nanos % 1000 != 0);
            if let Some(text) = array.as_string::<i32>().iter().flatten().find(is_too_fine) {
                return Err(crate::Error::Invalid(format!(
                    "Column \"{}\" holds the interval {text}, and DuckDB keeps only microseconds.",
                    column.name
                )));
            }
            // What is not understood goes as it is, for DuckDB to read or to refuse.
            let respell = |text: &str| match interval_parts(text) {
                Some((months, days, nanos)) => {
                    format!("{months} months {days} days {} us", nanos / 1000)
                }
                None => text.into(),
            };
            Arc::new(
                array
                    .as_string::<i32>()
                    .iter()
                    .map(|text| text.map(respell))
                    .collect::<StringArray>(),
            )
        }
        (Kind::Struct(fields), DataType::Struct(_)) if fields.is_empty() => texts(column, array)?,
        (Kind::Struct(fields), DataType::Struct(_)) => {
            let names = unique_names(fields);
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            Arc::new(parts(&names, &fields.iter().collect::<Vec<_>>(), array.as_struct(), false)?)
        }
        (Kind::Range(bound), DataType::Struct(_)) => {
            Arc::new(parts(&["start", "end"], &[bound, bound], array.as_struct(), false)?)
        }
        (Kind::List(item), DataType::List(_)) => {
            let list = array.as_list::<i32>();
            let items = fit(item, list.values())?;
            let list = ListArray::try_new(
                field("item", &items, true),
                list.offsets().clone(),
                items,
                nulls,
            );
            Arc::new(list.map_err(arrow_error)?)
        }
        (Kind::Map(key, value), DataType::Map(..)) => {
            let (map, names) = (array.as_map(), ["key", "value"]);
            let entries = parts(&names, &[key, value], map.entries(), true)?;
            let map = MapArray::try_new(
                field("entries", &entries, false),
                map.offsets().clone(),
                entries,
                nulls,
                false,
            );
            Arc::new(map.map_err(arrow_error)?)
        }
        _ => array.clone(),
    })
}

fn texts(column: &Column, array: &ArrayRef) -> Result<ArrayRef> {
    let (reader, mut printer) = (Reader::new(column, array)?, Printer::new(&Zone::UTC));
    let text = |row| match reader.get(row) {
        Value::Null => None,
        value => Some(printer.string(&value)),
    };
    Ok(Arc::new((0..array.len()).map(text).collect::<StringArray>()))
}
