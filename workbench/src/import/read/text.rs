//! A file's bytes as text.

use encoding_rs::{DecoderResult, Encoding};
use jobdeck_core::Result;

use super::{Input, READ_BYTES};
use crate::import::{FileOptions, invalid};

pub(super) fn encoding(options: &FileOptions) -> Result<&'static Encoding> {
    let label = options.encoding.as_deref().unwrap_or("UTF-8");
    Encoding::for_label(label.as_bytes())
        .ok_or_else(|| invalid(format!("There is no encoding called “{label}”.")))
}

/// A file's text, a piece at a time.
pub(super) struct Text<'a> {
    input: &'a Input,
    decoder: encoding_rs::Decoder,
    at: u64,
}

impl<'a> Text<'a> {
    pub(super) fn new(input: &'a Input, options: &FileOptions) -> Result<Self> {
        Ok(Self { input, decoder: encoding(options)?.new_decoder_with_bom_removal(), at: 0 })
    }

    pub(super) fn has_ended(&self) -> bool {
        self.at >= self.input.file.size
    }

    pub(super) fn done(&self) -> f32 {
        self.at as f32 / self.input.file.size as f32
    }

    /// Appends at least one piece to `text`, whose start is on `line`. A long text gets more,
    /// since its reader starts over with it.
    pub(super) async fn more(&mut self, text: &mut String, line: u64) -> Result<()> {
        let end = self
            .input
            .file
            .size
            .min(self.at + (text.len() as u64).clamp(READ_BYTES, 32 * READ_BYTES));
        let bytes = self.input.range(self.at..end).await?;
        self.at = end;
        let is_last = self.has_ended();
        text.reserve(3 * bytes.len() + 16);
        let start = text.len();
        let (result, _) = self.decoder.decode_to_string_without_replacement(&bytes, text, is_last);
        let nul = memchr::memchr(0, &text.as_bytes()[start..])
            .filter(|_| start as u64 + end <= READ_BYTES);
        if result == DecoderResult::InputEmpty && nul.is_none() {
            return Ok(());
        }
        self.input.saw_invalid_bytes.set(nul.is_none());
        let line = line + line_breaks(&text.as_bytes()[..nul.unwrap_or(text.len())]);
        let name = &self.input.file.name;
        let encoding = self.decoder.encoding().name();
        let cause = if nul.is_some() { " has a NUL byte, so it" } else { "" };
        Err(invalid(format!(
            "Line {line} of {name}{cause} is not {encoding} text. Choose another encoding."
        )))
    }
}

pub(super) fn line_breaks(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
