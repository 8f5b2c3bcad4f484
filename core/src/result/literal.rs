//! A value as the SQL that an engine reads back as that very value.

use std::fmt::Write;

use crate::{
    data::{
        Column, Kind, Subtype, Zone,
        text::{Printer, clock_text},
        value::{Exact, Value, interval_parts},
    },
    sql::{
        BytesLiteral, Dialect, Escaping, IntervalLiteral, LiteralSyntax, quote_name, quote_text,
    },
    time::{DAY, date_of},
};

pub(super) struct Literals {
    dialect: Dialect,
    syntax: &'static LiteralSyntax,
    /// In UTC, since not every engine reads the offsets that some zones have had.
    printer: Printer,
}

impl Literals {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, syntax: &dialect.syntax().literals, printer: Printer::new(&Zone::UTC) }
    }

    pub(super) fn of(&mut self, value: &Value, column: &Column) -> String {
        match (value, &column.kind, &column.subtype) {
            (Value::List(items, rows), Kind::List(item), _) => {
                let items = self.list(rows.clone().map(|row| items.get(row)), item);
                format!("{}[{items}]", self.syntax.array_prefix)
            }
            (Value::Struct(fields, row), Kind::Struct(columns), _) => {
                let values = fields.iter().map(|(_, field)| field.get(*row));
                self.row(values.zip(columns))
            }
            (Value::Map([keys, values], rows), Kind::Map(key, value), _) => {
                let keys = self.list(rows.clone().map(|row| keys.get(row)), key);
                let values = self.list(rows.clone().map(|row| values.get(row)), value);
                let array = self.syntax.array_prefix;
                format!("MAP({array}[{keys}], {array}[{values}])")
            }
            (&Value::Union(tag, reader, row), _, Some(Subtype::Union(members))) => {
                let name = quote_name(&members[tag].name, self.dialect);
                let member = self.of(&reader.get(row), &members[tag]);
                format!("CAST(union_value({name} := {member}) AS {})", column.type_name)
            }
            _ => self.scalar(value, column),
        }
    }

    fn list<'a>(&mut self, values: impl Iterator<Item = Value<'a>>, column: &Column) -> String {
        values.map(|value| self.of(&value, column)).collect::<Vec<_>>().join(", ")
    }

    fn row<'a>(&mut self, fields: impl Iterator<Item = (Value<'a>, &'a Column)>) -> String {
        let fields: Vec<_> = fields.map(|(value, column)| self.of(&value, column)).collect();
        format!("{}({})", self.syntax.row_prefix, fields.join(", "))
    }

    fn scalar(&mut self, value: &Value, column: &Column) -> String {
        let text = self.printer.string(value);
        let type_name = &*column.type_name;
        let cast = || format!("CAST({} AS {type_name})", self.string(&text));
        let typed = |type_name: &str| format!("{type_name} {}", self.string(&text));
        let syntax = self.syntax;
        match value {
            Value::Null => "NULL".into(),
            Value::Boolean(_) => text.to_uppercase(),
            Value::Integer(_) => text,
            Value::Exact(exact) if syntax.bare_fraction_is_float => match text.parse::<i64>() {
                Ok(_) => text,
                Err(_) => typed(if exact.scale > 9 { "BIGNUMERIC" } else { "NUMERIC" }),
            },
            // DuckDB compares its widest unsigned type with a signed one as doubles.
            Value::Exact(exact) if is_long(exact) || type_name == "UHUGEINT" => cast(),
            Value::Exact(_) => text,
            // Without an exponent it is a decimal, which need not convert to the nearest double.
            Value::Float(_) if value.is_finite() && !is_single_precision(column) => {
                if syntax.bare_fraction_is_float || text.contains('e') { text } else { text + "e0" }
            }
            Value::Float(_) | Value::Single(_) => cast(),
            Value::Bytes(bytes) => match syntax.bytes {
                BytesLiteral::Hex => {
                    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                    format!("X'{hex}'")
                }
                BytesLiteral::Base64 => format!("FROM_BASE64('{text}')"),
            },
            Value::Date(_) => self.temporal("DATE", value, &text),
            Value::Time(_) => typed("TIME"),
            Value::DateTime(_)
                if syntax.timestamp_unit_types && type_name.starts_with("TIMESTAMP_") =>
            {
                typed(type_name)
            }
            Value::DateTime(_) => self.temporal(syntax.datetime_type, value, &text),
            Value::Instant(_) => self.temporal(syntax.instant_type, value, &text),
            Value::Interval(text) => self.interval(text, type_name),
            Value::Json(_) if syntax.typed_json => typed("JSON"),
            Value::Range(..) => typed(type_name),
            _ if syntax.casts_other_types
                && column.kind == Kind::Other
                && column.subtype.is_some() =>
            {
                cast()
            }
            _ => self.string(&text),
        }
    }

    /// Control characters are spelt out: an editor changes line breaks, and NUL ends a statement.
    pub(super) fn string(&self, text: &str) -> String {
        let is_unsafe = |c: char| c.is_ascii_control() && c != '\t';
        let can_escape = matches!(self.dialect.syntax().escaping, Escaping::Backslash);
        if can_escape || !text.contains(is_unsafe) {
            return quote_text(text, self.dialect);
        }
        let mut joined = String::new();
        for piece in text.split_inclusive(is_unsafe) {
            joined += if joined.is_empty() { "" } else { " || " };
            joined += &quote_text(piece.trim_end_matches(is_unsafe), self.dialect);
            if let Some(control) = piece.chars().next_back().filter(|c| is_unsafe(*c)) {
                _ = write!(joined, " || chr({})", u32::from(control));
            }
        }
        joined
    }

    fn temporal(&self, type_name: &str, value: &Value, text: &str) -> String {
        let days = match *value {
            Value::Date(days) => days.into(),
            Value::DateTime(ticks) | Value::Instant(ticks) => ticks.split().0.div_euclid(DAY),
            _ => 0,
        };
        match text.split_once(" (BC)").filter(|_| self.syntax.iso_years) {
            Some((_, time)) => {
                let (year, month, day) = date_of(days);
                let sign = if year < 0 { "-" } else { "" };
                format!("{type_name} '{sign}{:04}-{month:02}-{day:02}{time}'", year.abs())
            }
            None => format!("{type_name} '{text}'"),
        }
    }

    fn interval(&self, text: &str, type_name: &str) -> String {
        let Some((months, days, nanos)) = interval_parts(text) else { return self.string(text) };
        let sign = if months < 0 || days < 0 || nanos < 0 { "-" } else { "" };
        match self.syntax.interval {
            IntervalLiteral::Mixed { suffix } => format!("INTERVAL '{text}'{suffix}"),
            IntervalLiteral::Split { precision } if type_name.to_uppercase().contains("YEAR") => {
                let years = months.abs() / 12;
                let months = months.abs() % 12;
                format!("INTERVAL {sign}'{years}-{months}' YEAR{precision} TO MONTH")
            }
            IntervalLiteral::Split { precision } => {
                let clock = clock_text(nanos.unsigned_abs() as u64, 9);
                format!("INTERVAL {sign}'{} {clock}' DAY{precision} TO SECOND", days.abs())
            }
        }
    }
}

/// Whether the engine's type is a 32-bit float, however its values are held here.
pub(super) fn is_single_precision(column: &Column) -> bool {
    let is_named = |name: &&str| column.type_name.eq_ignore_ascii_case(name);
    column.kind == Kind::Float && ["REAL", "FLOAT"].iter().any(is_named)
}

/// Whether some engine would refuse it as a bare number, or read it as a double.
fn is_long(exact: &Exact) -> bool {
    exact.scale > 18 || exact.units.to_i128().is_none_or(|units| i64::try_from(units).is_err())
}
