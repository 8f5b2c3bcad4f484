//! From any engine's columns to DuckDB's, without changing a value.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, StringArray, StructArray, cast::AsArray};
use arrow_schema::{DataType, Field};

use crate::{
    Error, Result,
    data::{
        Column, Kind, Subtype,
        arrays::{arrow_error, batch_of},
        nested::map_leaves,
        text::text_array,
        unique_names,
        value::interval_parts,
    },
    sql::{Dialect::DuckDb, quote_name, quote_text},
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

/// The columns of the DuckDB table that holds some columns of any engine.
pub struct DuckDbColumns {
    /// Made unique.
    pub names: Vec<String>,
    /// In DuckDB's SQL.
    pub types: Vec<String>,
    /// Which columns do not keep their type or name, and why.
    pub notes: Vec<String>,
    /// What the values are taken to be.
    columns: Vec<Column>,
}

impl DuckDbColumns {
    /// Chooses for each column a type that holds its values exactly. A DuckDB that `has_time_zones`
    /// has the ICU extension. Without it, hardly any SQL works on a timestamp with a zone.
    pub fn new(columns: &[Column], has_time_zones: bool) -> Self {
        let names = unique_names(columns);
        let mut columns = columns.to_vec();
        let mut notes = Vec::new();
        let mut types = Vec::new();
        let mut in_utc = Vec::new();
        for (name, column) in names.iter().zip(&mut columns) {
            if !has_time_zones && drop_zones(column) {
                in_utc.push(name.as_str());
            }
            if *name != column.name && !column.name.is_empty() {
                notes.push(format!("A second column called {} is named {name}.", column.name));
            }
            types.push(sql_type(column, name, &mut notes));
        }
        if !in_utc.is_empty() {
            notes.push(format!(
                "The times in {} enter as TIMESTAMP in UTC, because Local has no time zones \
                 without DuckDB's ICU extension.",
                in_utc.join(", ")
            ));
        }
        Self { names, types, notes, columns }
    }

    /// The same rows, in Arrow types that DuckDB casts exactly to these.
    pub(crate) fn convert(&self, rows: &RecordBatch) -> Result<RecordBatch> {
        let arrays = self.columns.iter().zip(rows.columns());
        batch_of(arrays.map(|(column, array)| for_duckdb(&column.name, column, array)))
    }

    /// The columns as `CREATE TABLE` takes them.
    pub(crate) fn definition(&self) -> String {
        column_list(&self.names, self.types.iter().cloned())
    }
}

/// Makes each instant within `column` a time in UTC without a zone, and tells whether it had any.
fn drop_zones(column: &mut Column) -> bool {
    let is_union = union_members(column).is_some();
    let parts: Vec<&mut Column> = match (&mut column.kind, &mut column.subtype) {
        (_, Some(Subtype::Union(members))) if is_union => members.iter_mut().collect(),
        (kind @ Kind::Instant { digits: ..=6 }, _) => {
            *kind = Kind::DateTime { digits: 6 };
            return true;
        }
        (Kind::List(part) | Kind::Range(part), _) => vec![part],
        (Kind::Map(key, value), _) => vec![key, value],
        (Kind::Struct(fields), _) => fields.iter_mut().collect(),
        _ => Vec::new(),
    };
    let mut had_zones = false;
    for part in parts {
        had_zones |= drop_zones(part);
    }
    had_zones
}

fn column_list(names: &[String], types: impl Iterator<Item = String>) -> String {
    let entry =
        |(name, sql_type): (&String, String)| format!("{} {sql_type}", quote_name(name, DuckDb));
    names.iter().zip(types).map(entry).collect::<Vec<_>>().join(", ")
}

fn field_list(fields: &[Column], path: &str, notes: &mut Vec<String>) -> String {
    let names = unique_names(fields);
    let field_type = |(field, name)| sql_type(field, &format!("{path}.{name}"), notes);
    column_list(&names, fields.iter().zip(&names).map(field_type))
}

/// A union's members, if DuckDB can cast to it from a struct. That cast converts a member only from
/// text, so a nested member must have its final type already.
fn union_members(column: &Column) -> Option<&[Column]> {
    let Some(Subtype::Union(members)) = &column.subtype else { return None };
    let is_castable = |member: &Column| match (&member.kind, &member.subtype) {
        (Kind::List(_) | Kind::Struct(_) | Kind::Map(..), _) | (_, Some(Subtype::Union(_))) => {
            needs_no_cast(member)
        }
        _ => true,
    };
    members.iter().all(is_castable).then_some(members)
}

/// The length of each of a column's lists, if its type fixes one that DuckDB allows.
fn array_size(column: &Column) -> Option<u32> {
    let (_, size) = column.type_name.strip_suffix(']')?.rsplit_once('[')?;
    size.parse().ok().filter(|size| (1..100_000).contains(size))
}

fn needs_no_cast(column: &Column) -> bool {
    match &column.kind {
        Kind::List(item) => array_size(column).is_none() && needs_no_cast(item),
        Kind::Struct(fields) => fields.iter().all(needs_no_cast),
        Kind::Map(key, value) => needs_no_cast(key) && needs_no_cast(value),
        Kind::Interval => false,
        _ => column.subtype.is_none() && !column.type_name.ends_with("HUGEINT"),
    }
}

fn sql_type(column: &Column, path: &str, notes: &mut Vec<String>) -> String {
    if let Some(members) = union_members(column) {
        return format!("UNION({})", field_list(members, path, notes));
    }
    if let Some(Subtype::Enum(positions)) = &column.subtype {
        let mut labels: Vec<_> = positions.iter().collect();
        labels.sort_by_key(|(_, position)| **position);
        let labels: Vec<_> = labels.iter().map(|(label, _)| quote_text(label, DuckDb)).collect();
        return format!("ENUM({})", labels.join(", "));
    }
    let own = column.type_name.to_uppercase();
    let mut as_text = |why: &str| {
        notes.push(format!("{path} enters as exact text, because {} {why}.", column.type_name));
        "VARCHAR".into()
    };
    match &column.kind {
        kind if kind.is_very_wide() => as_text("is too wide for DuckDB"),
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
        Kind::Struct(fields) => format!("STRUCT({})", field_list(fields, path, notes)),
        Kind::Range(bound) => {
            format!("STRUCT(start {0}, \"end\" {0})", sql_type(bound, path, notes))
        }
        Kind::List(item) => {
            let size = array_size(column).map_or(String::new(), |size| size.to_string());
            format!("{}[{size}]", sql_type(item, path, notes))
        }
        Kind::Map(key, value) => {
            format!("MAP({}, {})", sql_type(key, path, notes), sql_type(value, path, notes))
        }
    }
}

fn for_duckdb(name: &str, column: &Column, array: &ArrayRef) -> Result<ArrayRef> {
    map_leaves(column, array, &mut |column, array| match (&column.kind, array.data_type()) {
        (_, DataType::Struct(_)) => match union_members(column) {
            Some(members) => union_for_duckdb(name, members, array.as_struct()),
            None => text_array(column, array),
        },
        (kind, data_type)
            if kind.is_very_wide() || matches!(data_type, DataType::Decimal256(..)) =>
        {
            text_array(column, array)
        }
        (Kind::DateTime { .. } | Kind::Instant { .. }, DataType::Decimal128(..)) => {
            text_array(column, array)
        }
        (Kind::DateTime { .. } | Kind::Instant { .. }, DataType::Timestamp(unit, _)) => {
            let zone = matches!(column.kind, Kind::Instant { digits: ..=6 }).then(|| "UTC".into());
            let data = array.to_data().into_builder().data_type(DataType::Timestamp(*unit, zone));
            Ok(arrow_array::make_array(data.build().map_err(arrow_error)?))
        }
        (Kind::Interval, DataType::Utf8) => intervals_for_duckdb(name, array.as_string()),
        _ => Ok(array.clone()),
    })
}

fn union_for_duckdb(name: &str, members: &[Column], union: &StructArray) -> Result<ArrayRef> {
    let mut arrays = vec![union.column(0).clone()];
    for (member, array) in members.iter().zip(&union.columns()[1..]) {
        arrays.push(for_duckdb(name, member, array)?);
    }
    let names = [String::new()].into_iter().chain(unique_names(members));
    let field =
        |(name, array): (String, &ArrayRef)| Field::new(name, array.data_type().clone(), true);
    let fields = names.zip(&arrays).map(field).collect();
    Ok(Arc::new(StructArray::try_new(fields, arrays, union.nulls().cloned()).map_err(arrow_error)?))
}

fn intervals_for_duckdb(name: &str, texts: &StringArray) -> Result<ArrayRef> {
    let reformat = |text: &str| match interval_parts(text) {
        Some((.., nanos)) if nanos % 1000 != 0 => Err(Error::Invalid(format!(
            "Column \"{name}\" holds the interval {text}, and DuckDB keeps only microseconds."
        ))),
        Some((months, days, nanos)) => {
            Ok(format!("{months} months {days} days {} us", nanos / 1000))
        }
        // What is not understood goes as it is, for DuckDB to read or to refuse.
        None => Ok(text.into()),
    };
    let texts = texts.iter().map(|text| text.map(reformat).transpose());
    Ok(Arc::new(texts.collect::<Result<StringArray>>()?))
}
