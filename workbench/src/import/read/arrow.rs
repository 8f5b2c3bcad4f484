//! Arrow IPC, as a stream of messages, or as a file whose footer says where they are.

use std::{collections::HashMap, sync::Arc};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::Buffer;
use arrow_ipc::{
    CompressionType,
    convert::{try_fb_to_schema, try_schema_from_ipc_buffer},
    reader::{read_dictionary, read_footer_length, read_record_batch},
    root_as_footer, root_as_message,
};
use arrow_schema::{DataType, Schema, SchemaRef, TimeUnit};
use jobdeck_core::{Result, data::RowSink};

use super::{
    Input, READ_BYTES,
    codec::{read_all, zstd},
};

type Decoded<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub(super) async fn read(input: &Input, sink: &mut dyn RowSink) -> Result<()> {
    let end = input.file.size;
    let mut messages = Messages { input, at: 0, end, ahead: Buffer::default() };
    let (schema, offsets) = if input.head.starts_with(b"ARROW1") {
        let (schema, offsets) = footer(input).await?;
        (schema, Some(offsets))
    } else {
        let schema = try_schema_from_ipc_buffer(&messages.next().await?);
        (schema.map_err(|error| input.damaged(error))?, None)
    };
    if let Some(field) = schema.fields.iter().find(|field| !is_buildable(field.data_type())) {
        let name = field.name();
        let data_type = field.data_type();
        return Err(input.damaged(format!("the column {name} has the unusable type {data_type}")));
    }
    let mut decoder = Decoder { schema: Arc::new(schema), dictionaries: HashMap::new() };
    if input.start(&RecordBatch::new_empty(decoder.schema.clone()), sink).await?.is_break() {
        return Ok(());
    }

    let mut offsets = offsets.map(Vec::into_iter);
    loop {
        match offsets.as_mut().map(Iterator::next) {
            Some(Some(offset)) => messages.seek(offset)?,
            Some(None) => return Ok(()),
            None => {}
        }
        let message = messages.next().await?;
        // A stream ends with a message of no length, or just so.
        if offsets.is_none() && message.len() as u64 <= prefix_size(&message) {
            return Ok(());
        }
        let rows = decoder.decode(&message).map_err(|error| input.damaged(error))?;
        let done = Some(messages.at as f32 / end as f32);
        if let Some(rows) = rows
            && sink.write(input.known_types(&rows)?.1, done).await?.is_break()
        {
            return Ok(());
        }
    }
}

/// A file's schema, and where its dictionaries and then its batches start. Its first message would
/// have the schema too, but Polars writes that without its length.
async fn footer(input: &Input) -> Result<(Schema, Vec<u64>)> {
    let end = input.file.size.saturating_sub(10);
    let tail = input.range(end..input.file.size).await?.try_into().unwrap_or_default();
    let length = read_footer_length(tail).map_err(|error| input.damaged(error))?;
    let bytes = input.range(end.wrapping_sub(length as u64)..end).await?;
    let footer = root_as_footer(&bytes).map_err(|error| input.damaged(error))?;
    let schema = footer.schema().ok_or_else(|| input.damaged("it has no schema"))?;
    let blocks = footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten();
    let offsets = blocks.map(|block| block.offset() as u64).collect();
    Ok((try_fb_to_schema(schema).map_err(|error| input.damaged(error))?, offsets))
}

struct Decoder {
    schema: SchemaRef,
    dictionaries: HashMap<i64, ArrayRef>,
}

impl Decoder {
    /// The rows of a message, unless it holds a dictionary.
    fn decode(&mut self, message: &Buffer) -> Decoded<Option<RecordBatch>> {
        let header = message.get(prefix_size(message) as usize..).unwrap_or_default();
        let header_length = header.len().checked_sub(parse(header)?.bodyLength() as usize);
        let header_length = header_length.ok_or("it is cut short")?;
        let body = message.slice(message.len() - header.len() + header_length);
        let (header, body) = without_zstd(&header[..header_length], body)?;
        let header = parse(&header)?;
        let batch = batch_in(&header).ok_or("a message holds no rows")?;
        // The library copies a buffer that is not aligned, except that of a union, at which it panics.
        let is_aligned = |buffer: &arrow_ipc::Buffer| {
            body.as_ptr().addr().wrapping_add(buffer.offset() as usize).is_multiple_of(4)
        };
        if self.schema.fields.iter().any(|field| has_union(field.data_type()))
            && !batch.buffers().into_iter().flatten().all(is_aligned)
        {
            return Err("its buffers are not aligned".into());
        }
        let version = header.version();
        if let Some(dictionary) = header.header_as_dictionary_batch() {
            read_dictionary(&body, dictionary, &self.schema, &mut self.dictionaries, &version)?;
            return Ok(None);
        }
        let schema = self.schema.clone();
        Ok(Some(read_record_batch(&body, batch, schema, &self.dictionaries, None, &version)?))
    }
}

fn parse(header: &[u8]) -> Decoded<arrow_ipc::Message<'_>> {
    root_as_message(header).map_err(|error| error.to_string().into())
}

fn batch_in<'a>(header: &arrow_ipc::Message<'a>) -> Option<arrow_ipc::RecordBatch<'a>> {
    let dictionary = header.header_as_dictionary_batch().and_then(|batch| batch.data());
    header.header_as_record_batch().or(dictionary)
}

/// A message's header and body, with any buffers of zstd decompressed. The library's zstd is C,
/// which needs a clang that can build for wasm.
fn without_zstd(header: &[u8], body: Buffer) -> Decoded<(Vec<u8>, Buffer)> {
    /// In a compressed batch each buffer starts with its size, or with this if it is plain.
    const PLAIN: [u8; 8] = (-1_i64).to_le_bytes();
    let batch = batch_in(&parse(header)?);
    let is_zstd = |batch: &arrow_ipc::RecordBatch| {
        batch.compression().is_some_and(|it| it.codec() == CompressionType::ZSTD)
    };
    let Some(buffers) = batch.filter(is_zstd).and_then(|batch| batch.buffers()) else {
        return Ok((header.into(), body));
    };
    let mut plain = Vec::new();
    let mut places = Vec::new();
    for buffer in buffers {
        let stored = body.get(buffer.offset() as usize..);
        let stored = stored.and_then(|rest| rest.get(..buffer.length() as usize));
        plain.resize(plain.len().next_multiple_of(8), 0);
        let start = plain.len();
        match stored.ok_or("it is cut short")? {
            [] => {}
            stored if stored.starts_with(&PLAIN) => read_all(stored, &mut plain)?,
            stored => {
                plain.extend(PLAIN);
                zstd(stored.get(PLAIN.len()..).ok_or("it is cut short")?, &mut plain)?;
            }
        }
        places.extend(arrow_ipc::Buffer::new(start as i64, (plain.len() - start) as i64).0);
    }
    let at = buffers.bytes().as_ptr().addr() - header.as_ptr().addr();
    let mut header = header.to_vec();
    header[at..at + places.len()].copy_from_slice(&places);
    Ok((header, plain.into()))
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
    fn seek(&mut self, to: u64) -> Result<()> {
        if to >= self.end {
            return Err(self.input.damaged("it is cut short"));
        }
        match to.checked_sub(self.at).filter(|skipped| *skipped <= self.ahead.len() as u64) {
            Some(skipped) => self.ahead.advance(skipped as usize),
            None => self.ahead = Buffer::default(),
        }
        self.at = to;
        Ok(())
    }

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
