//! The Arrow types that files have and DuckDB's own results do not.

use std::sync::Arc;

use arrow_array::{cast::AsArray, types::*, *};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, DataType, Field, TimeUnit};

use super::{BOOLEAN, Producer, binary_text, convert, format_each};
use crate::{
    data::{Column, Kind, Subtype, arrays::batch_of, cell_text, text::clock_text},
    time::DAY,
};

type Result<T> = std::result::Result<T, ArrowError>;

/// An array of NULLs takes no bytes, so a damaged file can claim any number of them.
const MAX_VALUES: usize = 100_000_000;

/// The columns of a file's batch, and its rows in the types that their kinds allow.
pub fn to_known_types(
    rows: &RecordBatch,
) -> std::result::Result<(Vec<Column>, RecordBatch), String> {
    let fields = rows.schema_ref().fields().iter().zip(rows.columns());
    let converted = fields.map(|(field, array)| {
        convert(field, array, Producer::Unknown).map_err(|error| match error {
            ArrowError::SchemaError(cause) => format!("in the column {}, {cause}", field.name()),
            error => error.to_string(),
        })
    });
    let (columns, arrays): (Vec<_>, Vec<_>) = converted.collect::<std::result::Result<_, _>>()?;
    let rows = batch_of(arrays.into_iter().map(Ok)).map_err(|_| "it has no columns")?;
    Ok((columns, rows))
}

/// Refuses what DuckDB never writes and could not take.
pub(super) fn check_foreign(array: &ArrayRef) -> Result<()> {
    let intervals = array.as_primitive_opt::<IntervalMonthDayNanoType>();
    let cause = if array.len() > MAX_VALUES {
        "one batch has more than the limit of 100 million values"
    } else if intervals.into_iter().flatten().flatten().any(|it| it.nanoseconds % 1000 != 0) {
        "an interval has nanoseconds, and DuckDB keeps only microseconds"
    } else {
        return Ok(());
    };
    Err(ArrowError::SchemaError(cause.into()))
}

/// `None` if DuckDB uses the array's type too.
pub(super) fn convert_foreign(
    field: &Field,
    extension: Option<&str>,
    array: &ArrayRef,
    producer: Producer,
) -> Result<Option<(Column, ArrayRef)>> {
    let known = |type_name: &str, kind, array: ArrayRef| {
        Ok(Some((Column::new(field.name(), type_name, kind), array)))
    };
    let converted: ArrayRef = match *array.data_type() {
        DataType::Null => Arc::new(StringArray::new_null(array.len())),
        DataType::Int8 if matches!(producer, Producer::Unknown) && extension == Some(BOOLEAN) => {
            let values = BooleanArray::from_unary(array.as_primitive::<Int8Type>(), |n| n != 0);
            return known("BOOLEAN", Kind::Boolean, Arc::new(values));
        }
        DataType::LargeUtf8 => Arc::new(StringArray::from_iter(array.as_string::<i64>())),
        DataType::Utf8View => Arc::new(StringArray::from_iter(array.as_string_view())),
        DataType::LargeBinary => Arc::new(BinaryArray::from_iter(array.as_binary::<i64>())),
        DataType::BinaryView => Arc::new(BinaryArray::from_iter(array.as_binary_view())),
        DataType::FixedSizeBinary(12) if extension == Some("parquet.interval") => {
            return known("INTERVAL", Kind::Interval, format_each(array, parquet_interval)?);
        }
        DataType::FixedSizeBinary(_) if extension.is_none() => {
            Arc::new(BinaryArray::from_iter(array.as_fixed_size_binary()))
        }
        DataType::Float16 => {
            Arc::new(array.as_primitive::<Float16Type>().unary::<_, Float32Type>(f32::from))
        }
        DataType::Date64 => {
            let days = |millis: i64| millis.div_euclid(DAY * 1000) as i32;
            Arc::new(array.as_primitive::<Date64Type>().unary::<_, Date32Type>(days))
        }
        DataType::Time32(TimeUnit::Second) => micros::<Time32SecondType>(array, 1_000_000),
        DataType::Time32(_) => micros::<Time32MillisecondType>(array, 1000),
        DataType::Time64(TimeUnit::Nanosecond) => {
            let time = Column::new("", "", Kind::Time);
            let texts: StringArray =
                (0..array.len()).map(|row| cell_text(&time, array, row)).collect();
            let column = Column::new(field.name(), "TIME_NS", Kind::Other);
            return Ok(Some((column.with_subtype(Subtype::Time), Arc::new(texts))));
        }
        DataType::Timestamp(unit, Some(_)) if unit != TimeUnit::Microsecond => {
            return known(
                "TIMESTAMP WITH TIME ZONE",
                Kind::Instant { digits: digits(unit) },
                array.clone(),
            );
        }
        DataType::Duration(unit) => {
            let data = array.to_data().into_builder().data_type(DataType::Int64).build()?;
            let format = |count: i64| {
                let sign = if count < 0 { "-" } else { "" };
                format!("{sign}{}", clock_text(count.unsigned_abs(), digits(unit)))
            };
            let texts: StringArray =
                Int64Array::from(data).iter().map(|count| count.map(format)).collect();
            // An INTERVAL ends at microseconds.
            let kind = if unit == TimeUnit::Nanosecond { Kind::Other } else { Kind::Interval };
            return known("DURATION", kind, Arc::new(texts));
        }
        DataType::Decimal32(precision, scale) => decimal::<Decimal32Type>(array, precision, scale)?,
        DataType::Decimal64(precision, scale) => decimal::<Decimal64Type>(array, precision, scale)?,
        DataType::Decimal256(precision, scale @ 0..) => {
            let kind = Kind::Decimal { precision, scale: scale as u8, padded: true };
            return known(&format!("DECIMAL({precision},{scale})"), kind, array.clone());
        }
        DataType::LargeList(ref item) => {
            let list = array.as_list::<i64>();
            let narrow = |offset: &i64| {
                i32::try_from(*offset).map_err(|_| ArrowError::OffsetOverflowError(0))
            };
            let offsets = list.offsets().iter().map(narrow).collect::<Result<Vec<_>>>()?;
            let offsets = OffsetBuffer::new(offsets.into());
            let items = list.values().clone();
            Arc::new(ListArray::try_new(item.clone(), offsets, items, list.nulls().cloned())?)
        }
        DataType::Dictionary(_, ref values) if **values != DataType::Utf8 => {
            let dictionary = array.as_any_dictionary();
            arrow_select::take::take(dictionary.values(), dictionary.keys(), None)?
        }
        _ => return Ok(None),
    };
    convert(field, &converted, producer).map(Some)
}

/// Parquet stores months, days and milliseconds, in four bytes each.
fn parquet_interval(bytes: &[u8]) -> Option<String> {
    let [months, days, millis] = *bytes.as_chunks().0 else { return None };
    let nanos = i64::from(u32::from_le_bytes(millis)) * 1_000_000;
    let parts =
        IntervalMonthDayNano::new(i32::from_le_bytes(months), i32::from_le_bytes(days), nanos);
    Some(binary_text::interval(parts))
}

fn digits(unit: TimeUnit) -> u8 {
    match unit {
        TimeUnit::Second => 0,
        TimeUnit::Millisecond => 3,
        TimeUnit::Microsecond => 6,
        TimeUnit::Nanosecond => 9,
    }
}

fn micros<T: ArrowPrimitiveType<Native = i32>>(array: &ArrayRef, factor: i64) -> ArrayRef {
    Arc::new(array.as_primitive::<T>().unary::<_, Time64MicrosecondType>(|n| i64::from(n) * factor))
}

fn decimal<T: ArrowPrimitiveType<Native: Into<i128>>>(
    array: &ArrayRef,
    precision: u8,
    scale: i8,
) -> Result<ArrayRef> {
    let values = array.as_primitive::<T>().unary::<_, Decimal128Type>(Into::into);
    Ok(Arc::new(values.with_precision_and_scale(precision, scale)?))
}
