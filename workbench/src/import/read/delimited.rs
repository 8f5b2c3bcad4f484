//! CSV and its kin.
//!
//! DuckDB's reader drops the rows after a quote that is never closed. The `csv` crates do not tell
//! `""` from an empty cell, and after a stray quote they join rows without an error.

use jobdeck_core::{Error, Result};
use memchr::{memchr, memchr2, memchr3};

use super::{Input, Text, line_breaks};
use crate::import::{
    FileOptions, Flow, Quoting,
    cells::{Cell, CellKind, Chunk},
    invalid,
    notes::Findings,
};

/// No row may be longer. One that is has most likely lost its closing quote.
const MAX_ROW_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Default)]
pub(super) struct Dialect {
    pub separator: char,
    pub quoting: Quoting,
    pub has_comments: bool,
}

pub(super) async fn read(
    input: &Input,
    options: &FileOptions,
    mut chunk: Chunk,
    mut take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    let separator = options.separator.filter(|c| c.is_ascii() && !"\"\r\n".contains(*c));
    let dialect = Dialect {
        separator: separator.ok_or_else(|| invalid("That character cannot be a separator."))?,
        quoting: options.quoting.unwrap_or_default(),
        has_comments: options.comments == Some(true),
    };
    let mut source = Text::new(input, options)?;
    let mut text = String::new();
    source.more(&mut text, 1).await?;
    let mut splitter = Splitter::new(dialect, &text);
    loop {
        if source.has_ended() && !text.is_empty() && !text.ends_with('\n') {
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
                    splitter.tell(input);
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
    splitter.tell(input);
    chunk.done = 1.0;
    take(&chunk).await.map(drop)
}

pub(super) fn first_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).filter(|line| !line.is_empty()).take(100)
}

/// Cuts text into rows and cells.
#[derive(Default)]
pub(super) struct Splitter {
    separator: u8,
    quoting: Quoting,
    has_comments: bool,
    /// The line on which the next row starts.
    line: u64,
    /// How many cells the last row had that was not blank.
    width: usize,
    /// Whether a space follows every separator, so that spaces around a cell are not part of it.
    is_padded: bool,
    /// Until a cell without quotes has shown, `""` may be the writer's only way to say NULL.
    has_bare_cells: bool,
    /// How many cells went on after their closing quote.
    pub cells_with_loose_quotes: usize,
    /// The lines of comments, of rows with a quote that their line does not close, and of rows
    /// whose lines would each make a whole row.
    comments: Findings,
    open_quotes: Findings,
    joined: Findings,
    /// Whether such a row's quote also hides separators, as a text of several lines seldom does.
    pub has_swallowed_cells: bool,
}

/// Where a quote is closed.
enum Close {
    At(usize),
    NotOnItsLine,
    NotYet,
}

impl Splitter {
    /// `start` is the start of the file.
    pub(super) fn new(dialect: Dialect, start: &str) -> Self {
        let Dialect { separator, quoting, has_comments } = dialect;
        let is_comment = |line: &str| has_comments && line.starts_with('#');
        let lines = first_lines(start).filter(|line| !line.contains('"') && !is_comment(line));
        let cells = lines.flat_map(|line| line.split(separator).skip(1));
        let mut cells = cells.filter(|cell| !cell.is_empty()).peekable();
        let is_padded = cells.peek().is_some() && cells.all(|cell| cell.starts_with(' '));
        let separator = separator as u8;
        Self { separator, quoting, has_comments, line: 1, is_padded, ..Self::default() }
    }

    /// Adds the row that `text` starts with and gives its length, unless its end is yet to come.
    pub(super) fn row(&mut self, text: &str, chunk: &mut Chunk) -> Result<Option<usize>> {
        if self.has_comments && self.is_comment(text) {
            return Ok(self.comment(text.as_bytes()));
        }
        let mut at = 0;
        let mut lines = 1;
        let mut has_open_quote = false;
        loop {
            let rest = &text[at..];
            let opened = if self.separator == b' ' { rest } else { rest.trim_start_matches(' ') };
            let is_quoted = opened.starts_with('"') && self.quoting != Quoting::Literal;
            match is_quoted.then(|| closing_quote(opened.as_bytes(), self.quoting)) {
                Some(Close::NotYet) => break,
                Some(Close::At(close)) => {
                    let Some(length) = self.quoted_cell(opened, close, chunk)? else { break };
                    lines += line_breaks(&opened.as_bytes()[..length]);
                    at += rest.len() - opened.len() + length;
                }
                Some(Close::NotOnItsLine) | None => {
                    let Some(length) = self.cell_length(rest) else { break };
                    let text = if self.is_padded { rest[..length].trim() } else { &rest[..length] };
                    self.has_bare_cells |= at + length > 0;
                    has_open_quote |= is_quoted;
                    chunk.push(Cell { text, kind: CellKind::Plain });
                    at += length;
                }
            }
            let Some(end) = line_end(&text.as_bytes()[at..]) else {
                at += 1;
                continue;
            };
            if at > MAX_ROW_BYTES {
                return Err(self.too_long());
            }
            let width = chunk.end_row(self.line);
            if at > 0 {
                self.width = width;
            }
            if has_open_quote {
                self.open_quotes.add(|| self.line.to_string());
            }
            if lines > 1 && width > 1 {
                self.note_if_joined(&text[..at], width);
            }
            self.line += lines;
            return Ok(Some(at + end));
        }
        chunk.drop_open_row();
        Ok(None)
    }

    /// Inside the table, `#1001,5` is a row like the one above it.
    fn is_comment(&self, text: &str) -> bool {
        let cells = || {
            text.split(['\r', '\n']).next().unwrap_or_default().split(char::from(self.separator))
        };
        text.starts_with('#')
            && (self.width == 0 || is_prose_comment(text) || cells().count() < self.width)
    }

    /// Like [`row`](Self::row), for a comment.
    fn comment(&mut self, text: &[u8]) -> Option<usize> {
        let length = memchr2(b'\r', b'\n', text)?;
        self.comments.add(|| self.line.to_string());
        self.line += 1;
        Some(length + line_end(&text[length..])?)
    }

    fn note_if_joined(&mut self, row: &str, width: usize) {
        let separator = char::from(self.separator);
        if row.lines().all(|line| line.split(separator).count() == width) {
            self.joined.add(|| self.line.to_string());
            self.has_swallowed_cells |= !row.ends_with('"');
        }
    }

    /// Like [`row`](Self::row), for a cell that starts with a quote, which ends at `close`.
    fn quoted_cell(
        &mut self,
        text: &str,
        close: usize,
        chunk: &mut Chunk,
    ) -> Result<Option<usize>> {
        let Some(after) = self.cell_length(&text[close..]) else { return Ok(None) };
        let inside = &text[1..close];
        let whole = &text[..close + after];
        let plain = |text| Cell { text, kind: CellKind::Plain };
        let has_backslashes = self.quoting == Quoting::Backslash;
        match inside {
            // The quotes are part of the value, as in `"Weird Al" Yankovic`.
            _ if !whole[close + 1..].trim_ascii().is_empty() => {
                if inside.contains(['\r', '\n']) {
                    return Err(self.unclosed());
                }
                self.cells_with_loose_quotes += 1;
                chunk.push(plain(whole));
            }
            "" if self.has_bare_cells => chunk.push(Cell { text: "", kind: CellKind::Empty }),
            _ if inside.contains('"') || (has_backslashes && inside.contains('\\')) => {
                chunk
                    .push(Cell { text: &unescape(inside, has_backslashes), kind: CellKind::Plain });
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

    /// Notes what the table itself would not show.
    fn tell(&self, input: &Input) {
        input.note(self.comments.of_rows("began with # and stayed out"));
        input.note(self.open_quotes.of_rows("had a quote that is not closed, and kept it as text"));
        if self.joined.count > 0 {
            input.note(format!(
                "At line {}, quotes join lines that look like rows. If they are, set Quotes to \
                 “Within a line”.",
                self.joined.join(", ")
            ));
        }
    }

    fn unclosed(&self) -> Error {
        invalid(format!(
            "The row at line {} has a quote that is never closed. If that is part of a value, set \
             Quotes to “Within a line”.",
            self.line
        ))
    }

    fn too_long(&self) -> Error {
        invalid(format!(
            "The row at line {} is longer than the limit of 64 MiB, or has a quote that is never \
             closed.",
            self.line
        ))
    }
}

/// The length of the end of a line, if `text` starts with one.
#[inline]
fn line_end(text: &[u8]) -> Option<usize> {
    match text {
        // Python's `csv` writes this on Windows unless it is told not to.
        [b'\r', b'\r', b'\n', ..] => Some(3),
        [b'\r', b'\n', ..] => Some(2),
        [b'\r' | b'\n', ..] => Some(1),
        _ => None,
    }
}

/// Where the quote that `text` starts with is closed. Two quotes stand for one.
fn closing_quote(text: &[u8], quoting: Quoting) -> Close {
    let mut at = 1;
    loop {
        let rest = &text[at..];
        let next = match quoting {
            Quoting::Backslash => memchr2(b'"', b'\\', rest),
            Quoting::WithinLine => memchr3(b'"', b'\r', b'\n', rest),
            _ => memchr(b'"', rest),
        };
        at += next.unwrap_or(rest.len());
        match text[at..] {
            [b'\r' | b'\n', ..] => return Close::NotOnItsLine,
            [] | [_] => return Close::NotYet,
            [b'\\', _, ..] | [b'"', b'"', ..] => at += 2,
            _ => return Close::At(at),
        }
    }
}

fn unescape(inside: &str, has_backslashes: bool) -> String {
    if !has_backslashes {
        return inside.replace("\"\"", "\"");
    }
    let mut text = String::with_capacity(inside.len());
    let mut chars = inside.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|next| matches!((c, next), ('\\' | '"', '"') | ('\\', '\\')));
        text.push(escaped.unwrap_or(c));
    }
    text
}

/// Whether `text` starts as a comment does, and not as `#id` or `#ff0000`.
pub(in crate::import) fn is_prose_comment(text: &str) -> bool {
    text.starts_with("# ") || text.starts_with("##")
}
