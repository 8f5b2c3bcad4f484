//! The values of one column, on their way into an array.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, ListArray, StructArray, builder::*, types::*};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{DataType, Field};

use super::{
    column_reader::{ColumnReader, Value},
    nested::NestedReader,
    number::MAX_DIGITS,
};
use crate::import::ColumnType;

pub(super) enum Builder {
    Text(StringBuilder),
    Float(Float64Builder),
    Wide(Decimal128Builder),
    Narrow(Int64Builder, ColumnType),
    /// With the length of each list.
    List(Box<Builder>, Vec<usize>, NullBufferBuilder),
    Struct(Vec<(String, Builder)>, NullBufferBuilder),
}

impl Builder {
    pub(super) fn new(reader: &ColumnReader, rows: usize) -> Self {
        let nulls = || NullBufferBuilder::new(rows);
        match (reader.column_type, reader.scale, &reader.nested) {
            (.., Some(NestedReader::List(item))) => {
                Self::List(Box::new(Self::new(item, 0)), Vec::new(), nulls())
            }
            (.., Some(NestedReader::Struct { fields, .. })) => {
                let field = |(name, field): &(String, _)| (name.clone(), Self::new(field, 0));
                Self::Struct(fields.iter().map(field).collect(), nulls())
            }
            (ColumnType::Text | ColumnType::Duration, ..) => {
                Self::Text(StringBuilder::with_capacity(rows, 16 * rows))
            }
            (ColumnType::Float, ..) => Self::Float(Float64Builder::with_capacity(rows)),
            (_, Some(scale), _) => Self::Wide(
                Decimal128Builder::with_capacity(rows)
                    .with_data_type(DataType::Decimal128(MAX_DIGITS, scale as i8)),
            ),
            (column_type, ..) => Self::Narrow(Int64Builder::with_capacity(rows), column_type),
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: Value) {
        match (self, value) {
            (Self::Text(texts), Value::Text(text)) => texts.append_value(text),
            (Self::Float(floats), Value::Float(float)) => floats.append_value(float),
            (Self::Wide(counts), Value::Count(count)) => counts.append_value(count),
            (Self::Narrow(counts, _), Value::Count(count)) => counts.append_value(count as i64),
            (nested, Value::Parts(parts)) => nested.push_parts(parts, true),
            (builder, _) => builder.push_null(),
        }
    }

    #[inline(never)]
    fn push_null(&mut self) {
        match self {
            Self::Text(texts) => texts.append_null(),
            Self::Float(floats) => floats.append_null(),
            Self::Wide(counts) => counts.append_null(),
            Self::Narrow(counts, _) => counts.append_null(),
            nested => nested.push_parts(Vec::new(), false),
        }
    }

    #[inline(never)]
    fn push_parts(&mut self, parts: Vec<Value>, is_valid: bool) {
        match self {
            Self::List(items, lengths, nulls) => {
                lengths.push(parts.len());
                for item in parts {
                    items.push(item);
                }
                nulls.append(is_valid);
            }
            Self::Struct(fields, nulls) => {
                let mut parts = parts.into_iter();
                for (_, field) in fields {
                    field.push(parts.next().unwrap_or(Value::Null));
                }
                nulls.append(is_valid);
            }
            flat => flat.push_null(),
        }
    }

    pub(super) fn finish(self) -> ArrayRef {
        let field =
            |name: &str, array: &ArrayRef| Field::new(name, array.data_type().clone(), true);
        match self {
            Self::Text(mut texts) => Arc::new(texts.finish()),
            Self::Float(mut floats) => Arc::new(floats.finish()),
            Self::Wide(mut counts) => Arc::new(counts.finish()),
            Self::Narrow(counts, column_type) => counted(counts, column_type),
            Self::List(items, lengths, mut nulls) => {
                let items = items.finish();
                let offsets = OffsetBuffer::from_lengths(lengths);
                Arc::new(ListArray::new(
                    field("item", &items).into(),
                    offsets,
                    items,
                    nulls.finish(),
                ))
            }
            Self::Struct(builders, mut nulls) => {
                let finish = |(name, builder): (String, Self)| {
                    let array = builder.finish();
                    (field(&name, &array), array)
                };
                let (fields, arrays): (Vec<_>, _) = builders.into_iter().map(finish).unzip();
                Arc::new(StructArray::new(fields.into(), arrays, nulls.finish()))
            }
        }
    }
}

fn counted(mut counts: Int64Builder, column_type: ColumnType) -> ArrayRef {
    let counts = counts.finish();
    let micros = || counts.reinterpret_cast::<TimestampMicrosecondType>();
    match column_type {
        ColumnType::Boolean => Arc::new(BooleanArray::from_unary(&counts, |n| n != 0)),
        ColumnType::Date => Arc::new(counts.unary::<_, Date32Type>(|days| days as i32)),
        ColumnType::Time => Arc::new(counts.reinterpret_cast::<Time64MicrosecondType>()),
        ColumnType::DateTime => Arc::new(micros()),
        ColumnType::Instant => Arc::new(micros().with_timezone("UTC")),
        _ => Arc::new(counts),
    }
}
