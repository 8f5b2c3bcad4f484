//! The types that a Parquet file's columns are read as.

use std::{collections::HashMap, sync::Arc};

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use parquet::{
    arrow::parquet_to_arrow_schema,
    basic::{ConvertedType, LogicalType, Type as Stored},
    errors::Result,
    file::metadata::FileMetaData,
    schema::types::{ColumnDescriptor, SchemaDescriptor, Type, TypePtr},
};

use super::pandas::Pandas;

/// What a stored column means, where the library would read it as something else.
#[derive(Clone, Copy)]
enum Meaning {
    /// Spark and Hive store timestamps so. Read as nanoseconds, 9999-12-31 would wrap around.
    Int96,
    Uuid,
    /// The library would drop its months.
    Interval,
    /// Parquet has no such type, so its writers note it beside the schema.
    Duration(TimeUnit),
}

/// The stored schema for the library to go by, and the Arrow types that it is to give.
pub(super) fn read_as(file: &FileMetaData, pandas: &Pandas) -> Result<(SchemaDescriptor, Schema)> {
    let stored = file.schema_descr();
    let mut written = Vec::new();
    if let Ok(schema) = parquet_to_arrow_schema(stored, file.key_value_metadata()) {
        for field in &schema.fields {
            collect_leaves(field.data_type(), &mut written);
        }
    }
    let leaves = stored.columns().iter().enumerate();
    let meanings: Vec<_> =
        leaves.map(|(at, leaf)| meaning(leaf, written.get(at), pandas)).collect();

    let root = without_annotations(&stored.root_schema_ptr(), &mut meanings.iter())?;
    let stored = SchemaDescriptor::new(root);
    let schema = parquet_to_arrow_schema(&stored, None)?;
    let mut meanings = meanings.iter();
    let fields = schema.fields.iter().map(|field| with_meanings(field, &mut meanings));
    Ok((stored, Schema::new(fields.collect::<Vec<_>>())))
}

fn collect_leaves(data_type: &DataType, leaves: &mut Vec<DataType>) {
    use DataType::*;
    match data_type {
        Struct(fields) => {
            for field in fields {
                collect_leaves(field.data_type(), leaves);
            }
        }
        List(item)
        | LargeList(item)
        | ListView(item)
        | LargeListView(item)
        | FixedSizeList(item, _)
        | Map(item, _) => collect_leaves(item.data_type(), leaves),
        leaf => leaves.push(leaf.clone()),
    }
}

/// `written` is the Arrow type that the column had, as far as the file tells.
fn meaning(
    leaf: &ColumnDescriptor,
    written: Option<&DataType>,
    pandas: &Pandas,
) -> Option<Meaning> {
    Some(match (leaf.physical_type(), written) {
        (Stored::INT96, _) => Meaning::Int96,
        _ if leaf.logical_type_ref() == Some(&LogicalType::Uuid) => Meaning::Uuid,
        _ if leaf.converted_type() == ConvertedType::INTERVAL => Meaning::Interval,
        (Stored::INT64, Some(DataType::Duration(unit))) => Meaning::Duration(*unit),
        // fastparquet calls a duration a time of day.
        (Stored::INT64, Some(DataType::Time64(unit))) if pandas.is_duration(leaf.name()) => {
            Meaning::Duration(*unit)
        }
        _ => return None,
    })
}

type Meanings<'a> = std::slice::Iter<'a, Option<Meaning>>;

/// `node` with its intervals and durations as the bare bytes and integers that they are stored as.
fn without_annotations(node: &TypePtr, meanings: &mut Meanings) -> Result<TypePtr> {
    let bare = match &**node {
        Type::GroupType { basic_info, fields } => {
            let fields = fields.iter().map(|field| without_annotations(field, meanings));
            Type::GroupType {
                basic_info: basic_info.clone(),
                fields: fields.collect::<Result<_>>()?,
            }
        }
        Type::PrimitiveType { basic_info, physical_type, type_length, .. } => {
            let Some(Some(Meaning::Interval | Meaning::Duration(_))) = meanings.next() else {
                return Ok(node.clone());
            };
            Type::primitive_type_builder(basic_info.name(), *physical_type)
                .with_repetition(basic_info.repetition())
                .with_length(*type_length)
                .build()?
        }
    };
    Ok(Arc::new(bare))
}

/// `field` with the types that its stored columns call for, at any depth.
fn with_meanings(field: &FieldRef, meanings: &mut Meanings) -> FieldRef {
    let field = (**field).clone().with_metadata(HashMap::new());
    let extended = |name: &str| {
        let metadata = HashMap::from([("ARROW:extension:name".to_owned(), name.to_owned())]);
        Arc::new(field.clone().with_metadata(metadata))
    };
    let data_type = match field.data_type() {
        DataType::Struct(fields) => {
            DataType::Struct(fields.iter().map(|field| with_meanings(field, meanings)).collect())
        }
        DataType::List(item) => DataType::List(with_meanings(item, meanings)),
        DataType::Map(entry, is_sorted) => {
            DataType::Map(with_meanings(entry, meanings), *is_sorted)
        }
        other => match meanings.next().copied().flatten() {
            Some(Meaning::Int96) => DataType::Timestamp(TimeUnit::Microsecond, None),
            Some(Meaning::Uuid) => return extended("arrow.uuid"),
            Some(Meaning::Interval) => return extended("parquet.interval"),
            Some(Meaning::Duration(unit)) => DataType::Duration(unit),
            None => other.clone(),
        },
    };
    Arc::new(field.with_data_type(data_type))
}
