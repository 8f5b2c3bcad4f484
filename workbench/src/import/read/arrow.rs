//! Arrow IPC, as a stream or as a file, which is a stream between a magic number and a footer.

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::{
    convert::try_schema_from_ipc_buffer,
    reader::{StreamDecoder, read_footer_length},
    root_as_message,
};
use arrow_schema::{DataType, TimeUnit};
use jobdeck_core::{Result, data::RowSink};

use super::{Input, READ_BYTES};

pub(super) async fn read(input: &Input, sink: &mut dyn RowSink) -> Result<()> {
    let mut at = 0;
    let mut end = input.file.size;
    if input.head.starts_with(b"ARROW1") {
        let tail = input.range(end.saturating_sub(10)..end).await?.try_into().unwrap_or_default();
        let index = read_footer_length(tail).map_err(|error| input.damaged(error))?;
        // Writers pad the magic number to their alignment.
        at = 6 + input.head[6..].iter().take_while(|byte| **byte == 0).count() as u64;
        end = end.saturating_sub(10 + index as u64);
    }
    let mut messages = Messages { input, at, end, ahead: Buffer::default() };
    let mut message = messages.next().await?;
    let schema = try_schema_from_ipc_buffer(&message).map_err(|e| input.damaged(e))?;
    if let Some(field) = schema.fields.iter().find(|field| !is_buildable(field.data_type())) {
        let name = field.name();
        let data_type = field.data_type();
        return Err(input.damaged(format!("the column {name} has the unusable type {data_type}")));
    }
    let has_union = schema.fields.iter().any(|field| has_union(field.data_type()));
    sink.start(&input.known_types(&RecordBatch::new_empty(schema.into()))?.0).await?;

    let mut decoder = StreamDecoder::new();
    while !message.is_empty() {
        if has_union && !is_aligned(&message) {
            return Err(input.damaged("its buffers are not aligned"));
        }
        let rows = decoder.decode(&mut message).map_err(|error| input.damaged(error))?;
        let done = Some(messages.at as f32 / end as f32);
        if let Some(rows) = rows
            && sink.write(input.known_types(&rows)?.1, done).await?.is_break()
        {
            return Ok(());
        }
        if message.is_empty() {
            message = messages.next().await?;
        }
    }
    decoder.finish().map_err(|error| input.damaged(error))
}

/// Cuts a stream into its messages. Fed piece by piece, the library would gather the rest of the
/// file for one whose length is damaged.
struct Messages<'a> {
    input: &'a Input,
    at: u64,
    end: u64,
    /// What has been read from `at` on.
    ahead: Buffer,
}

impl Messages<'_> {
    /// The next message with its length and its body. Empty at the end.
    async fn next(&mut self) -> Result<Buffer> {
        if self.at >= self.end {
            return Ok(Buffer::default());
        }
        let prefix = prefix_size(self.peek(4).await?);
        let length = self.peek(prefix).await?.last_chunk().copied().unwrap_or_default();
        let mut size = prefix + u64::from(u32::from_le_bytes(length));
        if size > prefix {
            let input = self.input;
            let header = root_as_message(&self.peek(size).await?[prefix as usize..]);
            let body = header.map_err(|error| input.damaged(error))?.bodyLength();
            size = size.saturating_add(body as u64);
        }
        self.peek(size).await?;
        let message = self.ahead.slice_with_length(0, size as usize);
        self.ahead.advance(size as usize);
        self.at += size;
        Ok(message)
    }

    async fn peek(&mut self, count: u64) -> Result<&[u8]> {
        let left = self.end - self.at;
        if count > left {
            return Err(self.input.damaged("it is cut short"));
        }
        if count > self.ahead.len() as u64 {
            let end = self.at + count.max(4 * READ_BYTES).min(left);
            self.ahead = self.input.range(self.at..end).await?.into();
        }
        Ok(&self.ahead[..count as usize])
    }
}

fn has_union(data_type: &DataType) -> bool {
    use DataType::*;
    match data_type {
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => {
            has_union(item.data_type())
        }
        Struct(fields) => fields.iter().any(|field| has_union(field.data_type())),
        Dictionary(_, values) => has_union(values),
        other => matches!(other, Union(..)),
    }
}

/// The library copies a buffer that is not aligned, except that of a union, at which it panics.
fn is_aligned(message: &[u8]) -> bool {
    let prefix = prefix_size(message) as usize;
    let Some(Ok(header)) = message.get(prefix..).map(root_as_message) else { return true };
    let body = (message.as_ptr().addr() + message.len()).wrapping_sub(header.bodyLength() as usize);
    let dictionary = header.header_as_dictionary_batch().and_then(|batch| batch.data());
    let buffers = header.header_as_record_batch().or(dictionary).and_then(|batch| batch.buffers());
    let mut buffers = buffers.into_iter().flatten();
    buffers.all(|buffer| body.wrapping_add(buffer.offset() as usize).is_multiple_of(4))
}

/// A message starts with its length, and since version 0.15 with a marker before that.
fn prefix_size(message: &[u8]) -> u64 {
    if message.starts_with(&[0xff; 4]) { 8 } else { 4 }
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
