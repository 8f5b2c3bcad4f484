//! How one column's cells become values.

use std::borrow::Cow;

use jobdeck_core::{
    data::text::clock_text,
    result::{Column, Kind},
};

use super::{
    column_stats::is_value,
    nested::NestedReader,
    number::{MAX_DIGITS, Number, scientific},
    timestamp::{DAY, Timestamp, duration, time_of_day},
};
use crate::import::{
    ColumnType,
    cells::{Cell, CellKind},
    json_cell::without_stand_ins,
};

#[derive(Clone, Default)]
pub(super) struct ColumnReader {
    pub column_type: ColumnType,
    /// Whether the user chose the type, so that `007` is 7.
    pub is_chosen: bool,
    /// It is text only because it has had no value, so a number or a date does not fit.
    pub awaits_values: bool,
    /// Whether it has had JSON arrays or objects.
    pub has_json: bool,
    /// The scale of a DECIMAL, which is also what holds an integer past 64 bits.
    pub scale: Option<u8>,
    /// While one of these two is not known, a cell that depends on it does not fit.
    pub comma: Option<bool>,
    pub day_first: Option<bool>,
    /// Its decimal mark is not the one that was chosen, so a cell with two readings does not fit.
    pub has_own_mark: bool,
    /// The sign of a currency or of percent that its numbers lose.
    pub unit: Option<char>,
    pub nested: Option<NestedReader>,
}

pub(super) enum Value<'a> {
    Null,
    Text(Cow<'a, str>),
    /// Anything that is counted: a boolean, days, microseconds or a decimal's digits.
    Count(i128),
    Float(f64),
    /// The items of a list, or the fields of a struct.
    Parts(Vec<Value<'a>>),
}

impl Value<'_> {
    pub(super) fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Count(count) => Value::Count(count),
            Self::Float(float) => Value::Float(float),
            Self::Parts(parts) => Value::Parts(parts.into_iter().map(Self::into_owned).collect()),
        }
    }
}

impl ColumnReader {
    /// `None` if the column cannot hold the cell exactly.
    pub(super) fn read<'a>(&self, cell: Cell<'a>) -> Option<Value<'a>> {
        self.read_as(self.column_type, cell)
    }

    /// The same, where `column_type` is its own. A caller that knows it gets only that type's code.
    #[inline(always)]
    pub(super) fn read_as<'a>(&self, column_type: ColumnType, cell: Cell<'a>) -> Option<Value<'a>> {
        if column_type == ColumnType::Text {
            return match cell.kind {
                CellKind::Plain if cell.text.is_empty() => Some(Value::Null),
                _ if self.awaits_values && is_value(cell) => None,
                CellKind::Json => Some(Value::Text(without_stand_ins(cell.text))),
                _ => Some(Value::Text(cell.text.into())),
            };
        }
        let text = cell.text.trim_ascii();
        if text.is_empty() && (self.is_chosen || cell.kind != CellKind::Quoted) {
            return Some(Value::Null);
        }
        if column_type == ColumnType::Nested
            && let Some(nested) = &self.nested
        {
            return nested.read(text).filter(|_| cell.kind == CellKind::Json);
        }
        if cell.kind == CellKind::Text && !self.is_chosen {
            return None;
        }
        let may_be_number = self.is_chosen || cell.kind != CellKind::Quoted;
        Some(Value::Count(match (column_type, self.scale) {
            (ColumnType::Integer | ColumnType::Decimal, Some(scale)) => {
                self.number(text, cell.kind)?.at_scale(scale)?
            }
            (ColumnType::Integer, _) => {
                let number = self
                    .number(text, cell.kind)
                    .filter(|number| self.is_chosen || number.scale == 0)?;
                i64::try_from(number.at_scale(0)?).ok()?.into()
            }
            (ColumnType::Float, _) => {
                return Some(Value::Float(match self.number(text, cell.kind) {
                    Some(number) if self.is_chosen || number.is_exact_as_float() => {
                        number.to_float()
                    }
                    _ => scientific(text, self.comma_in(cell.kind) == Some(true))
                        .filter(|_| may_be_number)?,
                }));
            }
            (ColumnType::Boolean, _) => {
                boolean(text, self.is_chosen).filter(|_| may_be_number)?.into()
            }
            (ColumnType::Time, _) => time_of_day(text)
                .filter(|_| self.is_chosen || cell.kind != CellKind::Duration)?
                .into(),
            (ColumnType::Duration, _) => {
                let micros = duration(text)?;
                let sign = if micros < 0 { "-" } else { "" };
                let text = format!("{sign}{}", clock_text(micros.unsigned_abs(), 6));
                return Some(Value::Text(text.into()));
            }
            (ColumnType::Date, _) => {
                let is_day = |m: &Timestamp| {
                    !m.has_zone && m.micros % DAY == 0 && (self.is_chosen || !m.has_time)
                };
                (self.timestamp(text).filter(is_day)?.micros / DAY).into()
            }
            (ColumnType::DateTime, _) => {
                self.timestamp(text).filter(|m| !m.has_zone)?.micros.into()
            }
            _ => self.timestamp(text).filter(|m| m.has_zone || self.is_chosen)?.micros.into(),
        }))
    }

    /// Whether such a cell has a decimal comma, if that is known.
    #[inline(always)]
    fn comma_in(&self, kind: CellKind) -> Option<bool> {
        if kind == CellKind::Number { Some(false) } else { self.comma }
    }

    #[inline(always)]
    fn number(&self, text: &str, kind: CellKind) -> Option<Number> {
        let known_comma = self.comma_in(kind);
        let comma = known_comma == Some(true);
        let number = Number::parse(text, comma)?;
        let is_clear = match known_comma {
            _ if !number.has_separator || kind == CellKind::Number => true,
            Some(_) if self.has_own_mark => Number::parse(text, !comma).is_none(),
            known => known.is_some(),
        };
        let is_plain = kind != CellKind::Quoted && !number.is_code && number.fits_unit(self.unit);
        (is_clear && (self.is_chosen || is_plain)).then_some(number)
    }

    #[inline(always)]
    fn timestamp(&self, text: &str) -> Option<Timestamp> {
        let timestamp = Timestamp::parse(text, self.day_first == Some(true))?;
        (self.day_first.is_some() || !timestamp.is_ambiguous(text)).then_some(timestamp)
    }

    /// Whether it would make one value of `1.1` and `1.10`, without having been told to.
    pub(super) fn may_merge(&self) -> bool {
        !self.is_chosen && matches!(self.column_type, ColumnType::Decimal | ColumnType::Float)
    }

    pub(super) fn column(&self, name: &str) -> Column {
        let kind = match (self.column_type, self.scale) {
            _ if let Some(nested) = &self.nested => nested.kind(),
            // With fewer digits, DuckDB would multiply in 64 bits, and overflow.
            (_, Some(scale)) => Kind::Decimal { precision: MAX_DIGITS, scale, padded: true },
            (ColumnType::Text | ColumnType::Nested, _) => Kind::Text,
            (ColumnType::Integer | ColumnType::Decimal, _) => Kind::Integer,
            (ColumnType::Float, _) => Kind::Float,
            (ColumnType::Boolean, _) => Kind::Boolean,
            (ColumnType::Date, _) => Kind::Date,
            (ColumnType::Time, _) => Kind::Time,
            (ColumnType::DateTime, _) => Kind::DateTime { digits: 6 },
            (ColumnType::Instant, _) => Kind::Instant { digits: 6 },
            (ColumnType::Duration, _) => Kind::Interval,
        };
        Column::new(name, "", kind)
    }
}

#[inline(always)]
pub(super) fn boolean(text: &str, is_chosen: bool) -> Option<bool> {
    match text {
        "true" => Some(true),
        "false" => Some(false),
        _ => boolean_in_any_form(text, is_chosen),
    }
}

fn boolean_in_any_form(text: &str, is_chosen: bool) -> Option<bool> {
    let words = [("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("1", "0")];
    words[..if is_chosen { words.len() } else { 1 }].iter().find_map(|(yes, no)| {
        let is_yes = text.eq_ignore_ascii_case(yes);
        (is_yes || text.eq_ignore_ascii_case(no)).then_some(is_yes)
    })
}
