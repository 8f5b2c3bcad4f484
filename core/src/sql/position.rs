//! The one place that converts between bytes, an editor's offsets, and lines and columns.

use std::ops::Range;

use super::{
    Dialect,
    lexer::{TokenKind, code},
    statement_at, statement_from,
};
use crate::error::{ColumnUnit, Position};

/// Each character with its first byte. `\r\n` is one `\n`, as is a lone `\r`.
fn characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    let is_second_half = |at: usize| text[..at].ends_with('\r');
    text.char_indices()
        .filter(move |&(at, c)| c != '\n' || !is_second_half(at))
        .map(|(at, c)| (at, if c == '\r' { '\n' } else { c }))
}

/// The editor's offset of a byte. An editor counts UTF-16 units, and any line break as one.
pub fn editor_offset(text: &str, byte: usize) -> usize {
    characters(text).take_while(|&(at, _)| at < byte).map(|(_, c)| c.len_utf16()).sum()
}

/// The byte at an editor's offset.
pub fn byte_offset(text: &str, editor_offset: usize) -> usize {
    let mut units = 0;
    let reached = characters(text).find(|(_, c)| {
        units += c.len_utf16();
        units > editor_offset
    });
    reached.map_or(text.len(), |(at, _)| at)
}

impl Position {
    /// The place of a byte of `text`, in code points.
    pub fn of(text: &str, byte: usize) -> Self {
        let start = Self { line: 1, column: 1, unit: ColumnUnit::CodePoint };
        characters(text)
            .take_while(|&(at, _)| at < byte)
            .fold(start, |place, (_, c)| place.after(c))
    }

    /// The place that follows `count` code points of `text`.
    pub(crate) fn of_code_point(text: &str, count: usize) -> Self {
        Self::of(text, text.char_indices().nth(count).map_or(text.len(), |(at, _)| at))
    }

    /// The byte of `text` at this place, or the end of a line that is too short. `None` if there
    /// is no such line.
    pub fn byte_in(self, text: &str) -> Option<usize> {
        let mut here = Self { line: 1, column: 1, ..self };
        for (at, c) in characters(text) {
            let next = here.after(c);
            if here.line == self.line && (c == '\n' || next.column > self.column) {
                return Some(at);
            }
            here = next;
        }
        (here.line == self.line).then_some(text.len())
    }

    fn after(self, c: char) -> Self {
        let width = match (c, self.unit) {
            ('\n', _) => return Self { line: self.line + 1, column: 1, ..self },
            ('\t', ColumnUnit::TabStops) => 8 - (self.column - 1) % 8,
            (_, ColumnUnit::Utf16) => c.len_utf16() as u32,
            _ => 1,
        };
        Self { column: self.column + width, ..self }
    }
}

/// The token that an error at the byte `at` is about, with the rest of a dotted name. Past the
/// end of the code it is the last token.
pub(crate) fn token_at(sql: &str, at: usize, dialect: Dialect) -> Option<Range<usize>> {
    let mut rest = code(sql, dialect).peekable();
    let mut last = None;
    while let Some(before) = rest.next_if(|token| token.end() <= at) {
        last = Some(before);
    }
    let Some(token) = rest.next() else { return last.map(|last| last.bytes()) };
    let mut bytes = token.bytes();
    while token.kind != TokenKind::Symbol
        && let Some(dot) = rest.next_if(|dot| dot.text == "." && dot.start == bytes.end)
        && let Some(part) = rest.next_if(|p| p.kind != TokenKind::Symbol && p.start == dot.end())
    {
        bytes.end = part.end();
    }
    Some(bytes)
}

/// Where the `bytes` of `ran` are in `text`, which held `ran` at about `origin` and may have been
/// edited since. `None` if their statement is no longer there as it was.
pub fn follow(
    ran: &str,
    bytes: Range<usize>,
    text: &str,
    origin: usize,
    dialect: Dialect,
) -> Option<Range<usize>> {
    let below = statement_from(ran, bytes.start, dialect);
    let old = below.or_else(|| statement_at(ran, bytes.start, dialect))?.code;
    let wanted = &ran[old.clone()];
    // A statement that has grown at its end was edited.
    let is_as_before = |at: &usize| {
        let next = |text: &str| code(text, dialect).next().map(|token| token.text == ";");
        next(&text[at + wanted.len()..]) != Some(false)
    };
    let found = text.match_indices(wanted).map(|(at, _)| at).filter(is_as_before);
    let start = found.min_by_key(|at| at.abs_diff(origin + old.start))?;
    let moved = |byte: usize| start + byte.clamp(old.start, old.end) - old.start;
    let from = moved(bytes.start);
    let to = moved(bytes.end);
    // An error at the semicolon shows at the token before it.
    if from < to {
        return Some(from..to);
    }
    token_at(wanted, wanted.len(), dialect).map(|last| start + last.start..start + last.end)
}
