//! CSV and its kin.
//!
//! DuckDB's reader drops the rows after a quote that is never closed. The `csv` crates do not tell
//! `""` from an empty cell, and after a stray quote they join rows without an error.

use jobdeck_core::{Error, Result};
use memchr::memchr;

use super::{Text, line_breaks};
use crate::import::{
    FileOptions, Flow,
    cells::{Cell, CellKind, Chunk, most_frequent},
    invalid,
    typing::is_number,
};

/// No row may be longer. One that is has most likely lost its closing quote.
const MAX_ROW_BYTES: usize = 64 << 20;

pub(super) async fn read(
    mut source: Text<'_>,
    options: &FileOptions,
    mut chunk: Chunk,
    mut take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    let separator = options.separator.filter(|c| c.is_ascii() && !"\"\r\n".contains(*c));
    let separator = separator.ok_or_else(|| invalid("That character cannot be a separator."))?;
    let mut text = String::new();
    source.more(&mut text, 1).await?;
    let mut splitter = Splitter::new(separator, &text);
    loop {
        if source.has_ended() && !text.ends_with('\n') {
            text.push('\n');
        }
        // The rest of a line's end may be in the next piece.
        let whole = text.trim_end_matches('\r');
        let mut at = 0;
        while let Some(length) = splitter.row(&whole[at..], &mut chunk)? {
            at += length;
            if chunk.is_full() {
                chunk.done = source.done();
                if take(&chunk).await?.is_break() {
                    return Ok(());
                }
                chunk.clear();
            }
        }
        text.drain(..at);
        match (source.has_ended(), text.len()) {
            (true, 0) => break,
            (true, _) => return Err(splitter.unclosed()),
            (false, length) if length > MAX_ROW_BYTES + 2 => return Err(splitter.too_long()),
            _ => source.more(&mut text, splitter.line).await?,
        }
    }
    chunk.done = 1.0;
    take(&chunk).await.map(drop)
}

/// The separator that splits the most rows alike. A tie goes to the one least likely to be data.
pub(super) fn guess_separator(text: &str) -> char {
    let text = format!("{text}\n");
    let rows_split_alike = |separator: &char| {
        let mut splitter = Splitter::new(*separator, "");
        let mut chunk = Chunk::new(0);
        let mut at = 0;
        while let Ok(Some(length)) = splitter.row(&text[at..], &mut chunk) {
            at += length;
        }
        let unsplit = chunk.rows().filter(|row| row.width == 1 && row.extent() == 1).count();
        let widths = chunk.rows().map(|row| row.width).filter(|width| *width > 1);
        let alike = most_frequent(widths).map_or(0, |(_, count)| count);
        // A few lines of title are not split either.
        if alike >= unsplit || (alike > 1 && unsplit <= 10) { alike } else { 0 }
    };
    // In one column of numbers, commas are decimal marks.
    let mut lines = first_lines(&text);
    let has_one_name = lines.next().is_some_and(|first| !first.contains(','));
    let is_one_column = has_one_name && lines.all(is_number);
    let best = [',', '|', ';', '\t'].into_iter().max_by_key(rows_split_alike).unwrap_or(',');
    if is_one_column && best == ',' { '\t' } else { best }
}

fn first_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).filter(|line| !line.is_empty()).take(100)
}

/// Cuts text into rows and cells.
struct Splitter {
    separator: u8,
    /// The line on which the next row starts.
    line: u64,
    /// Whether a space follows every separator, so that spaces around a cell are not part of it.
    is_padded: bool,
    /// Until a cell without quotes has shown, `""` may be the writer's only way to say NULL.
    has_bare_cells: bool,
}

impl Splitter {
    /// `start` is the start of the file.
    fn new(separator: char, start: &str) -> Self {
        let lines = first_lines(start).filter(|line| !line.contains('"'));
        let cells = lines.flat_map(|line| line.split(separator).skip(1));
        let mut cells = cells.filter(|cell| !cell.is_empty()).peekable();
        let is_padded = cells.peek().is_some() && cells.all(|cell| cell.starts_with(' '));
        Self { separator: separator as u8, line: 1, is_padded, has_bare_cells: false }
    }

    /// Adds the row that `text` starts with and gives its length, unless its end is yet to come.
    fn row(&mut self, text: &str, chunk: &mut Chunk) -> Result<Option<usize>> {
        let mut at = 0;
        let mut lines = 1;
        loop {
            let rest = &text[at..];
            let opened = if self.separator == b' ' { rest } else { rest.trim_start_matches(' ') };
            if opened.starts_with('"') {
                let Some(length) = self.quoted_cell(opened, chunk)? else { break };
                lines += line_breaks(&opened.as_bytes()[..length]);
                at += rest.len() - opened.len() + length;
            } else {
                let Some(length) = self.cell_length(rest) else { break };
                let text = if self.is_padded { rest[..length].trim() } else { &rest[..length] };
                self.has_bare_cells |= at + length > 0;
                chunk.push(Cell { text, kind: CellKind::Plain });
                at += length;
            }
            let end = match text.as_bytes()[at..] {
                // Python's `csv` writes this on Windows unless it is told not to.
                [b'\r', b'\r', b'\n', ..] => 3,
                [b'\r', b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => 1,
                _ => {
                    at += 1;
                    continue;
                }
            };
            if at > MAX_ROW_BYTES {
                return Err(self.too_long());
            }
            chunk.end_row(self.line);
            self.line += lines;
            return Ok(Some(at + end));
        }
        chunk.drop_open_row();
        Ok(None)
    }

    /// Like [`row`](Self::row), for a cell that starts with a quote.
    fn quoted_cell(&self, text: &str, chunk: &mut Chunk) -> Result<Option<usize>> {
        let Some(close) = closing_quote(text.as_bytes()) else { return Ok(None) };
        let Some(after) = self.cell_length(&text[close..]) else { return Ok(None) };
        let inside = &text[1..close];
        let whole = &text[..close + after];
        let plain = |text| Cell { text, kind: CellKind::Plain };
        match inside {
            // The quotes are part of the value, as in `"Weird Al" Yankovic`.
            _ if !whole[close + 1..].trim_ascii().is_empty() => {
                if inside.contains(['\r', '\n']) {
                    return Err(self.unclosed());
                }
                chunk.push(plain(whole));
            }
            "" if self.has_bare_cells => chunk.push(Cell { text: "", kind: CellKind::Empty }),
            _ if inside.contains('"') => {
                chunk.push(Cell { text: &inside.replace("\"\"", "\""), kind: CellKind::Plain });
            }
            _ => chunk.push(plain(inside)),
        }
        Ok(Some(whole.len()))
    }

    /// The length up to the next separator or end of a line.
    #[inline]
    fn cell_length(&self, text: &str) -> Option<usize> {
        // Most cells are too short for `memchr` to pay.
        text.bytes().position(|byte| byte == self.separator || byte == b'\n' || byte == b'\r')
    }

    fn unclosed(&self) -> Error {
        invalid(format!("The row at line {} has a quote that is never closed.", self.line))
    }

    fn too_long(&self) -> Error {
        invalid(format!(
            "The row at line {} is longer than the limit of 64 MiB, or has a quote that is never \
             closed.",
            self.line
        ))
    }
}

/// Where the quote that `text` starts with is closed. Two quotes stand for one.
fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr(b'"', &text[at..])?;
        if *text.get(at + 1)? != b'"' {
            return Some(at);
        }
        at += 2;
    }
}
