//! How one column's cells become values.

use std::sync::Arc;

use arrow_array::{ArrayRef, builder::*, types::*};
use jobdeck_core::result::{Column, Kind};

use super::{
    number::{Number, scientific},
    timestamp::{DAY, Timestamp, time_of_day},
};
use crate::import::{
    ColumnType,
    cells::{Cell, CellKind},
};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct ColumnReader {
    pub column_type: ColumnType,
    /// Whether the user chose the type, so that `007` is 7.
    pub is_chosen: bool,
    /// The precision and scale of a DECIMAL, which is also what holds an integer past 64 bits.
    pub decimal: Option<(u8, u8)>,
    /// While one of these two is not known, a cell that depends on it does not fit.
    pub comma: Option<bool>,
    pub day_first: Option<bool>,
    pub currency: Option<char>,
    /// A word that stands for NULL.
    pub null_marker: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Text(&'a str),
    /// Anything that is counted: a boolean, days, microseconds or a decimal's digits.
    Count(i128),
    Float(f64),
}

impl ColumnReader {
    pub(super) const TEXT: Self = Self {
        column_type: ColumnType::Text,
        is_chosen: false,
        decimal: None,
        comma: None,
        day_first: None,
        currency: None,
        null_marker: None,
    };

    /// `None` if the column cannot hold the cell exactly.
    #[inline]
    pub(super) fn read<'a>(&self, cell: Cell<'a>) -> Option<Value<'a>> {
        if self.column_type == ColumnType::Text {
            let is_null = cell.text.is_empty() && cell.kind == CellKind::Plain;
            return Some(if is_null { Value::Null } else { Value::Text(cell.text) });
        }
        let text = cell.text.trim_ascii();
        if cell.is_blank() || self.null_marker == Some(text) || (self.is_chosen && text.is_empty())
        {
            return Some(Value::Null);
        }
        let known_comma = if cell.kind == CellKind::Number { Some(false) } else { self.comma };
        let comma = known_comma == Some(true);
        let may_be_number = self.is_chosen || cell.kind != CellKind::Quoted;
        let is_plain = |number: &Number| {
            !number.is_code && (number.currency.is_none() || number.currency == self.currency)
        };
        let number = || {
            let number =
                Number::parse(text, comma).filter(|n| known_comma.is_some() || !n.has_separator);
            number.filter(|n| self.is_chosen || (may_be_number && is_plain(n)))
        };
        let timestamp = || {
            let is_clear = |m: &Timestamp| self.day_first.is_some() || !m.is_ambiguous(text);
            Timestamp::parse(text, self.day_first == Some(true)).filter(is_clear)
        };
        Some(Value::Count(match (self.column_type, self.decimal) {
            (_, Some((precision, scale))) => number()?.at_scale(scale, precision)?,
            (ColumnType::Integer, _) => {
                let number = number().filter(|number| self.is_chosen || number.scale == 0)?;
                i64::try_from(number.at_scale(0, 38)?).ok()?.into()
            }
            (ColumnType::Float, _) => {
                return Some(Value::Float(match number() {
                    Some(number) if self.is_chosen || number.is_exact_as_float() => {
                        number.to_float()
                    }
                    _ => scientific(text, comma).filter(|_| may_be_number)?,
                }));
            }
            (ColumnType::Boolean, _) => {
                boolean(text, self.is_chosen).filter(|_| may_be_number)?.into()
            }
            (ColumnType::Time, _) => time_of_day(text)?.into(),
            (ColumnType::Date, _) => {
                let is_day = |m: &Timestamp| {
                    !m.has_zone && m.micros % DAY == 0 && (self.is_chosen || !m.has_time)
                };
                (timestamp().filter(is_day)?.micros / DAY).into()
            }
            (ColumnType::DateTime, _) => timestamp().filter(|m| !m.has_zone)?.micros.into(),
            _ => timestamp().filter(|m| m.has_zone || self.is_chosen)?.micros.into(),
        }))
    }

    pub(super) fn column(&self, name: &str) -> Column {
        let kind = match (self.column_type, self.decimal) {
            (_, Some((precision, scale))) => Kind::Decimal { precision, scale, padded: true },
            (ColumnType::Text, _) => Kind::Text,
            (ColumnType::Integer | ColumnType::Decimal, _) => Kind::Integer,
            (ColumnType::Float, _) => Kind::Float,
            (ColumnType::Boolean, _) => Kind::Boolean,
            (ColumnType::Date, _) => Kind::Date,
            (ColumnType::Time, _) => Kind::Time,
            (ColumnType::DateTime, _) => Kind::DateTime { digits: 6 },
            (ColumnType::Instant, _) => Kind::Instant { digits: 6 },
        };
        Column::new(name, "", kind)
    }
}

pub(super) fn boolean(text: &str, is_chosen: bool) -> Option<bool> {
    let words = [("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("1", "0")];
    words[..if is_chosen { words.len() } else { 1 }].iter().find_map(|(yes, no)| {
        let is_yes = text.eq_ignore_ascii_case(yes);
        (is_yes || text.eq_ignore_ascii_case(no)).then_some(is_yes)
    })
}

/// The values of one column, on their way into an array.
pub(super) enum Builder {
    Text(StringBuilder),
    Float(Float64Builder),
    Wide(Decimal128Builder),
    Narrow(Int64Builder),
}

impl Builder {
    pub(super) fn new(reader: &ColumnReader, rows: usize) -> Self {
        match (reader.column_type, reader.decimal) {
            (ColumnType::Text, _) => Self::Text(StringBuilder::with_capacity(rows, 16 * rows)),
            (ColumnType::Float, _) => Self::Float(Float64Builder::with_capacity(rows)),
            (_, Some((precision, scale))) => Self::Wide(
                Decimal128Builder::with_capacity(rows)
                    .with_data_type(arrow_schema::DataType::Decimal128(precision, scale as i8)),
            ),
            _ => Self::Narrow(Int64Builder::with_capacity(rows)),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, value: Value) {
        match (self, value) {
            (Self::Text(texts), Value::Text(text)) => texts.append_value(text),
            (Self::Float(floats), Value::Float(float)) => floats.append_value(float),
            (Self::Wide(counts), Value::Count(count)) => counts.append_value(count),
            (Self::Narrow(counts), Value::Count(count)) => counts.append_value(count as i64),
            (Self::Text(texts), _) => texts.append_null(),
            (Self::Float(floats), _) => floats.append_null(),
            (Self::Wide(counts), _) => counts.append_null(),
            (Self::Narrow(counts), _) => counts.append_null(),
        }
    }

    pub(super) fn finish(self, reader: &ColumnReader) -> ArrayRef {
        let counts = match self {
            Self::Text(mut texts) => return Arc::new(texts.finish()),
            Self::Float(mut floats) => return Arc::new(floats.finish()),
            Self::Wide(mut counts) => return Arc::new(counts.finish()),
            Self::Narrow(mut counts) => counts.finish(),
        };
        let micros = || counts.reinterpret_cast::<TimestampMicrosecondType>();
        match reader.column_type {
            ColumnType::Boolean => {
                Arc::new(arrow_array::BooleanArray::from_unary(&counts, |n| n != 0))
            }
            ColumnType::Date => Arc::new(counts.unary::<_, Date32Type>(|days| days as i32)),
            ColumnType::Time => Arc::new(counts.reinterpret_cast::<Time64MicrosecondType>()),
            ColumnType::DateTime => Arc::new(micros()),
            ColumnType::Instant => Arc::new(micros().with_timezone("UTC")),
            _ => Arc::new(counts),
        }
    }
}
