//! Reads an Arrow array as values. Its type is looked at once, not for each cell.

use std::borrow::Cow;

use arrow_array::{Array, BinaryArray, StringArray, cast::AsArray, types::*};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer, ScalarBuffer, i256};
use arrow_schema::{DataType, TimeUnit};

use super::{Exact, Ticks, Value, float_ordinal};
use crate::{
    Error, Result,
    data::{Column, Kind, Subtype, unique_names},
};

/// The values of one array.
pub(crate) struct Reader {
    nulls: Option<NullBuffer>,
    data: Data,
}

enum Data {
    Null,
    Boolean(BooleanBuffer),
    Integer(ScalarBuffer<i64>),
    Exact(Numbers, u8, bool),
    Float(ScalarBuffer<f64>),
    Single(ScalarBuffer<f32>),
    Date(ScalarBuffer<i32>),
    Time(Numbers, u8),
    DateTime(Numbers, u8),
    Instant(Numbers, u8),
    Text(StringArray),
    Typed(StringArray, Subtype),
    Interval(StringArray),
    Json(StringArray),
    Bytes(BinaryArray),
    Range(Box<[Reader; 2]>),
    List(Box<Reader>, OffsetBuffer<i32>),
    Struct(Vec<(String, Reader)>),
    Map(Box<[Reader; 2]>, OffsetBuffer<i32>),
    Union(ScalarBuffer<u8>, Vec<Reader>),
    TextOf(Box<Reader>),
}

enum Numbers {
    I8(ScalarBuffer<i8>),
    I16(ScalarBuffer<i16>),
    I32(ScalarBuffer<i32>),
    I64(ScalarBuffer<i64>),
    I128(ScalarBuffer<i128>),
    I256(ScalarBuffer<i256>),
    U8(ScalarBuffer<u8>),
    U16(ScalarBuffer<u16>),
    U32(ScalarBuffer<u32>),
    U64(ScalarBuffer<u64>),
}

impl Reader {
    /// Fails if the array's type is not one that the column's kind allows.
    pub(crate) fn new(column: &Column, array: &dyn Array) -> Result<Self> {
        Self::try_new(column, array).ok_or_else(|| {
            let name = &column.name;
            let type_name = &column.type_name;
            let inner = array.data_type();
            Error::Invalid(format!("The {type_name} column \"{name}\" cannot be held as {inner}."))
        })
    }

    fn try_new(column: &Column, array: &dyn Array) -> Option<Self> {
        let text = || array.as_string_opt::<i32>().cloned();
        let pair = |columns: [&Column; 2], arrays: [&dyn Array; 2]| {
            let first = Self::try_new(columns[0], arrays[0])?;
            Some(Box::new([first, Self::try_new(columns[1], arrays[1])?]))
        };
        let ticks = || Numbers::of(array).filter(|(_, digits)| *digits <= Ticks::MAX_DIGITS);
        let data = match (&column.kind, array.data_type()) {
            (_, DataType::Null) => Data::Null,
            (Kind::Boolean, _) => Data::Boolean(array.as_boolean_opt()?.values().clone()),
            (Kind::Integer, DataType::Int64) => Data::Integer(values::<Int64Type>(array)?),
            (Kind::Integer | Kind::Decimal { .. }, _) => {
                let (numbers, scale) = Numbers::of(array)?;
                let padded = matches!(column.kind, Kind::Decimal { padded: true, .. });
                Data::Exact(numbers, scale, padded)
            }
            (Kind::Float, DataType::Float32) => Data::Single(values::<Float32Type>(array)?),
            (Kind::Float, _) => Data::Float(values::<Float64Type>(array)?),
            (Kind::Date, _) => Data::Date(values::<Date32Type>(array)?),
            (Kind::Time, _) => ticks().map(|(ticks, digits)| Data::Time(ticks, digits))?,
            (Kind::DateTime { .. }, _) => ticks().map(|(t, digits)| Data::DateTime(t, digits))?,
            (Kind::Instant { .. }, _) => ticks().map(|(t, digits)| Data::Instant(t, digits))?,
            (Kind::Text | Kind::Geography | Kind::Other, _) => match &column.subtype {
                None | Some(Subtype::Uuid) => Data::Text(text()?),
                Some(Subtype::Union(members)) => Self::union(members, array)?,
                Some(Subtype::TextOf(inner)) => {
                    Data::TextOf(Box::new(Self::try_new(inner, array)?))
                }
                Some(subtype) => Data::Typed(text()?, subtype.clone()),
            },
            (Kind::Interval, _) => Data::Interval(text()?),
            (Kind::Json, _) => Data::Json(text()?),
            (Kind::Bytes, _) => Data::Bytes(array.as_binary_opt()?.clone()),
            (Kind::Range(bound), _) => {
                let [start, end] = array.as_struct_opt()?.columns() else { return None };
                Data::Range(pair([bound, bound], [start, end])?)
            }
            (Kind::List(item), _) => {
                let list = array.as_list_opt::<i32>()?;
                Data::List(Box::new(Self::try_new(item, list.values())?), list.offsets().clone())
            }
            (Kind::Struct(fields), _) => {
                let arrays = array.as_struct_opt()?.columns();
                let field = |(position, name): (usize, String)| {
                    let array = arrays.get(position)?;
                    Some((name, Self::try_new(&fields[position], array)?))
                };
                let names = unique_names(fields).into_iter().enumerate();
                Data::Struct(names.map(field).collect::<Option<_>>()?)
            }
            (Kind::Map(key, value), _) => {
                let map = array.as_map_opt()?;
                Data::Map(pair([key, value], [map.keys(), map.values()])?, map.offsets().clone())
            }
        };
        Some(Self { nulls: array.nulls().filter(|nulls| nulls.null_count() > 0).cloned(), data })
    }

    fn union(members: &[Column], array: &dyn Array) -> Option<Data> {
        let (tags, arrays) = array.as_struct_opt()?.columns().split_first()?;
        let readers =
            members.iter().zip(arrays).map(|(member, array)| Self::try_new(member, array));
        Some(Data::Union(values::<UInt8Type>(tags)?, readers.collect::<Option<_>>()?))
    }

    /// The value in `row`, which must be within the array.
    #[inline(always)]
    pub(crate) fn get(&self, row: usize) -> Value<'_> {
        if self.is_null(row) {
            return Value::Null;
        }
        let ticks = |ticks: &Numbers, digits| Ticks { count: ticks.get(row).as_i128(), digits };
        let span = |offsets: &[i32]| offsets[row] as usize..offsets[row + 1] as usize;
        match &self.data {
            Data::Null => Value::Null,
            Data::Boolean(values) => Value::Boolean(values.value(row)),
            Data::Integer(values) => Value::Integer(values[row]),
            &Data::Exact(ref units, scale, padded) => {
                Value::Exact(Exact { units: units.get(row), scale, padded })
            }
            Data::Float(values) => Value::Float(values[row]),
            Data::Single(values) => Value::Single(values[row]),
            Data::Date(days) => Value::Date(days[row]),
            Data::Time(counts, digits) => Value::Time(ticks(counts, *digits)),
            Data::DateTime(counts, digits) => Value::DateTime(ticks(counts, *digits)),
            Data::Instant(counts, digits) => Value::Instant(ticks(counts, *digits)),
            Data::Text(texts) => Value::Text(texts.value(row)),
            Data::Typed(texts, subtype) => Value::Typed(texts.value(row), subtype),
            Data::Interval(texts) => Value::Interval(texts.value(row)),
            Data::Json(texts) => Value::Json(texts.value(row)),
            Data::Bytes(values) => Value::Bytes(values.value(row)),
            Data::Range(bounds) => Value::Range(bounds, row),
            Data::List(items, offsets) => Value::List(items, span(offsets)),
            Data::Struct(fields) => Value::Struct(fields, row),
            Data::Map(entries, offsets) => Value::Map(entries, span(offsets)),
            Data::Union(tags, members) => {
                let tag = usize::from(tags[row]);
                members.get(tag).map_or(Value::Null, |member| Value::Union(tag, member, row))
            }
            Data::TextOf(inner) => Value::TextOf(inner, row),
        }
    }

    /// The array, if its values are their own text.
    pub(crate) fn texts(&self) -> Option<&StringArray> {
        match &self.data {
            Data::Text(texts)
            | Data::Typed(texts, _)
            | Data::Interval(texts)
            | Data::Json(texts) => Some(texts),
            _ => None,
        }
    }

    /// Whether the array marks `row` as NULL. Some types have NULLs besides, as [`Self::get`] tells.
    #[inline(always)]
    pub(crate) fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    /// The array, if its values are ordered as their text.
    pub(crate) fn plain_texts(&self) -> Option<&StringArray> {
        match &self.data {
            Data::Text(texts) | Data::Json(texts) => Some(texts),
            _ => None,
        }
    }

    /// Its values, if they are floats. That of a NULL is arbitrary.
    pub(crate) fn floats(&self) -> Option<Cow<'_, [f64]>> {
        match &self.data {
            Data::Float(values) => Some(Cow::Borrowed(values)),
            Data::Single(values) => Some(widened(values)),
            _ => None,
        }
    }

    /// Each value's [ordinal](Value::ordinal), if all that its type holds fit in 64 bits. That of a
    /// NULL is arbitrary.
    pub(crate) fn small_ordinals(&self) -> Option<Cow<'_, [i64]>> {
        match &self.data {
            Data::Boolean(values) => Some(values.iter().map(i64::from).collect()),
            Data::Integer(values) => Some(Cow::Borrowed(values)),
            Data::Date(days) => Some(widened(days)),
            Data::Exact(numbers, ..)
            | Data::Time(numbers, _)
            | Data::DateTime(numbers, _)
            | Data::Instant(numbers, _) => numbers.small(),
            _ => Some(self.floats()?.iter().copied().map(float_ordinal).collect()),
        }
    }

    /// The power of ten by which its ordinals are scaled: a decimal's scale, or a second's digits.
    pub(crate) fn scale(&self) -> u8 {
        match self.data {
            Data::Exact(_, scale, _)
            | Data::Time(_, scale)
            | Data::DateTime(_, scale)
            | Data::Instant(_, scale) => scale,
            _ => 0,
        }
    }

    /// Whether its values are 32-bit floats.
    pub(crate) fn is_single(&self) -> bool {
        matches!(self.data, Data::Single(_))
    }
}

fn values<T: ArrowPrimitiveType>(array: &dyn Array) -> Option<ScalarBuffer<T::Native>> {
    Some(array.as_primitive_opt::<T>()?.values().clone())
}

fn widened<T: Copy, W: From<T> + Clone>(values: &[T]) -> Cow<'static, [W]> {
    values.iter().copied().map(W::from).collect()
}

impl Numbers {
    fn small(&self) -> Option<Cow<'_, [i64]>> {
        Some(match self {
            Self::I8(values) => widened(values),
            Self::I16(values) => widened(values),
            Self::I32(values) => widened(values),
            Self::I64(values) => Cow::Borrowed(values),
            Self::U8(values) => widened(values),
            Self::U16(values) => widened(values),
            Self::U32(values) => widened(values),
            Self::I128(_) | Self::I256(_) | Self::U64(_) => return None,
        })
    }

    /// The whole numbers in an array, and the power of ten by which they are scaled.
    fn of(array: &dyn Array) -> Option<(Self, u8)> {
        use {DataType as D, TimeUnit::*};
        let ticks = |counts: Option<ScalarBuffer<i64>>, digits| Some((Self::I64(counts?), digits));
        Some(match *array.data_type() {
            D::Int8 => (Self::I8(values::<Int8Type>(array)?), 0),
            D::Int16 => (Self::I16(values::<Int16Type>(array)?), 0),
            D::Int32 => (Self::I32(values::<Int32Type>(array)?), 0),
            D::Int64 => (Self::I64(values::<Int64Type>(array)?), 0),
            D::UInt8 => (Self::U8(values::<UInt8Type>(array)?), 0),
            D::UInt16 => (Self::U16(values::<UInt16Type>(array)?), 0),
            D::UInt32 => (Self::U32(values::<UInt32Type>(array)?), 0),
            D::UInt64 => (Self::U64(values::<UInt64Type>(array)?), 0),
            D::Decimal128(_, scale) => {
                (Self::I128(values::<Decimal128Type>(array)?), scale.try_into().ok()?)
            }
            D::Decimal256(_, scale) => {
                (Self::I256(values::<Decimal256Type>(array)?), scale.try_into().ok()?)
            }
            D::Time64(Microsecond) => ticks(values::<Time64MicrosecondType>(array), 6)?,
            D::Time64(Nanosecond) => ticks(values::<Time64NanosecondType>(array), 9)?,
            D::Timestamp(Second, _) => ticks(values::<TimestampSecondType>(array), 0)?,
            D::Timestamp(Millisecond, _) => ticks(values::<TimestampMillisecondType>(array), 3)?,
            D::Timestamp(Microsecond, _) => ticks(values::<TimestampMicrosecondType>(array), 6)?,
            D::Timestamp(Nanosecond, _) => ticks(values::<TimestampNanosecondType>(array), 9)?,
            _ => return None,
        })
    }

    #[inline]
    fn get(&self, row: usize) -> i256 {
        i256::from_i128(match self {
            Self::I8(values) => values[row].into(),
            Self::I16(values) => values[row].into(),
            Self::I32(values) => values[row].into(),
            Self::I64(values) => values[row].into(),
            Self::I128(values) => values[row],
            Self::I256(values) => return values[row],
            Self::U8(values) => values[row].into(),
            Self::U16(values) => values[row].into(),
            Self::U32(values) => values[row].into(),
            Self::U64(values) => values[row].into(),
        })
    }
}
