//! Arrow IPC, as a stream or as a file, which is a stream between a mark and an index.

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::{StreamDecoder, read_footer_length};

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
    let (mut decoder, mut has_started) = (StreamDecoder::new(), false);
    while at < end {
        let mut bytes = Buffer::from(input.range(at..end.min(at + 4 * PIECE)).await?);
        at += 4 * PIECE;
        while !bytes.is_empty() {
            let rows = decoder.decode(&mut bytes).map_err(|error| input.damaged(error))?;
            if let Some(schema) = decoder.schema().filter(|_| !has_started) {
                sink.start(&input.known_types(&RecordBatch::new_empty(schema))?.0).await?;
                has_started = true;
            }
            let done = Some((at as f32 / end as f32).min(1.0));
            if let Some(rows) = rows
                && sink.write(input.known_types(&rows)?.1, done).await?.is_break()
            {
                return Ok(());
            }
        }
    }
    decoder.finish().map_err(|error| input.damaged(error))?;
    if has_started { Ok(()) } else { Err(input.damaged("it has no schema")) }
}
