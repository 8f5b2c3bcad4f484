//! Arrow IPC, as a stream or as a file, which is a stream between a mark and an index.

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::{
    convert::try_schema_from_ipc_buffer,
    reader::{StreamDecoder, read_footer_length},
};
use arrow_schema::{DataType, TimeUnit};

use super::{Input, PIECE};
use crate::{Result, import::Sink};

pub(super) async fn read(input: &Input, sink: &mut dyn Sink) -> Result<()> {
    let (mut at, mut end) = (0, input.file.size);
    if input.head.starts_with(b"ARROW1") {
        let tail = input.range(end.saturating_sub(10)..end).await?.try_into().unwrap_or_default();
        let index = read_footer_length(tail).map_err(|error| input.damaged(error))?;
        // Writers pad the mark to their alignment.
        at = 6 + input.head[6..].iter().take_while(|byte| **byte == 0).count() as u64;
        end = end.saturating_sub(10 + index as u64);
    }
    let piece = |at: u64| input.range(at..end.min(at + 4 * PIECE));
    let schema = try_schema_from_ipc_buffer(&piece(at).await?).map_err(|e| input.damaged(e))?;
    if let Some(field) = schema.fields.iter().find(|field| !is_buildable(field.data_type())) {
        let (name, data_type) = (field.name(), field.data_type());
        return Err(input.damaged(format!("the column {name} has the unusable type {data_type}")));
    }
    sink.start(&input.known_types(&RecordBatch::new_empty(schema.into()))?.0).await?;

    let mut decoder = StreamDecoder::new();
    while at < end {
        let mut bytes = Buffer::from(piece(at).await?);
        at += 4 * PIECE;
        while !bytes.is_empty() {
            let rows = decoder.decode(&mut bytes).map_err(|error| input.damaged(error))?;
            let done = Some((at as f32 / end as f32).min(1.0));
            if let Some(rows) = rows
                && sink.write(input.known_types(&rows)?.1, done).await?.is_break()
            {
                return Ok(());
            }
        }
    }
    decoder.finish().map_err(|error| input.damaged(error))
}

/// The library takes any type from a schema, and panics at an array of one that cannot exist.
fn is_buildable(data_type: &DataType) -> bool {
    use {DataType::*, TimeUnit::*};
    match data_type {
        List(item) | LargeList(item) | FixedSizeList(item, 0..) => is_buildable(item.data_type()),
        Struct(fields) => fields.iter().all(|field| is_buildable(field.data_type())),
        Union(fields, _) => {
            !fields.is_empty() && fields.iter().all(|(_, field)| is_buildable(field.data_type()))
        }
        Map(entry, _) => {
            matches!(entry.data_type(), Struct(pair) if pair.len() == 2)
                && is_buildable(entry.data_type())
        }
        Dictionary(key, values) => key.is_dictionary_key_type() && is_buildable(values),
        Time32(unit) => matches!(unit, Second | Millisecond),
        Time64(unit) => matches!(unit, Microsecond | Nanosecond),
        FixedSizeBinary(size) => *size >= 0,
        FixedSizeList(..) | ListView(_) | LargeListView(_) | RunEndEncoded(..) => false,
        _ => true,
    }
}
