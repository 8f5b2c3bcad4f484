//! Formatting that cannot change a query's meaning.
//!
//! A formatter only proposes. The new text is made of the old tokens, with the whitespace that it
//! put between them wherever whitespace means nothing, and its case for words that are keywords.

mod case;
mod selection;
mod spacing;
mod table_names;

use std::ops::Range;

pub use self::selection::selection_after_format;
use self::table_names::bare_table_names;
use super::{
    Dialect,
    lexer::{Token, TokenKind, tokens},
    statements,
};
use crate::Result;

/// A text after formatting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formatted {
    /// All of the text.
    pub text: String,
    /// How many statements stayed as written, because the formatter failed or changed their tokens.
    pub skipped: u64,
}

/// Formats the statements that touch the bytes `part`, one at a time, so that the others are
/// formatted even if one cannot be parsed. `propose` is the formatter, and gives `None` where it
/// fails.
pub async fn format(
    sql: &str,
    part: Range<usize>,
    dialect: Dialect,
    mut propose: impl AsyncFnMut(&str) -> Result<Option<String>>,
) -> Result<Formatted> {
    let mut touched = statements(sql, dialect);
    touched.retain(|it| it.code.start < part.end && part.start < it.code.end);
    let mut text = String::new();
    let mut copied = 0;
    let mut skipped = 0;
    for (index, statement) in touched.iter().enumerate() {
        let gap = &sql[copied..statement.text.start];
        if index > 0 && gap.trim() == ";" {
            // A line break before the semicolon may end a comment.
            text.extend([gap.trim_end().trim_start_matches(' '), "\n\n"]);
        } else {
            text.push_str(gap);
        }
        let original = &sql[statement.text.clone()];
        let proposal = propose(&masked(original, dialect)).await?;
        let formatted = proposal.and_then(|proposal| apply_format(original, &proposal, dialect));
        skipped += u64::from(formatted.is_none());
        text.push_str(formatted.as_deref().unwrap_or(original));
        copied = statement.text.end;
    }
    text.push_str(&sql[copied..]);
    if !has_same_tokens(sql, &text, dialect) {
        return Ok(Formatted { text: sql.into(), skipped: touched.len() as u64 });
    }
    Ok(Formatted { text, skipped })
}

/// The code of `sql` without its comments and its layout, and with its keywords in lower case.
pub fn normalized(sql: &str, dialect: Dialect) -> String {
    let tokens = non_space_tokens(sql, dialect);
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_code()) {
        let start = text.len();
        text.extend([token.text, " "]);
        if case::is_keyword(&tokens, index, dialect) {
            text[start..].make_ascii_lowercase();
        }
    }
    text
}

/// What the formatter is shown of `sql`: the same bytes, but with plain placeholders for the names,
/// strings and comments that it might misread.
fn masked(sql: &str, dialect: Dialect) -> String {
    let tokens = non_space_tokens(sql, dialect);
    let mut masked = sql.to_owned();
    for (index, token) in tokens.iter().enumerate() {
        let filler = || "x".repeat(token.text.len().saturating_sub(2));
        let placeholder = match token.kind {
            _ if token.text.len() < 2 => continue,
            TokenKind::Quoted if token.text.starts_with('`') => format!("`{}`", filler()),
            TokenKind::Quoted if token.text.starts_with('"') => format!("\"{}\"", filler()),
            TokenKind::Quoted => format!("'{}'", filler()),
            TokenKind::Comment if is_line_comment(token) => format!("--{}", filler()),
            TokenKind::Word if case::is_keyword_as_name(&tokens, index, dialect) => {
                "x".repeat(token.text.len())
            }
            _ => continue,
        };
        masked.replace_range(token.bytes(), &placeholder);
    }
    for name in bare_table_names(&tokens, dialect) {
        masked.replace_range(name.clone(), &"x".repeat(name.len()));
    }
    masked
}

/// `original`, laid out like the formatter's `proposal`. `None` if the proposal has anything added,
/// left out or moved.
fn apply_format(original: &str, proposal: &str, dialect: Dialect) -> Option<String> {
    let tokens = non_space_tokens(original, dialect);
    let masked = masked(original, dialect);
    let names = bare_table_names(&tokens, dialect);
    let mut text = String::new();
    let mut rest = proposal;
    for (index, token) in tokens.iter().enumerate() {
        let proposed_gap = take_space(&mut rest);
        let proposed = take_token(&mut rest, &masked[token.bytes()])?;
        let name = names.get(names.partition_point(|name| name.end <= token.start));
        if index > 0 {
            let gap = &original[tokens[index - 1].end()..token.start];
            if name.is_none_or(|name| name.start >= token.start) {
                text.push_str(spacing::gap_before(&tokens, index, gap, proposed_gap));
            }
        }
        let is_in_name = name.is_some_and(|name| name.contains(&token.start));
        let is_keyword = !is_in_name && case::is_keyword(&tokens, index, dialect);
        let takes_case = is_keyword && proposed.eq_ignore_ascii_case(token.text);
        text.push_str(if takes_case { proposed } else { token.text });
    }
    (rest.trim().is_empty() && has_same_tokens(original, &text, dialect)).then_some(text)
}

fn take_space<'a>(rest: &mut &'a str) -> &'a str {
    let (space, after) = rest.split_at(rest.len() - rest.trim_start().len());
    *rest = after;
    space
}

/// Takes `token` off the start of `rest`, in any case and with any whitespace inside it.
fn take_token<'a>(rest: &mut &'a str, token: &str) -> Option<&'a str> {
    let start = *rest;
    for wanted in token.chars().filter(|c| !c.is_whitespace()) {
        *rest = rest.trim_start().strip_prefix(|c: char| c.eq_ignore_ascii_case(&wanted))?;
    }
    Some(&start[..start.len() - rest.len()])
}

fn has_same_tokens(old: &str, new: &str, dialect: Dialect) -> bool {
    let old = non_space_tokens(old, dialect);
    let new = non_space_tokens(new, dialect);
    let is_same = |(old, new): (&Token, &Token)| match old.kind {
        TokenKind::Word => old.is_any(&[new.text]),
        _ => old.text == new.text,
    };
    old.len() == new.len() && old.iter().zip(&new).all(is_same)
}

/// The code and the comments.
fn non_space_tokens(sql: &str, dialect: Dialect) -> Vec<Token<'_>> {
    tokens(sql, dialect).filter(|token| token.kind != TokenKind::Space).collect()
}

fn is_line_comment(token: &Token) -> bool {
    token.kind == TokenKind::Comment && !token.text.starts_with("/*")
}
