//! CSV and its kin.
//!
//! DuckDB's reader drops the rows after a quote that is never closed. The `csv` crates do not tell
//! `""` from an empty cell, and after a stray quote they join rows without an error.

use std::ops::Range;

use jobdeck_core::{Error, Result, data::word::each_byte};
use memchr::{memchr2, memchr3};

use super::{Input, Text};
use crate::import::{
    FileOptions, Flow, Quoting,
    cells::{Cell, CellKind, Chunk},
    invalid,
    notes::Findings,
};

/// No row may be longer. One that is has most likely lost its closing quote.
const MAX_ROW_BYTES: usize = 64 << 20;
/// Far more than a table's columns, since blank cells may follow them. Each takes memory.
const MAX_ROW_CELLS: usize = 1_000_000;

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
    At(Quoted),
    NotOnItsLine,
    NotYet,
}

/// What lies between two quotes.
struct Quoted {
    /// Where the closing one is, counted from the opening one.
    close: usize,
    line_breaks: u64,
    has_escapes: bool,
}

/// A row on its way into a chunk. Its text is copied in one piece, unless a cell is unescaped.
struct OpenRow<'a> {
    text: &'a str,
    chunk: &'a mut Chunk,
    /// How much of `text` the chunk has, or does not need.
    copied: usize,
}

impl OpenRow<'_> {
    #[inline]
    fn push(&mut self, span: Range<usize>, kind: CellKind) {
        self.chunk.push_ahead(span.start - self.copied..span.end - self.copied, kind);
    }

    /// Adds a cell that has `text` in the place of `span`.
    fn push_instead(&mut self, span: Range<usize>, text: &str) {
        self.copy_up_to(span.start);
        self.chunk.push(Cell { text, kind: CellKind::Plain });
        self.copied = span.end;
    }

    #[inline]
    fn copy_up_to(&mut self, end: usize) {
        self.chunk.push_text(&self.text[self.copied..end]);
    }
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
        let bytes = text.as_bytes();
        let mut row = OpenRow { text, chunk, copied: 0 };
        let mut at = 0;
        let mut lines = 1;
        let mut has_open_quote = false;
        for cells in 1.. {
            if cells > MAX_ROW_CELLS {
                return Err(self.too_wide());
            }
            let opening = self.opening_quote(bytes, at);
            match opening.map(|open| (open, closing_quote(&bytes[open..], self.quoting))) {
                Some((_, Close::NotYet)) => break,
                Some((open, Close::At(quoted))) => {
                    let Some(end) = self.quoted_cell(&mut row, open, &quoted)? else { break };
                    lines += quoted.line_breaks;
                    at = end;
                }
                Some((_, Close::NotOnItsLine)) | None => {
                    let Some(end) = self.cell_end(bytes, at) else { break };
                    let span = if self.is_padded { trimmed(text, at..end) } else { at..end };
                    self.has_bare_cells |= end > 0;
                    has_open_quote |= opening.is_some();
                    row.push(span, CellKind::Plain);
                    at = end;
                }
            }
            let Some(end) = line_end(&bytes[at..]) else {
                at += 1;
                continue;
            };
            if at > MAX_ROW_BYTES {
                return Err(self.too_long());
            }
            row.copy_up_to(at);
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

    /// Where the cell that starts `at` opens a quote, if it does.
    #[inline]
    fn opening_quote(&self, text: &[u8], mut at: usize) -> Option<usize> {
        while text.get(at) == Some(&b' ') && self.separator != b' ' {
            at += 1;
        }
        (text.get(at) == Some(&b'"') && self.quoting != Quoting::Literal).then_some(at)
    }

    /// Adds the cell whose quote is at `open` and gives its end, unless that is yet to come.
    fn quoted_cell(
        &mut self,
        row: &mut OpenRow,
        open: usize,
        quoted: &Quoted,
    ) -> Result<Option<usize>> {
        let text = row.text;
        let close = open + quoted.close;
        let Some(end) = self.cell_end(text.as_bytes(), close + 1) else { return Ok(None) };
        let inside = open + 1..close;
        if !text.as_bytes()[close + 1..end].trim_ascii().is_empty() {
            // The quotes are part of the value, as in `"Weird Al" Yankovic`.
            if text[inside].contains(['\r', '\n']) {
                return Err(self.unclosed());
            }
            self.cells_with_loose_quotes += 1;
            row.push(open..end, CellKind::Plain);
        } else if quoted.has_escapes {
            let unescaped = unescape(&text[inside.clone()], self.quoting == Quoting::Backslash);
            row.push_instead(inside, &unescaped);
        } else if inside.is_empty() && self.has_bare_cells {
            row.push(inside, CellKind::Empty);
        } else {
            row.push(inside, CellKind::Plain);
        }
        Ok(Some(end))
    }

    /// The first separator or end of a line from `at` on. Most cells are too short for `memchr` to
    /// pay, so this looks at eight bytes at a time.
    #[inline(always)]
    fn cell_end(&self, text: &[u8], mut at: usize) -> Option<usize> {
        let ends = [self.separator, b'\n', b'\r'];
        while let Some(word) = text[at..].first_chunk() {
            // The top bit of the first byte that is `end` is set, and of no byte before it.
            let find = |end: u8| {
                let others = u64::from_le_bytes(*word) ^ each_byte(end);
                others.wrapping_sub(each_byte(1)) & !others
            };
            let found = (find(ends[0]) | find(ends[1]) | find(ends[2])) & each_byte(0x80);
            if found != 0 {
                return Some(at + found.trailing_zeros() as usize / 8);
            }
            at += 8;
        }
        Some(at + text[at..].iter().position(|byte| ends.contains(byte))?)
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

    fn too_wide(&self) -> Error {
        invalid(format!("The row at line {} has more than 1,000,000 cells.", self.line))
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
    let special = match quoting {
        Quoting::Backslash => b'\\',
        Quoting::WithinLine => b'\r',
        _ => b'"',
    };
    let mut quoted = Quoted { close: 1, line_breaks: 0, has_escapes: false };
    loop {
        let rest = &text[quoted.close..];
        quoted.close += memchr3(b'"', b'\n', special, rest).unwrap_or(rest.len());
        match text[quoted.close..] {
            [b'\r' | b'\n', ..] if quoting == Quoting::WithinLine => return Close::NotOnItsLine,
            [] | [_] => return Close::NotYet,
            [b'\n', ..] => {
                quoted.line_breaks += 1;
                quoted.close += 1;
            }
            [b'\\', escaped, ..] | [b'"', escaped @ b'"', ..] => {
                quoted.line_breaks += u64::from(escaped == b'\n');
                quoted.has_escapes = true;
                quoted.close += 2;
            }
            _ => return Close::At(quoted),
        }
    }
}

/// `span` of `text` without the white space at its ends.
fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.clone()].trim_start();
    let start = span.end - rest.len();
    start..start + rest.trim_end().len()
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
