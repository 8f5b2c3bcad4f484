//! Parquet, a row group at a time, in the types that pyarrow, DuckDB and Polars all read right.

mod storage;

use std::{fmt::Display, sync::Arc};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::Schema;
use parquet::{
    arrow::{ArrowSchemaConverter, ArrowWriter, arrow_writer::ArrowWriterOptions},
    basic::{Compression, LogicalType},
    errors::ParquetError,
    file::properties::WriterProperties,
    schema::types::{SchemaDescriptor, Type, TypePtr},
};

use self::storage::Leaf;
use super::{Encoder, Slice};
use crate::{
    Error, Result,
    data::{Column, arrays::bytes_in, nested::map_leaves},
};

/// A row group is held in memory until it is this large, and twice while it is written out.
const ROW_GROUP_BYTES: usize = 32 << 20;
/// Readers gain little from more rows in a group.
const ROW_GROUP_ROWS: usize = 1 << 18;
/// Where a column's type depends on its values, rows are buffered until they take this much.
const LOOKAHEAD_BYTES: usize = 128 << 20;
/// A dictionary takes memory from the start, which adds up over more columns than this.
const MAX_DICTIONARY_COLUMNS: usize = 500;

pub(super) struct Parquet {
    columns: Vec<Column>,
    names: Vec<String>,
    /// For each column, its innermost parts. The first rows bring their Arrow types.
    leaves: Vec<Vec<Leaf>>,
    /// The rows that wait for the types to be chosen.
    buffered: Vec<RecordBatch>,
    buffered_bytes: usize,
    writer: Option<ArrowWriter<Vec<u8>>>,
    empty_output: Vec<u8>,
}

fn failed(error: impl Display) -> Error {
    Error::Invalid(format!("The Parquet file cannot be written: {error}."))
}

impl Parquet {
    pub(super) fn new(columns: &[Column], names: &[String]) -> Self {
        Self {
            columns: columns.to_vec(),
            names: names.to_vec(),
            leaves: columns.iter().map(|_| Vec::new()).collect(),
            buffered: Vec::new(),
            buffered_bytes: 0,
            writer: None,
            empty_output: Vec::new(),
        }
    }

    /// Replaces each innermost array of `batch` by what `visit` makes of it.
    fn each_leaf(
        &mut self,
        batch: &RecordBatch,
        visit: fn(&mut Leaf, &ArrayRef) -> Result<ArrayRef>,
    ) -> Result<RecordBatch> {
        let mut arrays = Vec::new();
        for (position, array) in batch.columns().iter().enumerate() {
            let name = &self.names[position];
            let leaves = &mut self.leaves[position];
            let mut visited = 0;
            let array = map_leaves(&self.columns[position], array, &mut |column, array| {
                if visited == leaves.len() {
                    leaves.push(Leaf::new(name, column, array.data_type()));
                }
                visited += 1;
                visit(&mut leaves[visited - 1], array)
            })?;
            arrays.push((name, array, true));
        }
        RecordBatch::try_from_iter_with_nullable(arrays).map_err(failed)
    }

    fn choose_types(&mut self, has_seen_all: bool) {
        for leaf in self.leaves.iter_mut().flatten() {
            leaf.choose_type(has_seen_all);
        }
    }

    fn write_buffered(&mut self) -> Result<()> {
        for batch in std::mem::take(&mut self.buffered) {
            let batch = self.each_leaf(&batch, Leaf::store)?;
            let writer = match self.writer.take() {
                Some(writer) => writer,
                None => self.new_writer(batch.schema()).map_err(failed)?,
            };
            let writer = self.writer.insert(writer);
            writer.write(&batch).map_err(failed)?;
            if writer.in_progress_size() > ROW_GROUP_BYTES {
                writer.flush().map_err(failed)?;
            }
        }
        Ok(())
    }

    fn new_writer(&self, schema: Arc<Schema>) -> Result<ArrowWriter<Vec<u8>>, ParquetError> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_row_count(Some(ROW_GROUP_ROWS))
            .set_dictionary_enabled(self.columns.len() <= MAX_DICTIONARY_COLUMNS);
        let plain = ArrowSchemaConverter::new().convert(&schema)?.root_schema_ptr();
        let root = annotated(&plain, &mut self.leaves.iter().flatten().map(Leaf::logical_type))?;
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_parquet_schema(SchemaDescriptor::new(root));
        ArrowWriter::try_new_with_options(Vec::new(), schema, options)
    }
}

impl Encoder for Parquet {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        self.buffered.push(slice.batch.clone());
        if self.writer.is_none() {
            self.each_leaf(&slice.batch, Leaf::observe)?;
            let sizes = slice.batch.columns().iter().map(|array| bytes_in(array, slice.rows()));
            self.buffered_bytes += sizes.sum::<usize>();
            let is_undecided = self.leaves.iter().flatten().any(Leaf::depends_on_values);
            if is_undecided && self.buffered_bytes < LOOKAHEAD_BYTES {
                return Ok(());
            }
            self.choose_types(false);
        }
        self.write_buffered()
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        if self.writer.is_none() {
            self.choose_types(true);
            self.write_buffered()?;
        }
        let writer =
            self.writer.as_mut().ok_or_else(|| failed("no batch gave the column types"))?;
        writer.finish().map_err(failed)?;
        Ok(storage::notes(self.leaves.iter().flatten()))
    }

    fn output(&mut self) -> &mut Vec<u8> {
        self.writer.as_mut().map_or(&mut self.empty_output, ArrowWriter::inner_mut)
    }
}

/// `node` with the logical types that Arrow's own types cannot tell, given leaf by leaf.
fn annotated(
    node: &TypePtr,
    logical_types: &mut dyn Iterator<Item = Option<LogicalType>>,
) -> Result<TypePtr, ParquetError> {
    let info = node.get_basic_info();
    let annotated = match &**node {
        Type::GroupType { fields, .. } => {
            let fields = fields.iter().map(|field| annotated(field, logical_types));
            Type::GroupType { basic_info: info.clone(), fields: fields.collect::<Result<_, _>>()? }
        }
        Type::PrimitiveType { physical_type, type_length, .. } => {
            let Some(logical_type) = logical_types.next().flatten() else {
                return Ok(node.clone());
            };
            Type::primitive_type_builder(info.name(), *physical_type)
                .with_repetition(info.repetition())
                .with_length(*type_length)
                .with_logical_type(Some(logical_type))
                .build()?
        }
    };
    Ok(Arc::new(annotated))
}
