//! Several values in one line of text, as users type and paste them: `1, 2, 'Smith, John'`.

use crate::error::{Error, Result};

const SEPARATORS: [char; 3] = [',', '\n', '\r'];
const QUOTES: [char; 2] = ['\'', '"'];

/// The items of `text`. Commas and line breaks separate them, and the spaces around them do not
/// count. An item that starts with a quote is taken as it is up to its closing quote, in which two
/// quotes stand for one. The whole may stand in brackets.
pub fn split(text: &str) -> Result<Vec<String>> {
    let mut items = Vec::new();
    let mut rest = without_brackets(text.trim());
    loop {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        if rest.is_empty() {
            return Ok(items);
        }
        let quoted =
            rest.starts_with(QUOTES).then(|| take_quoted(rest).ok_or_else(|| bad_quote(rest)));
        let quoted = quoted.transpose()?;
        let start = quoted.as_ref().map_or(rest, |(_, after)| after);
        let (bare, after) = start.split_at(start.find(SEPARATORS).unwrap_or(start.len()));
        items.push(match quoted {
            Some(_) if !bare.trim().is_empty() => return Err(bad_quote(rest)),
            Some((item, _)) => item,
            None => bare.trim().into(),
        });
        rest = after;
    }
}

/// The text that [`split`] reads as `items`.
pub fn join(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let write = |item: &str| match item.contains(SEPARATORS) || item.starts_with(['[', '(']) {
        true => quote(item),
        false => quote_if_needed(item),
    };
    items.into_iter().map(|item| write(item.as_ref())).collect::<Vec<_>>().join(", ")
}

/// What was copied from a spreadsheet, as a list with an item for each cell that is not blank.
/// `None` if it is on one line or has a comma after each, and so is a list already.
pub fn from_cells(copied: &str) -> Option<String> {
    let cells = cells(copied);
    let (_, others) = cells.split_last()?;
    let is_list = match others {
        [] => !copied.contains('\n'),
        _ => others.iter().all(|cell| cell.trim_end().ends_with(',')),
    };
    (!is_list).then(|| join(cells))
}

/// Spreadsheets put quotes around a cell that has a quote, a tab or a line break.
fn cells(copied: &str) -> Vec<String> {
    const ENDS: [char; 3] = ['\n', '\r', '\t'];

    let mut cells = Vec::new();
    let mut rest = copied.trim_start_matches(ENDS);
    while !rest.is_empty() {
        let quoted = take_quoted(rest).filter(|(cell, after)| {
            let needs_quotes = cell.contains('"') || cell.contains(ENDS);
            rest.starts_with('"') && needs_quotes && (after.is_empty() || after.starts_with(ENDS))
        });
        let (bare, after) = rest.split_at(rest.find(ENDS).unwrap_or(rest.len()));
        let (cell, after) = quoted.unwrap_or((bare.into(), after));
        cells.extend(Some(cell).filter(|cell| !cell.trim().is_empty()));
        rest = after.trim_start_matches(ENDS);
    }
    cells
}

fn without_brackets(text: &str) -> &str {
    let inside = |(open, close)| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        // In `(a), (b)` the first one closes early.
        (inside.trim_start().starts_with(QUOTES) || !inside.contains(close)).then_some(inside)
    };
    [('(', ')'), ('[', ']')].into_iter().find_map(inside).unwrap_or(text)
}

/// The items of `text`, each of which is `key=value`.
pub(crate) fn split_pairs(text: &str) -> Result<Vec<(String, String)>> {
    let pair = |item: String| match item.split_once('=') {
        Some((key, value)) if !key.trim().is_empty() => {
            Ok((key.trim().into(), value.trim().into()))
        }
        _ => Err(Error::Invalid(format!("“{item}” is not written as key=value."))),
    };
    split(text)?.into_iter().map(pair).collect()
}

/// A single value, in quotes if it would not read back without, or could be taken for NULL.
pub(crate) fn quote_if_needed(value: &str) -> String {
    let is_plain = !value.is_empty()
        && value.trim() == value
        && !value.starts_with(QUOTES)
        && !value.eq_ignore_ascii_case("null");
    if is_plain { value.into() } else { quote(value) }
}

fn quote(value: &str) -> String {
    format!("'{}'", value.replace('\'', "''"))
}

/// A single value, without the quotes that it may stand in.
pub(crate) fn unquote(text: &str) -> Result<String> {
    match take_quoted(text) {
        _ if !text.starts_with(QUOTES) => Ok(text.into()),
        Some((value, "")) => Ok(value),
        _ => Err(bad_quote(text)),
    }
}

/// The value in the quotes that `text` starts with, and what follows them.
fn take_quoted(text: &str) -> Option<(String, &str)> {
    let quote = text.chars().next().filter(|first| QUOTES.contains(first))?;
    let mut value = String::new();
    let mut rest = &text[1..];
    loop {
        let (part, after) = rest.split_once(quote)?;
        value.push_str(part);
        let Some(after) = after.strip_prefix(quote) else { return Some((value, after)) };
        value.push(quote);
        rest = after;
    }
}

fn bad_quote(text: &str) -> Error {
    let start: String = text.chars().take(20).collect();
    Error::Invalid(format!("The quote at “{start}” does not close at the end of its value."))
}
