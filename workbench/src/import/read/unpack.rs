//! A packed file, read as the file that it holds. Only the bytes that are asked for are in memory.

use std::{cell::Cell, error::Error, ops::Range, rc::Rc};

use async_trait::async_trait;
use flate2::{Crc, Decompress, FlushDecompress, Status};
use jobdeck_core::{Result, port::UserFile};
use ruzstd::decoding::{
    BlockDecodingStrategy, FrameDecoder,
    errors::{FrameDecoderError, ReadFrameHeaderError},
};

use super::READ_BYTES;
use crate::import::{invalid, model::MAX_FILE_MIB};

/// What one step unpacks, and the least input that it gets: more than a block of zstd.
const STEP_BYTES: usize = 256 << 10;
const CUT_SHORT: &str = "it is cut short";
const BAD_CHECKSUM: &str = "its checksum is wrong";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Codec {
    Gzip,
    Zstd,
    Deflate { crc: u32 },
    Stored { crc: u32 },
}

impl Codec {
    /// What a file that starts with `head` is packed with, and the name of that.
    pub(super) fn of(head: &[u8]) -> Option<(Self, &'static str)> {
        match head {
            [0x1f, 0x8b, ..] => Some((Self::Gzip, "gzip")),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some((Self::Zstd, "zstd"))
            }
            _ => None,
        }
    }
}

/// It is quick to read from start to end. A read that goes back unpacks from the start again.
pub(super) struct Unpacked {
    name: String,
    packed: Rc<dyn UserFile>,
    range: Range<u64>,
    codec: Codec,
    stream: Cell<Option<Stream>>,
    /// The share of the packed bytes that the last read has reached.
    pub done: Cell<f32>,
}

#[derive(Default)]
struct Stream {
    /// Absent between two frames.
    decoder: Option<Decoder>,
    /// Packed bytes, from `input_start` on. Those before `at` are used up.
    input: Vec<u8>,
    input_start: u64,
    at: u64,
    is_input_whole: bool,
    /// Unpacked bytes, from `output_start` on.
    output: Vec<u8>,
    output_start: u64,
    has_ended: bool,
}

enum Decoder {
    Gzip(Decompress),
    Zstd(Box<FrameDecoder>),
    /// A member of a ZIP archive, its checksum so far, and the one that it should have.
    Member(Option<Decompress>, Crc, u32),
}

type Step<T> = std::result::Result<T, Box<dyn Error>>;

impl Unpacked {
    /// The file that the bytes `range` of `packed` hold. Messages call it `name`.
    pub(super) fn new(
        name: &str,
        packed: Rc<dyn UserFile>,
        range: Range<u64>,
        codec: Codec,
    ) -> Self {
        Self {
            name: name.into(),
            packed,
            range,
            codec,
            stream: Cell::new(None),
            done: Cell::new(0.0),
        }
    }

    /// Whether it would pass the limit if it all unpacked as its first piece just has.
    pub(super) fn starts_too_large(&self) -> bool {
        READ_BYTES as f32 / self.done.get() > (MAX_FILE_MIB << 20) as f32
    }

    /// Unpacks all of it, which checks it, and gives its size.
    pub(super) async fn measure(&self) -> Result<u64> {
        Ok(self.reach(u64::MAX..u64::MAX).await?.output_end())
    }

    /// A stream whose output is `range` and perhaps a little more, or as much of that as exists.
    async fn reach(&self, range: Range<u64>) -> Result<Stream> {
        let start = self.range.start;
        let mut stream = match self.stream.take() {
            Some(stream) if stream.output_start <= range.start => stream,
            _ => Stream { input_start: start, at: start, ..Stream::default() },
        };
        loop {
            let unwanted = range.start.min(stream.output_end()) - stream.output_start;
            stream.output.drain(..unwanted as usize);
            stream.output_start += unwanted;
            if stream.has_ended || stream.output_end() >= range.end {
                return Ok(stream);
            }
            self.refill(&mut stream).await?;
            let name = &self.name;
            let damaged = |cause| invalid(format!("{name} cannot be unpacked: {cause}."));
            stream.step(self.codec).map_err(damaged)?;
            check_unpacked_size(name, stream.output_end())?;
        }
    }

    async fn refill(&self, stream: &mut Stream) -> Result<()> {
        if stream.is_input_whole || stream.unused_input().len() >= STEP_BYTES {
            return Ok(());
        }
        stream.input = stream.unused_input().to_vec();
        stream.input_start = stream.at;
        let next = self.range.end.min(stream.at + stream.input.len() as u64);
        let end = self.range.end.min(next + READ_BYTES);
        let more = self.packed.read(next..end).await?;
        stream.is_input_whole = (more.len() as u64) < READ_BYTES;
        stream.input.extend(more);
        Ok(())
    }
}

pub(super) fn check_unpacked_size(name: &str, size: u64) -> Result<()> {
    if size <= MAX_FILE_MIB << 20 {
        return Ok(());
    }
    Err(invalid(format!(
        "{name} is too large: unpacked, it is over the limit for a file of {MAX_FILE_MIB} MiB."
    )))
}

#[async_trait(?Send)]
impl UserFile for Unpacked {
    async fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let stream = self.reach(range.clone()).await?;
        let count = range.end.saturating_sub(range.start).min(stream.output.len() as u64);
        let bytes = stream.output[..count as usize].to_vec();
        let Range { start, end } = self.range;
        self.done.set((stream.at - start) as f32 / (end - start).max(1) as f32);
        self.stream.set(Some(stream));
        Ok(bytes)
    }
}

impl Stream {
    fn output_end(&self) -> u64 {
        self.output_start + self.output.len() as u64
    }

    fn unused_input(&self) -> &[u8] {
        &self.input[(self.at - self.input_start).min(self.input.len() as u64) as usize..]
    }

    fn step(&mut self, codec: Codec) -> Step<()> {
        let Some(mut decoder) = self.decoder.take() else { return self.begin_frame(codec) };
        let mut input = &self.input[(self.at - self.input_start) as usize..];
        let before = (input.len(), self.output.len());
        let is_frame_over = decoder.step(&mut input, self.is_input_whole, &mut self.output)?;
        self.at += (before.0 - input.len()) as u64;
        if is_frame_over {
            self.has_ended = matches!(decoder, Decoder::Member(..));
        } else if before == (input.len(), self.output.len()) {
            return Err(CUT_SHORT.into());
        } else {
            self.decoder = Some(decoder);
        }
        Ok(())
    }

    /// Files of gzip and zstd can be joined, and then hold what each did.
    fn begin_frame(&mut self, codec: Codec) -> Step<()> {
        let mut input = self.unused_input();
        let available = input.len();
        let mut skipped = 0;
        let decoder = match codec {
            Codec::Stored { crc } => Some(Decoder::Member(None, Crc::new(), crc)),
            Codec::Deflate { crc } => {
                Some(Decoder::Member(Some(Decompress::new(false)), Crc::new(), crc))
            }
            _ if input.is_empty() => {
                self.has_ended = true;
                return Ok(());
            }
            // Tools that write in blocks pad the last.
            Codec::Gzip if input[0] == 0 => {
                skipped = input.iter().take_while(|byte| **byte == 0).count() as u64;
                None
            }
            Codec::Gzip => Some(Decoder::Gzip(Decompress::new_gzip(15))),
            Codec::Zstd => {
                let mut frame = FrameDecoder::new();
                match frame.reset(&mut input) {
                    Ok(()) => Some(Decoder::Zstd(Box::new(frame))),
                    Err(FrameDecoderError::ReadFrameHeaderError(
                        ReadFrameHeaderError::SkipFrame { length, .. },
                    )) => {
                        skipped = length.into();
                        None
                    }
                    Err(error) => return Err(error.into()),
                }
            }
        };
        self.at += (available - input.len()) as u64 + skipped;
        self.decoder = decoder;
        Ok(())
    }
}

impl Decoder {
    /// Unpacks some of `input`, and tells whether the frame has ended.
    fn step(&mut self, input: &mut &[u8], is_last: bool, output: &mut Vec<u8>) -> Step<bool> {
        match self {
            Self::Gzip(inflater) => inflate(inflater, input, output),
            Self::Zstd(frame) => {
                let decoded =
                    frame.decode_blocks(&mut *input, BlockDecodingStrategy::UptoBlocks(1));
                if decoded.is_err() && input.is_empty() {
                    return Err(CUT_SHORT.into());
                }
                decoded?;
                frame.collect_to_writer(output)?;
                let stated = frame.get_checksum_from_data();
                if stated.is_some() && stated != frame.get_calculated_checksum() {
                    return Err(BAD_CHECKSUM.into());
                }
                Ok(frame.is_finished())
            }
            Self::Member(inflater, crc, stated) => {
                let start = output.len();
                let is_over = match inflater {
                    Some(inflater) => inflate(inflater, input, output)?,
                    None => {
                        output.extend_from_slice(std::mem::take(input));
                        is_last
                    }
                };
                crc.update(&output[start..]);
                if is_over && crc.sum() != *stated {
                    return Err(BAD_CHECKSUM.into());
                }
                Ok(is_over)
            }
        }
    }
}

fn inflate(inflater: &mut Decompress, input: &mut &[u8], output: &mut Vec<u8>) -> Step<bool> {
    let start = output.len();
    let taken = inflater.total_in();
    let given = inflater.total_out();
    output.resize(start + STEP_BYTES, 0);
    let status = inflater.decompress(input, &mut output[start..], FlushDecompress::None)?;
    output.truncate(start + (inflater.total_out() - given) as usize);
    *input = &input[(inflater.total_in() - taken) as usize..];
    Ok(status == Status::StreamEnd)
}
