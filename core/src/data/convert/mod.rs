//! From the Arrow types of DuckDB's lossless conversion to those that [`Kind`] allows.

mod binary_text;
mod declared;
mod foreign;

use std::sync::Arc;

use arrow_array::{cast::AsArray, types::*, *};
use arrow_buffer::{BooleanBuffer, OffsetBuffer, i256};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, TimeUnit, UnionFields};
use serde::Deserialize;

pub(crate) use self::declared::{DeclaredType, Described};
pub use self::foreign::to_known_types;
use self::foreign::{check_foreign, convert_foreign};
use crate::data::{Column, Kind, Subtype};

type Result<T> = std::result::Result<T, ArrowError>;

pub(crate) const BOOLEAN: &str = "arrow.bool8";

/// Who wrote an array. DuckDB-WASM departs from Arrow's rules for booleans and intervals.
#[derive(Clone, Copy)]
pub(crate) enum Producer<'a> {
    /// With the type that it declared for the array, if it was asked.
    DuckDb(Option<&'a DeclaredType>),
    Unknown,
}

impl<'a> Producer<'a> {
    fn declared(self) -> Option<&'a DeclaredType> {
        if let Self::DuckDb(declared) = self { declared } else { None }
    }

    /// The producer of a nested array's part.
    fn of_part(self, position: usize) -> Self {
        match self {
            Self::DuckDb(declared) => Self::DuckDb(declared.and_then(|d| d.parts.get(position))),
            Self::Unknown => Self::Unknown,
        }
    }
}

/// The column that `field` stands for, and its values.
pub(crate) fn convert(
    field: &Field,
    array: &ArrayRef,
    producer: Producer,
) -> Result<(Column, ArrayRef)> {
    let (mut column, array) = convert_values(field, array, producer)?;
    if let Some(declared) = producer.declared() {
        column.type_name.clone_from(&declared.text);
    }
    Ok((column, array))
}

fn convert_values(
    field: &Field,
    array: &ArrayRef,
    producer: Producer,
) -> Result<(Column, ArrayRef)> {
    if matches!(producer, Producer::Unknown) {
        check_foreign(array)?;
    }
    // The key and the value of a map come without their extension types.
    let extension = extension(field).or_else(|| producer.declared()?.extension().map(Into::into));
    let extension = extension.as_deref();
    if let Some(converted) = convert_foreign(field, extension, array, producer)? {
        return Ok(converted);
    }
    let column = |type_name: &str, kind| Column::new(field.name(), type_name, kind);
    if let Some((type_name, kind)) = plain(array.data_type()).filter(|_| extension != Some(BOOLEAN))
    {
        return Ok((column(&type_name, kind), array.clone()));
    }
    let formatted = |type_name, subtype, format: fn(&[u8]) -> Option<String>| {
        Ok((column(type_name, Kind::Other).with_subtype(subtype), format_each(array, format)?))
    };
    // The types that are sent as text tell their meaning only in their declaration.
    let text_column = |type_name| {
        let (kind, subtype) =
            producer.declared().and_then(DeclaredType::as_text).unwrap_or((Kind::Text, None));
        Column { subtype, ..column(type_name, kind) }
    };
    match (extension, array.data_type()) {
        (_, DataType::Int8) => {
            // DuckDB-WASM 1.32 declares a byte for each value, but packs them as bits.
            let bits = array.as_primitive::<Int8Type>().values().inner().clone();
            let values = BooleanBuffer::new(bits, 0, array.len());
            let values = BooleanArray::new(values, array.nulls().cloned());
            Ok((column("BOOLEAN", Kind::Boolean), Arc::new(values)))
        }
        (Some("hugeint"), DataType::FixedSizeBinary(16)) => {
            let values = wide(array, |bits| i256::from_i128(bits as i128))?;
            Ok((column("HUGEINT", Kind::Integer), values))
        }
        (Some("uhugeint"), DataType::FixedSizeBinary(16)) => {
            Ok((column("UHUGEINT", Kind::Integer), wide(array, |bits| i256::from_parts(bits, 0))?))
        }
        (Some("arrow.uuid"), _) => formatted("UUID", Subtype::Uuid, binary_text::uuid),
        (Some("time_tz"), _) => formatted(
            "TIME WITH TIME ZONE",
            Subtype::ZonedTime { wraps: false },
            binary_text::time_with_zone,
        ),
        (Some("bit"), _) => formatted("BIT", Subtype::Bits, binary_text::bits),
        (Some("bignum"), _) => formatted("BIGNUM", Subtype::BigInteger, binary_text::big_number),
        (_, DataType::Binary) => Ok((column("BLOB", Kind::Bytes), array.clone())),
        (Some("arrow.json"), DataType::Utf8) => Ok((column("JSON", Kind::Json), array.clone())),
        (_, DataType::Utf8) => Ok((text_column("VARCHAR"), array.clone())),
        (_, DataType::Interval(_)) => {
            let values = array.as_primitive_opt::<IntervalMonthDayNanoType>();
            let texts =
                values.ok_or_else(|| unknown(array))?.iter().map(|v| v.map(binary_text::interval));
            Ok((column("INTERVAL", Kind::Interval), Arc::new(StringArray::from_iter(texts))))
        }
        (_, DataType::Dictionary(_, values)) if **values == DataType::Utf8 => {
            let dictionary = array.as_any_dictionary();
            let texts = arrow_select::take::take(dictionary.values(), dictionary.keys(), None)?;
            Ok((text_column("ENUM"), texts))
        }
        (_, DataType::Union(fields, _)) => {
            let (members, values) = union(fields, array.as_union(), producer)?;
            let type_name = format!("UNION({})", listed(&members));
            Ok((column(&type_name, Kind::Other).with_subtype(Subtype::Union(members)), values))
        }
        _ => nested(array, producer)
            .map(|(type_name, kind, values)| (column(&type_name, kind), values)),
    }
}

/// The types that need no conversion and that no extension type is stored as.
fn plain(data_type: &DataType) -> Option<(String, Kind)> {
    let (type_name, kind) = match *data_type {
        DataType::Boolean => ("BOOLEAN", Kind::Boolean),
        DataType::Int8 => ("TINYINT", Kind::Integer),
        DataType::Int16 => ("SMALLINT", Kind::Integer),
        DataType::Int32 => ("INTEGER", Kind::Integer),
        DataType::Int64 => ("BIGINT", Kind::Integer),
        DataType::UInt8 => ("UTINYINT", Kind::Integer),
        DataType::UInt16 => ("USMALLINT", Kind::Integer),
        DataType::UInt32 => ("UINTEGER", Kind::Integer),
        DataType::UInt64 => ("UBIGINT", Kind::Integer),
        DataType::Float32 => ("FLOAT", Kind::Float),
        DataType::Float64 => ("DOUBLE", Kind::Float),
        DataType::Date32 => ("DATE", Kind::Date),
        DataType::Time64(_) => ("TIME", Kind::Time),
        DataType::Timestamp(TimeUnit::Microsecond, Some(_)) => {
            ("TIMESTAMP WITH TIME ZONE", Kind::Instant { digits: 6 })
        }
        DataType::Timestamp(unit, None) => match unit {
            TimeUnit::Second => ("TIMESTAMP_S", Kind::DateTime { digits: 0 }),
            TimeUnit::Millisecond => ("TIMESTAMP_MS", Kind::DateTime { digits: 3 }),
            TimeUnit::Microsecond => ("TIMESTAMP", Kind::DateTime { digits: 6 }),
            TimeUnit::Nanosecond => ("TIMESTAMP_NS", Kind::DateTime { digits: 9 }),
        },
        DataType::Decimal128(precision, scale) => {
            let kind = Kind::Decimal { precision, scale: scale.try_into().ok()?, padded: true };
            return Some((format!("DECIMAL({precision},{scale})"), kind));
        }
        _ => return None,
    };
    Some((type_name.into(), kind))
}

fn nested(array: &ArrayRef, producer: Producer) -> Result<(String, Kind, ArrayRef)> {
    let nulls = array.nulls().cloned();
    let list = |item: &Field, items: &ArrayRef, offsets, size: &str| {
        let (item, items) = unnamed(item, items, producer.of_part(0))?;
        let values = ListArray::try_new(field("item", &items), offsets, items, nulls.clone())?;
        Ok((format!("{}[{size}]", item.type_name), Kind::List(item), Arc::new(values) as ArrayRef))
    };
    match array.data_type() {
        DataType::List(item) => {
            let lists = array.as_list::<i32>();
            list(item, lists.values(), lists.offsets().clone(), "")
        }
        DataType::FixedSizeList(item, size) => {
            let offsets = OffsetBuffer::from_repeated_length(*size as usize, array.len());
            list(item, array.as_fixed_size_list().values(), offsets, &size.to_string())
        }
        DataType::Struct(fields) => {
            let parts = fields.iter().zip(array.as_struct().columns());
            let (columns, arrays) = convert_parts(parts, producer)?;
            let fields = columns.iter().zip(&arrays).map(|(c, array)| field(&c.name, array));
            let values = StructArray::try_new(fields.collect(), arrays, nulls)?;
            Ok((format!("STRUCT({})", listed(&columns)), Kind::Struct(columns), Arc::new(values)))
        }
        DataType::Map(..) => {
            let map = array.as_map();
            let (key, keys) = unnamed(map.entries_fields().0, map.keys(), producer.of_part(0))?;
            let (value, values) =
                unnamed(map.entries_fields().1, map.values(), producer.of_part(1))?;
            let key_field = Arc::new(Field::new("key", keys.data_type().clone(), false));
            let fields = [key_field, field("value", &values)].into();
            let entries = StructArray::try_new(fields, vec![keys, values], None)?;
            let entry = Arc::new(Field::new("entries", entries.data_type().clone(), false));
            let map = MapArray::try_new(entry, map.offsets().clone(), entries, nulls, false)?;
            let type_name = format!("MAP({}, {})", key.type_name, value.type_name);
            Ok((type_name, Kind::Map(key, value), Arc::new(map)))
        }
        _ => Err(unknown(array)),
    }
}

/// The members, and the values as [`Subtype::Union`] holds them. Arrow's unions have no NULL of
/// their own: a NULL member stands for it.
fn union(
    fields: &UnionFields,
    union: &UnionArray,
    producer: Producer,
) -> Result<(Vec<Column>, ArrayRef)> {
    let parts = fields.iter().map(|(id, field)| (field, union.child(id)));
    let (members, children) = convert_parts(parts, producer)?;
    let position = |row| fields.iter().position(|(id, _)| id == union.type_id(row)).unwrap_or(0);
    let tags = UInt8Array::from_iter_values((0..union.len()).map(|row| position(row) as u8));
    let mut arrays: Vec<ArrayRef> = Vec::new();
    let mut present = BooleanBuffer::new_unset(union.len());
    for (tag, child) in children.iter().enumerate() {
        let place =
            |row| (usize::from(tags.value(row)) == tag).then(|| union.value_offset(row) as u64);
        let places: UInt64Array = (0..union.len()).map(place).collect();
        let values = arrow_select::take::take(child, &places, None)?;
        present = &present | &BooleanBuffer::collect_bool(values.len(), |row| values.is_valid(row));
        arrays.push(values);
    }
    arrays.insert(0, Arc::new(tags));
    let fields = arrays.iter().map(|array| field("", array)).collect();
    Ok((members, Arc::new(StructArray::try_new(fields, arrays, Some(present.into()))?)))
}

fn convert_parts<'a>(
    parts: impl Iterator<Item = (&'a FieldRef, &'a ArrayRef)>,
    producer: Producer,
) -> Result<(Vec<Column>, Vec<ArrayRef>)> {
    parts
        .enumerate()
        .map(|(at, (field, array))| convert(field, array, producer.of_part(at)))
        .collect()
}

fn unnamed(field: &Field, array: &ArrayRef, producer: Producer) -> Result<(Box<Column>, ArrayRef)> {
    let (column, array) = convert(field, array, producer)?;
    Ok((Box::new(Column { name: String::new(), ..column }), array))
}

fn field(name: &str, array: &ArrayRef) -> FieldRef {
    Arc::new(Field::new(name, array.data_type().clone(), true))
}

fn listed(columns: &[Column]) -> String {
    let entry = |column: &Column| format!("{} {}", column.name, column.type_name).trim().to_owned();
    columns.iter().map(entry).collect::<Vec<_>>().join(", ")
}

/// The name of an Arrow extension type, or DuckDB's own name for one that is opaque.
fn extension(field: &Field) -> Option<String> {
    #[derive(Deserialize)]
    struct Opaque {
        type_name: String,
    }
    match field.extension_type_name()? {
        "arrow.opaque" => {
            Some(serde_json::from_str::<Opaque>(field.extension_type_metadata()?).ok()?.type_name)
        }
        name => Some(name.into()),
    }
}

fn wide(array: &ArrayRef, widen: fn(u128) -> i256) -> Result<ArrayRef> {
    let (values, _) = array.as_fixed_size_binary().value_data().as_chunks::<16>();
    let values = values.iter().take(array.len()).map(|bytes| widen(u128::from_le_bytes(*bytes)));
    let values = Decimal256Array::try_new(values.collect(), array.nulls().cloned())?;
    Ok(Arc::new(values.with_precision_and_scale(39, 0)?))
}

/// Invalid bytes occur only under a NULL parent, and become NULL too.
fn format_each(array: &ArrayRef, format: fn(&[u8]) -> Option<String>) -> Result<ArrayRef> {
    let texts: StringArray = match (array.as_binary_opt::<i32>(), array.as_fixed_size_binary_opt())
    {
        (Some(values), _) => values.iter().map(|value| format(value?)).collect(),
        (_, Some(values)) => values.iter().map(|value| format(value?)).collect(),
        _ => return Err(unknown(array)),
    };
    Ok(Arc::new(texts))
}

fn unknown(array: &ArrayRef) -> ArrowError {
    ArrowError::SchemaError(format!("the type {} is not supported", array.data_type()))
}
