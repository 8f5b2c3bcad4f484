//! CSV and its kin.
//!
//! DuckDB's reader is not used: after a quote that is never closed it drops the remaining rows
//! without a word, and the lines that it reports are not the file's.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::{LONGEST_ROW, Text};
use crate::{
    Result,
    import::{
        FileOptions, Flow,
        cells::{Chunk, commonest},
        invalid,
        typing::is_number,
    },
};

pub(super) async fn read(
    mut text: Text<'_>,
    options: &FileOptions,
    mut take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    let separator = options.separator.filter(|c| c.is_ascii() && !"\"\r\n".contains(*c));
    let separator = separator.ok_or_else(|| invalid("That character cannot be a separator."))?;
    let (mut records, mut chunk, mut piece) =
        (Records::new(separator), Chunk::default(), String::new());
    while !text.has_ended() {
        piece.clear();
        text.more(&mut piece, records.reader.line()).await?;
        if text.has_ended() {
            // This ends the last row, unless that is within quotes.
            piece.push('\n');
        }
        records.feed(piece.as_bytes(), &mut chunk);
        if let Some(line) =
            records.open.filter(|_| text.has_ended() || records.used.0 > LONGEST_ROW)
        {
            let or_long =
                if text.has_ended() { "" } else { ", or is longer than the limit of 64 MiB" };
            return Err(invalid(format!(
                "The row at line {line} has a quote that is never closed{or_long}."
            )));
        }
        if chunk.is_full() || text.has_ended() {
            chunk.done = text.done();
            if take(&chunk).await?.is_break() {
                break;
            }
            chunk.clear();
        }
    }
    Ok(())
}

/// The separator that splits the most rows alike. Of equals it is the one least likely to be data.
pub(super) fn guess_separator(text: &str) -> char {
    let rows_split_alike = |separator: &char| {
        let mut chunk = Chunk::default();
        Records::new(*separator).feed(format!("{text}\n").as_bytes(), &mut chunk);
        let widths = chunk.rows().map(|row| row.width);
        let unsplit = widths.clone().filter(|width| *width == 1).count();
        let alike = commonest(widths.filter(|width| *width > 1)).map_or(0, |(_, count)| count);
        // A few lines of title are not split either.
        if alike >= unsplit || (alike > 1 && unsplit <= 10) { alike } else { 0 }
    };
    // In one column of numbers, commas are decimal marks.
    let mut lines = text.lines().filter(|line| !line.is_empty()).take(100);
    let has_one_name = lines.next().is_some_and(|first| !first.contains(','));
    let is_one_column = has_one_name && lines.all(is_number);
    let best = [',', '|', ';', '\t'].into_iter().max_by_key(rows_split_alike).unwrap_or(',');
    if is_one_column && best == ',' { '\t' } else { best }
}

/// Cuts bytes into rows, wherever the pieces end.
struct Records {
    reader: Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// How much of the two buffers the open row has filled.
    used: (usize, usize),
    /// The first line of the row that has not ended.
    open: Option<u64>,
    last_line: u64,
}

impl Records {
    fn new(separator: char) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator as u8).build();
        Self {
            reader,
            bytes: vec![0; 1024],
            ends: vec![0; 64],
            used: (0, 0),
            open: None,
            last_line: 0,
        }
    }

    fn feed(&mut self, mut input: &[u8], chunk: &mut Chunk) {
        while let [first, rest @ ..] = input {
            if self.open.is_none() && matches!(first, b'\r' | b'\n') {
                self.reader.set_line(self.reader.line() + u64::from(*first == b'\n'));
                input = rest;
                continue;
            }
            // The reader does not count lines that end in a lone carriage return.
            let line = *self.open.get_or_insert(self.reader.line().max(self.last_line + 1));
            let (bytes, ends) = (&mut self.bytes[self.used.0..], &mut self.ends[self.used.1..]);
            let (result, read, bytes, ends) = self.reader.read_record(input, bytes, ends);
            input = &input[read..];
            self.used = (self.used.0 + bytes, self.used.1 + ends);
            match result {
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
                ReadRecordResult::Record => {
                    let text = str::from_utf8(&self.bytes[..self.used.0]);
                    let text = text.expect("UTF-8 stays valid when ASCII bytes are taken out");
                    chunk.push_all(text, &self.ends[..self.used.1]);
                    chunk.end_row(line);
                    (self.used, self.open, self.last_line) = ((0, 0), None, line);
                }
            }
        }
    }
}
