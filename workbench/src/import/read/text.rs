//! A file's bytes as text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use jobdeck_core::Result;

use super::{Input, READ_BYTES};
use crate::import::{FileOptions, invalid, notes::excerpt};

/// How much text the encoding is told from.
const DETECTION_BYTES: usize = 64 << 10;

/// The encoding of a file that does not name one.
pub(super) struct Detected {
    encoding: &'static Encoding,
    pub note: Option<String>,
}

impl Detected {
    /// From the first line of `bytes` that is not ASCII, if there is one.
    fn of(bytes: &[u8], is_last: bool) -> Option<Self> {
        let first = Some(Encoding::ascii_valid_up_to(bytes)).filter(|at| *at < bytes.len())?;
        let word = bytes[..first].iter().rev().take(20).take_while(|it| it.is_ascii_alphabetic());
        let end = bytes.len().min(first + DETECTION_BYTES);
        let sample = &bytes[first - word.count()..end];
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, is_last && end == bytes.len());
        let encoding = detector.guess(None, Utf8Detection::Allow);
        let note = (encoding != UTF_8).then(|| {
            let text = encoding.decode_without_bom_handling(sample).0;
            let example = excerpt(text.lines().next().unwrap_or_default());
            let name = encoding.name();
            format!(
                "The text is not UTF-8, and {name} is a guess. If “{example}” looks wrong, choose \
                 another encoding."
            )
        });
        Some(Self { encoding, note })
    }
}

/// The encoding that the file's mark names, or that its text has shown so far.
pub(super) fn own_encoding(input: &Input) -> &'static Encoding {
    let marked = Encoding::for_bom(&input.head).map(|(encoding, _)| encoding);
    marked.or(input.detected.get().map(|detected| detected.encoding)).unwrap_or(UTF_8)
}

/// A file's text, a piece at a time.
pub(super) struct Text<'a> {
    input: &'a Input,
    decoder: Decoder,
    /// All has been ASCII so far, which reads alike in every encoding that can be detected.
    is_undecided: bool,
    at: u64,
    has_ended: bool,
}

impl<'a> Text<'a> {
    pub(super) fn new(input: &'a Input, options: &FileOptions) -> Result<Self> {
        let encoding = match &options.encoding {
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| invalid(format!("There is no encoding called “{label}”.")))?,
            None => own_encoding(input),
        };
        let is_undecided = options.encoding.is_none()
            && Encoding::for_bom(&input.head).is_none()
            && input.detected.get().is_none();
        let decoder = encoding.new_decoder_with_bom_removal();
        Ok(Self { input, decoder, is_undecided, at: 0, has_ended: false })
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub(super) fn done(&self) -> f32 {
        self.input.done(self.at)
    }

    /// Appends at least one piece to `text`, whose start is on `line`. A long text gets more,
    /// since its reader starts over with it.
    pub(super) async fn more(&mut self, text: &mut String, line: u64) -> Result<()> {
        let wanted = (text.len() as u64).clamp(READ_BYTES, 32 * READ_BYTES);
        let bytes = self.input.bytes.read(self.at..self.at + wanted).await?;
        let is_first = self.at == 0;
        self.at += bytes.len() as u64;
        self.has_ended = (bytes.len() as u64) < wanted;
        if self.is_undecided
            && let Some(detected) = Detected::of(&bytes, self.has_ended)
        {
            self.decoder = detected.encoding.new_decoder_without_bom_handling();
            self.is_undecided = false;
            self.input.detected.get_or_init(|| detected);
        }
        text.reserve(3 * bytes.len() + 16);
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(&bytes, text, self.has_ended);
        let nul = is_first.then(|| memchr::memchr(0, text.as_bytes())).flatten();
        if result == DecoderResult::InputEmpty && nul.is_none() {
            return Ok(());
        }
        let line = line + line_breaks(&text.as_bytes()[..nul.unwrap_or(text.len())]);
        let name = self.input.name();
        Err(invalid(match nul {
            Some(_) => format!(
                "Line {line} of {name} has a NUL byte. If the file is text, it is most likely \
                 UTF-16: choose that encoding."
            ),
            None => format!(
                "Line {line} of {name} is not {} text. Choose another encoding.",
                self.decoder.encoding().name()
            ),
        }))
    }
}

pub(super) fn line_breaks(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}
