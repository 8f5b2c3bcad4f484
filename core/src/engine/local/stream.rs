//! A statement's rows: DuckDB's small batches, joined into pages.

use std::{collections::VecDeque, io::Cursor, rc::Rc};

use arrow_array::{RecordBatch, new_empty_array};
use arrow_buffer::Buffer;
use arrow_ipc::{
    convert::try_schema_from_ipc_buffer,
    reader::{FileReader, StreamDecoder},
};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use arrow_select::concat::concat_batches;

use super::{execution::Execution, instance::LocalSession};
use crate::{
    Error, Millis, Result,
    data::{
        Column,
        convert::{DeclaredType, Described, Producer::DuckDb, convert},
    },
    port::Fetched,
    result::Page,
};

/// One more than a batch of DuckDB's, so that the first page learns whether it is also the last.
pub(super) const FIRST_ROWS: u64 = 2049;
const PAGE_BYTES: usize = 8 << 20;
/// Rows that come slowly are shown after this long.
const PAGE_MILLIS: Millis = 100;

pub(super) struct Stream {
    columns: Rc<[Column]>,
    /// The columns' types as DuckDB declared them. Empty if it did not.
    declared: Vec<DeclaredType>,
    /// No rows, in the types that pages have.
    empty: RecordBatch,
    source: BatchSource,
    rows_read: u64,
}

enum BatchSource {
    Connection(Box<StreamDecoder>),
    File(VecDeque<RecordBatch>),
    Ended,
}

impl Stream {
    /// The rows that the connection is about to give.
    pub(super) fn new(schema_message: Vec<u8>, described: Described) -> Result<Self> {
        let schema = try_schema_from_ipc_buffer(&schema_message).map_err(unreadable)?;
        let is_enum = |field: &&Field| matches!(field.data_type(), DataType::Dictionary(..));
        if schema.flattened_fields().iter().any(is_enum) {
            return Err(cannot_transfer("ENUM"));
        }
        let mut decoder = Box::new(StreamDecoder::new());
        decoder.decode(&mut Buffer::from(schema_message)).map_err(unreadable)?;
        Self::of(&schema, described, BatchSource::Connection(decoder))
    }

    /// The rows of an Arrow IPC file.
    pub(super) fn of_file(file: Vec<u8>, described: Described) -> Result<Self> {
        let reader = FileReader::try_new(Cursor::new(file), None).map_err(unreadable)?;
        let schema = reader.schema();
        let batches = reader.collect::<Result<_, _>>().map_err(unreadable)?;
        Self::of(&schema, described, BatchSource::File(batches))
    }

    fn of(schema: &Schema, described: Described, source: BatchSource) -> Result<Self> {
        let fits = described.types.len() == schema.fields().len();
        let Described { names, types: declared } =
            if fits { described } else { Described::default() };
        if !fits && schema.flattened_fields().into_iter().any(is_ambiguous_map) {
            return Err(cannot_transfer("MAP"));
        }
        let converted = schema.fields().iter().enumerate().map(|(at, field)| {
            convert(field, &new_empty_array(field.data_type()), DuckDb(declared.get(at)))
        });
        let (mut columns, arrays): (Vec<_>, Vec<_>) =
            converted.collect::<Result<_, _>>().map_err(unreadable)?;
        for (column, name) in columns.iter_mut().zip(names) {
            column.name = name;
        }
        let named = columns.iter().zip(arrays).map(|(column, array)| (&column.name, array, true));
        let empty = RecordBatch::try_from_iter_with_nullable(named).map_err(unreadable)?;
        Ok(Self { columns: columns.into(), declared, empty, source, rows_read: 0 })
    }

    /// Whether these are the rows of a `RETURNING` clause, which have all come already.
    pub(super) fn is_file(&self) -> bool {
        matches!(self.source, BatchSource::File(_))
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.source, BatchSource::Ended)
    }

    pub(super) fn rows_read(&self) -> u64 {
        self.rows_read
    }

    /// The next rows: about `limit` of them, and at least one unless they have ended.
    pub(super) async fn page(
        &mut self,
        job: &Execution,
        session: &LocalSession,
        limit: u64,
    ) -> Result<Page> {
        let began = job.clock.now();
        let first_row = self.rows_read;
        // Starting with an empty batch makes even a lone one be copied out of its message.
        let mut batches = vec![self.empty.clone()];
        let mut wire_bytes = 0;
        loop {
            let mut is_slow = false;
            let batch = match &mut self.source {
                BatchSource::Connection(decoder) => {
                    match session.connection.fetch().await.map_err(|e| session.failure(e))? {
                        Fetched::Batch(message) => {
                            wire_bytes += message.len();
                            let batch = decoder.decode(&mut Buffer::from(message));
                            let cut = || Error::Invalid("DuckDB sent a part of a batch.".into());
                            Some(batch.map_err(unreadable)?.ok_or_else(cut)?)
                        }
                        Fetched::NotYet => {
                            job.stop_if_canceled(session)?;
                            is_slow = true;
                            None
                        }
                        Fetched::End => None,
                    }
                }
                BatchSource::File(batches) => batches.pop_front(),
                BatchSource::Ended => None,
            };
            match batch {
                Some(batch) => {
                    self.rows_read += batch.num_rows() as u64;
                    batches.push(self.converted(&batch).map_err(unreadable)?);
                }
                None if is_slow => {}
                None => {
                    self.source = BatchSource::Ended;
                    break;
                }
            }
            let rows = self.rows_read - first_row;
            // A small result must not be split by time alone, or its count would come late.
            let is_late = (is_slow || rows >= FIRST_ROWS) && job.clock.now() - began >= PAGE_MILLIS;
            let is_full = rows >= limit || wire_bytes >= PAGE_BYTES;
            // A file's rows tell of a write that is done, so no cancel may come between them.
            if rows > 0 && (is_full || is_late) && !self.is_file() {
                break;
            }
        }
        Ok(Page {
            columns: self.columns.clone(),
            rows: concat_batches(self.empty.schema_ref(), &batches).map_err(unreadable)?,
            total_rows: self.has_ended().then_some(self.rows_read),
            wire_bytes,
            truncation: None,
        })
    }

    fn converted(&self, batch: &RecordBatch) -> Result<RecordBatch, ArrowError> {
        let fields = batch.schema_ref().fields().iter().zip(batch.columns()).enumerate();
        let arrays = fields.map(|(at, (field, array))| {
            Ok(convert(field, array, DuckDb(self.declared.get(at)))?.1)
        });
        RecordBatch::try_new(self.empty.schema(), arrays.collect::<Result<_, ArrowError>>()?)
    }
}

/// Whether it is a map whose keys or values are of a type that Arrow's schema leaves in doubt, such
/// as `BOOLEAN` or `TINYINT`.
fn is_ambiguous_map(field: &Field) -> bool {
    use DataType::*;
    let Map(entry, _) = field.data_type() else { return false };
    let Struct(parts) = entry.data_type() else { return false };
    parts.iter().any(|part| matches!(part.data_type(), Int8 | Binary | FixedSizeBinary(_)))
}

fn cannot_transfer(type_name: &str) -> Error {
    Error::Invalid(format!(
        "The statement has run, but DuckDB cannot hand over its {type_name} values. Cast them to \
         VARCHAR."
    ))
}

fn unreadable(error: ArrowError) -> Error {
    Error::Invalid(format!("DuckDB's rows cannot be read: {error}."))
}
