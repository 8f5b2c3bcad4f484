//! Which Parquet type holds a column's values. If no type works in every reader, they are written
//! as text.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, Decimal128Array, FixedSizeBinaryArray, TimestampMillisecondArray,
    cast::AsArray, make_array, types::TimestampSecondType,
};
use arrow_buffer::i256;
use arrow_schema::{DataType, TimeUnit};
use parquet::basic::LogicalType;

use super::failed;
use crate::{
    Error, Result,
    data::{
        Column, Kind, Subtype,
        text::text_array,
        value::{Exact, Reader, Value},
    },
    time::DAY,
};

/// DuckDB reads a wider decimal as a double, and Polars refuses it.
const MAX_DIGITS: u8 = 38;
/// That of BigQuery's NUMERIC. A wide decimal has it where it can, so that exports agree.
const USUAL_SCALE: u8 = 9;

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    Unchanged,
    Timestamp(TimeUnit),
    /// Unchanged, as long as no value is `24:00:00`, which Polars reads as NULL.
    Time,
    /// A type of more than [`MAX_DIGITS`], as long as its values need no more.
    Decimal {
        scale: u8,
    },
    Uuid,
    Json,
    Text,
}

/// A column that is not nested, or an innermost part of one that is.
pub(super) struct Leaf {
    /// Under the name of the file's column.
    column: Column,
    storage: Storage,
    /// The most digits that a number has had before its point, and after it.
    whole_digits: u8,
    fraction_digits: u8,
    has_infinity: bool,
}

impl Leaf {
    pub(super) fn new(name: &str, column: &Column, arrow_type: &DataType) -> Self {
        let storage = match (&column.kind, &column.subtype, arrow_type) {
            (.., DataType::Null) => Storage::Unchanged,
            (.., DataType::Timestamp(unit, _)) => Storage::Timestamp(*unit),
            (.., DataType::Decimal256(..)) | (_, Some(Subtype::BigInteger), _) => {
                Storage::Decimal { scale: 0 }
            }
            (_, Some(Subtype::Uuid), _) => Storage::Uuid,
            (_, Some(Subtype::Enum(_)), _) => Storage::Text,
            (Kind::Time, ..) => Storage::Time,
            (Kind::Json, ..) => Storage::Json,
            // Parquet's INTERVAL has no sign and no microseconds, and Polars panics at it.
            (Kind::Interval | Kind::Other | Kind::Struct(_), ..) => Storage::Text,
            (Kind::DateTime { .. } | Kind::Instant { .. }, ..) => Storage::Text,
            _ => Storage::Unchanged,
        };
        let column = Column { name: name.into(), ..column.clone() };
        Self { column, storage, whole_digits: 0, fraction_digits: 0, has_infinity: false }
    }

    pub(super) fn depends_on_values(&self) -> bool {
        matches!(self.storage, Storage::Time | Storage::Decimal { .. })
    }

    /// Learns from some values what their type must hold, and gives them back.
    pub(super) fn observe(&mut self, array: &ArrayRef) -> Result<ArrayRef> {
        if self.depends_on_values() {
            let reader = Reader::new(&self.column, array)?;
            for row in 0..array.len() {
                self.widen_for(&reader.get(row));
            }
        }
        Ok(array.clone())
    }

    fn widen_for(&mut self, value: &Value) {
        if matches!(value, Value::Null | Value::Time(_)) && !is_end_of_day(value) {
            return;
        }
        let Some(Exact { units, scale, .. }) = number(value) else {
            self.storage = Storage::Text;
            return;
        };
        let text = units.to_string();
        let digits = text.trim_start_matches(['-', '0']);
        if !digits.is_empty() {
            let zeros = (digits.len() - digits.trim_end_matches('0').len()) as u8;
            self.whole_digits = self.whole_digits.max((digits.len() as u8).saturating_sub(scale));
            self.fraction_digits = self.fraction_digits.max(scale.saturating_sub(zeros));
        }
    }

    /// Chooses the type from the values observed. Later values may have any count of decimals, but
    /// an integer of more than [`MAX_DIGITS`] is too rare to give up the type for.
    pub(super) fn choose_type(&mut self, has_seen_all: bool) {
        let Storage::Decimal { .. } = self.storage else { return };
        let declared = if let Kind::Decimal { scale, .. } = self.column.kind { scale } else { 0 };
        self.storage = match MAX_DIGITS.checked_sub(self.whole_digits) {
            Some(room) if self.fraction_digits <= room && (has_seen_all || declared == 0) => {
                let scale = declared.min(USUAL_SCALE).clamp(self.fraction_digits, room);
                Storage::Decimal { scale }
            }
            _ => Storage::Text,
        };
    }

    pub(super) fn logical_type(&self) -> Option<LogicalType> {
        match self.storage {
            Storage::Uuid => Some(LogicalType::Uuid),
            Storage::Json => Some(LogicalType::Json),
            _ => None,
        }
    }

    /// The values in the Arrow type that is written as their Parquet type.
    pub(super) fn store(&mut self, array: &ArrayRef) -> Result<ArrayRef> {
        let reader = Reader::new(&self.column, array)?;
        let mut values = (0..array.len()).map(|row| reader.get(row));
        if self.column.kind.is_date_or_timestamp() && self.storage != Storage::Text {
            self.has_infinity |= !values.clone().all(|value| value.is_finite());
        }
        Ok(match self.storage {
            Storage::Time if values.any(|value| is_end_of_day(&value)) => {
                return Err(self.does_not_fit("the time 24:00:00"));
            }
            Storage::Unchanged | Storage::Time | Storage::Json => array.clone(),
            Storage::Timestamp(unit) => self.timestamps(array, unit)?,
            Storage::Decimal { scale } => {
                let too_long = || self.does_not_fit("a number of more than 38 digits");
                let units = values.map(|value| match value {
                    Value::Null => Ok(None),
                    _ => units_at(&value, scale).map(Some).ok_or_else(too_long),
                });
                let units = units.collect::<Result<Decimal128Array>>()?;
                Arc::new(units.with_precision_and_scale(MAX_DIGITS, scale as i8).map_err(failed)?)
            }
            Storage::Uuid => {
                let bytes = values.map(|value| match value {
                    Value::Text(text) => {
                        let bits = u128::from_str_radix(&text.replace('-', ""), 16);
                        let bits = bits.map_err(|_| failed(format!("{text} is no UUID")))?;
                        Ok(Some(bits.to_be_bytes()))
                    }
                    _ => Ok(None),
                });
                let bytes = bytes.collect::<Result<Vec<_>>>()?.into_iter();
                let uuids = FixedSizeBinaryArray::try_from_sparse_iter_with_size(bytes, 16);
                Arc::new(uuids.map_err(failed)?)
            }
            Storage::Text => text_array(&self.column, array)?,
        })
    }

    fn timestamps(&self, array: &ArrayRef, unit: TimeUnit) -> Result<ArrayRef> {
        let zone = matches!(self.column.kind, Kind::Instant { .. }).then(|| "UTC".into());
        // Parquet has no unit of seconds.
        if let Some(seconds) = array.as_primitive_opt::<TimestampSecondType>() {
            let millis: TimestampMillisecondArray =
                seconds.unary(|seconds| seconds.saturating_mul(1000).max(-i64::MAX));
            return Ok(Arc::new(millis.with_timezone_opt::<Arc<str>>(zone)));
        }
        let data = array.to_data().into_builder().data_type(DataType::Timestamp(unit, zone));
        Ok(make_array(data.build().map_err(failed)?))
    }

    fn does_not_fit(&self, value: &str) -> Error {
        Error::Invalid(format!(
            "Far down, the column {} holds {value}, which readers of Parquet get wrong. Cast it to \
             text in the query, or export as CSV.",
            self.column.name
        ))
    }
}

/// What the user should know of the columns that did not keep their type or meaning.
pub(super) fn notes<'a>(leaves: impl Iterator<Item = &'a Leaf> + Clone) -> Vec<String> {
    const LISTED: usize = 5;
    let names = |has: fn(&Leaf) -> bool| {
        let mut names: Vec<_> =
            leaves.clone().filter(|leaf| has(leaf)).map(|leaf| &*leaf.column.name).collect();
        names.dedup();
        let listed = names.iter().take(LISTED).copied().collect::<Vec<_>>().join(", ");
        match names.len() {
            0 => None,
            1..=LISTED => Some(listed),
            all => Some(format!("{listed} and {} more", all - LISTED)),
        }
    };
    let as_text = names(|leaf| leaf.storage == Storage::Text).map(|names| {
        format!(
            "Written as exact text, for lack of a type that all Parquet readers get right: {names}."
        )
    });
    let infinite = names(|leaf| leaf.has_infinity).map(|names| {
        format!("Only DuckDB reads the infinity in {names} as such. To others it is a far date.")
    });
    as_text.into_iter().chain(infinite).collect()
}

fn is_end_of_day(value: &Value) -> bool {
    matches!(value, Value::Time(ticks) if ticks.split().0 >= DAY)
}

fn number(value: &Value) -> Option<Exact> {
    match value {
        Value::Typed(..) => Some(Exact { units: value.ordinal()?, scale: 0, padded: false }),
        _ => value.exact(),
    }
}

/// A number's units at a scale that holds the values observed, if they fit.
fn units_at(value: &Value, scale: u8) -> Option<i128> {
    const LIMIT: u128 = 10_u128.pow(MAX_DIGITS as u32);
    let exact = number(value)?;
    let units = match exact.scale.checked_sub(scale)? {
        0 => exact.units,
        zeros => exact.units.checked_div(i256::from_i128(10).checked_pow(zeros.into())?)?,
    };
    units.to_i128().filter(|units| units.unsigned_abs() < LIMIT)
}
