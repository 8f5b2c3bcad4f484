//! Column builders that take values as text.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, ListArray, MapArray, RecordBatch, RecordBatchOptions, StructArray, builder::*,
};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, Fields, Schema};
use arrow_select::concat::concat;
use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Decoded, Key, cursor::Unexpected, scalar, unexpected};
use crate::{
    Error, Result,
    data::{Column, Kind},
};

/// Collects one column's values in the Arrow type of its [`Kind`].
pub(crate) struct Builder<'c> {
    pub column: &'c Column,
    /// The column's name, for rows that are objects.
    pub(super) key: Key,
    pub(super) values: Values<'c>,
}

pub(super) enum Values<'c> {
    Boolean(BooleanBuilder),
    Integer(Int64Builder),
    Float(Float64Builder),
    Decimal(Decimal128Builder, u8),
    WideDecimal(Decimal256Builder, u8),
    Text(StringBuilder),
    Bytes(BinaryBuilder),
    Date(Date32Builder),
    Time(Time64MicrosecondBuilder),
    Micros(TimestampMicrosecondBuilder),
    Picos(Decimal128Builder),
    Nested(Nested<'c>),
}

/// A list, map, struct or range. Fill its parts, then call [`Nested::end`].
pub(crate) struct Nested<'c> {
    /// A list's item, a map's key and value, a struct's fields or a range's ends.
    pub parts: Vec<Builder<'c>>,
    /// Only for lists and maps.
    offsets: Option<Vec<i32>>,
    nulls: NullBufferBuilder,
}

/// Does the same with whichever flat builder `$values` holds.
macro_rules! flat_or {
    ($values:expr, $flat:ident => $action:expr, $nested:ident => $otherwise:expr) => {
        match $values {
            Values::Boolean($flat) => $action,
            Values::Integer($flat) => $action,
            Values::Float($flat) => $action,
            Values::Decimal($flat, _) | Values::Picos($flat) => $action,
            Values::WideDecimal($flat, _) => $action,
            Values::Text($flat) => $action,
            Values::Bytes($flat) => $action,
            Values::Date($flat) => $action,
            Values::Time($flat) => $action,
            Values::Micros($flat) => $action,
            Values::Nested($nested) => $otherwise,
        }
    };
}

impl<'c> Builder<'c> {
    /// One for each column, with room for the rows that a reply of this size may hold.
    pub(crate) fn for_reply(columns: &'c [Column], reply_bytes: usize) -> Vec<Self> {
        const BYTES_PER_VALUE: usize = 16;
        // A larger reply may well hold a few huge values.
        const MAX_BYTES: usize = 16 << 20;
        let capacity = reply_bytes.min(MAX_BYTES) / BYTES_PER_VALUE / columns.len().max(1);
        columns.iter().map(|column| Self::new(column, capacity)).collect()
    }

    fn new(column: &'c Column, capacity: usize) -> Self {
        let nested = |parts: &[&'c Column], repeats: bool| {
            Values::Nested(Nested {
                parts: parts.iter().map(|part| Self::new(part, 0)).collect(),
                offsets: repeats.then(|| vec![0]),
                nulls: NullBufferBuilder::new(0),
            })
        };
        let decimals = |precision, scale: u8| {
            Decimal128Builder::with_capacity(capacity)
                .with_data_type(DataType::Decimal128(precision, scale as i8))
        };
        let values = match &column.kind {
            Kind::Boolean => Values::Boolean(BooleanBuilder::with_capacity(capacity)),
            Kind::Integer => Values::Integer(Int64Builder::with_capacity(capacity)),
            Kind::Float => Values::Float(Float64Builder::with_capacity(capacity)),
            &Kind::Decimal { precision: precision @ ..=38, scale, .. } => {
                Values::Decimal(decimals(precision, scale), scale)
            }
            &Kind::Decimal { precision, scale, .. } => {
                let wide = DataType::Decimal256(precision, scale as i8);
                Values::WideDecimal(
                    Decimal256Builder::with_capacity(capacity).with_data_type(wide),
                    scale,
                )
            }
            Kind::Text | Kind::Interval | Kind::Json | Kind::Geography | Kind::Other => {
                Values::Text(StringBuilder::with_capacity(capacity, capacity * 8))
            }
            Kind::Bytes => Values::Bytes(BinaryBuilder::with_capacity(capacity, capacity * 8)),
            Kind::Date => Values::Date(Date32Builder::with_capacity(capacity)),
            Kind::Time => Values::Time(Time64MicrosecondBuilder::with_capacity(capacity)),
            Kind::DateTime { digits: 7.. } | Kind::Instant { digits: 7.. } => {
                Values::Picos(decimals(38, 12))
            }
            Kind::DateTime { .. } => {
                Values::Micros(TimestampMicrosecondBuilder::with_capacity(capacity))
            }
            Kind::Instant { .. } => Values::Micros(
                TimestampMicrosecondBuilder::with_capacity(capacity).with_timezone("UTC"),
            ),
            Kind::Range(end) => nested(&[end, end], false),
            Kind::List(item) => nested(&[item], true),
            Kind::Map(key, value) => nested(&[key, value], true),
            Kind::Struct(fields) => nested(&fields.iter().collect::<Vec<_>>(), false),
        };
        Self { column, key: Key::new(&column.name), values }
    }

    pub(crate) fn len(&self) -> usize {
        flat_or!(&self.values, flat => flat.len(), nested => nested.nulls.len())
    }

    pub(crate) fn push_null(&mut self) {
        flat_or!(&mut self.values, flat => flat.append_null(), nested => {
            if nested.offsets.is_none() {
                nested.parts.iter_mut().for_each(Self::push_null);
            }
            nested.close(false);
        })
    }

    /// Adds the value that `text` spells.
    #[inline]
    pub(crate) fn push_text(&mut self, text: &str) -> Decoded {
        self.try_push(text).ok_or_else(|| {
            let start: String = text.chars().take(60).collect();
            self.mismatch(&format!("{start:?}"))
        })
    }

    #[inline]
    fn try_push(&mut self, text: &str) -> Option<()> {
        let bytes = text.as_bytes();
        match &mut self.values {
            Values::Boolean(values) => values.append_value(scalar::boolean(bytes)?),
            Values::Integer(values) => values.append_value(scalar::integer(bytes)?),
            Values::Float(values) => values.append_value(text.parse().ok()?),
            Values::Decimal(values, scale) => values.append_value(scalar::decimal(bytes, *scale)?),
            Values::WideDecimal(values, scale) => {
                values.append_value(scalar::decimal(bytes, *scale)?)
            }
            Values::Text(values) => values.append_value(text),
            Values::Bytes(values) => values.append_value(BASE64_STANDARD.decode(text).ok()?),
            Values::Date(values) => values.append_value(scalar::days(bytes)?),
            Values::Time(values) => values.append_value(scalar::time_of_day(bytes)?),
            Values::Micros(values) => values.append_value(scalar::micros(bytes)?),
            Values::Picos(values) => values.append_value(scalar::picos(bytes)?),
            Values::Nested(_) => return None,
        }
        Some(())
    }

    /// The parts of a nested column whose kind `fits` what was `found`.
    pub(crate) fn nested(
        &mut self,
        fits: fn(&Kind) -> bool,
        found: &str,
    ) -> Decoded<&mut Nested<'c>> {
        let column = self.column;
        match &mut self.values {
            Values::Nested(nested) if fits(&column.kind) => Ok(nested),
            _ => Err(mismatch(column, found)),
        }
    }

    pub(crate) fn mismatch(&self, found: &str) -> Box<Unexpected> {
        mismatch(self.column, found)
    }

    fn finish(self) -> Result<ArrayRef, ArrowError> {
        let array = flat_or!(
            self.values,
            flat => { let mut flat = flat; ArrayBuilder::finish(&mut flat) },
            nested => return nested.finish(&self.column.kind)
        );
        // A copy of the exact size frees the grown buffers whole, for the next page to use.
        // Shrinking them in place leaves gaps, a third as large as the rows, that nothing fits.
        concat(&[&array, &array.slice(0, 0)])
    }
}

#[cold]
fn mismatch(column: &Column, found: &str) -> Box<Unexpected> {
    let Column { name, type_name, .. } = column;
    unexpected(format!("column {name:?} is {type_name}, but holds {found}"))
}

impl Nested<'_> {
    /// Ends one value that is not NULL.
    pub(crate) fn end(&mut self) {
        self.close(true);
    }

    fn close(&mut self, valid: bool) {
        if let Some(offsets) = &mut self.offsets {
            // A reply is too short to hold 2^31 items.
            offsets.push(self.parts.first().map_or(0, Builder::len) as i32);
        }
        self.nulls.append(valid);
    }

    fn finish(mut self, kind: &Kind) -> Result<ArrayRef, ArrowError> {
        let len = self.nulls.len();
        let nulls = self.nulls.finish();
        let offsets = OffsetBuffer::new(self.offsets.as_deref().unwrap_or(&[0]).to_vec().into());
        let names: &[&str] = match kind {
            Kind::List(_) => &["item"],
            Kind::Map(..) => &["key", "value"],
            Kind::Range(_) => &["start", "end"],
            _ => &[],
        };
        let (mut fields, mut arrays) = finish_all(self.parts, names)?;
        Ok(match kind {
            Kind::List(_) => Arc::new(ListArray::try_new(
                fields.remove(0).into(),
                offsets,
                arrays.remove(0),
                nulls,
            )?),
            Kind::Map(..) => {
                fields[0].set_nullable(false);
                let fields = Fields::from(fields);
                let entry = Field::new("entries", DataType::Struct(fields.clone()), false);
                let entries = StructArray::try_new(fields, arrays, None)?;
                Arc::new(MapArray::try_new(entry.into(), offsets, entries, nulls, false)?)
            }
            _ => Arc::new(StructArray::try_new_with_length(fields.into(), arrays, nulls, len)?),
        })
    }
}

/// The builders' arrays and fields, which take `names` where those are given.
fn finish_all(
    builders: Vec<Builder>,
    names: &[&str],
) -> Result<(Vec<Field>, Vec<ArrayRef>), ArrowError> {
    let finish = |(index, builder): (usize, Builder)| {
        let name = names.get(index).copied().unwrap_or(&builder.column.name);
        let array = builder.finish()?;
        Ok((Field::new(name, array.data_type().clone(), true), array))
    };
    builders.into_iter().enumerate().map(finish).collect()
}

/// The rows that `builders`, one for each column, have collected.
pub(crate) fn finish_rows(builders: Vec<Builder>) -> Result<RecordBatch> {
    let rows =
        RecordBatchOptions::new().with_row_count(Some(builders.first().map_or(0, Builder::len)));
    finish_all(builders, &[])
        .and_then(|(fields, arrays)| {
            RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), arrays, &rows)
        })
        .map_err(Error::malformed)
}
