//! The word that is being typed, or pointed at.

use std::ops::Range;

use super::{
    Dialect, Path,
    lexer::{Token, TokenKind, code, tokens},
    new_names::may_be_new_name,
    scope::{Scope, Temporaries},
    tree::name_parts,
};

/// The word at a place in the SQL, and what could stand there.
pub struct Cursor {
    /// What a completion replaces.
    pub bytes: Range<usize>,
    /// What of the word lies before the cursor, unquoted.
    pub typed: String,
    /// The whole word, unquoted.
    pub word: String,
    /// The parts that share the word's backticks, and so are replaced with it.
    pub inside_quotes: Path,
    /// The names that can be seen from there.
    pub scope: Scope,
    /// The word may be complete as typed: it is a new name, or it occurs elsewhere in the text.
    pub may_be_new_name: bool,
}

impl Cursor {
    /// `None` inside a string, a comment or a number. `temporary_tables` are those of the session.
    pub fn at(sql: &str, at: usize, temporary_tables: &[String], dialect: Dialect) -> Option<Self> {
        let mut earlier = Vec::new();
        let mut start = 0;
        let mut last = None;
        for token in tokens(sql, dialect).take_while(|token| token.start < at) {
            if token.text == ";" {
                earlier.push(&sql[start..token.start]);
                start = token.end();
            }
            last = Some(token);
        }
        let (bytes, mut typed, mut parts) = match last {
            Some(token) if !matches!(token.kind, TokenKind::Space | TokenKind::Symbol) => {
                let end = at + rest_of_word(token, at);
                let parts =
                    |end| name_parts(Token { text: &sql[token.start..end], ..token }, dialect);
                (token.start..end, parts(at)?, parts(end)?)
            }
            _ => (at..at, Path::new(), Path::new()),
        };
        let typed = typed.pop().unwrap_or_default();
        let word = parts.pop().unwrap_or_default();
        let inside_quotes = parts;

        // With a plain word in its place, an open quote no longer swallows the rest.
        let after = &sql[bytes.end..];
        let end = tokens(after, dialect).find(|t| t.text == ";").map_or(after.len(), |t| t.start);
        let gap = if after.starts_with('.') { " ," } else { " " };
        let statement = format!("{}_{gap}{}", &sql[start..bytes.start], &after[..end]);
        let temporaries = Temporaries::after(temporary_tables, &earlier, dialect);
        let mut scope = Scope::at(&statement, bytes.start - start, &temporaries, dialect);
        scope.qualifier.extend(inside_quotes.iter().cloned());
        let before: Vec<_> = code(&sql[start..bytes.start], dialect).collect();
        let is_same_name = |token: Token| token.start != bytes.start && token.is_any(&[&word]);
        let may_be_new_name =
            may_be_new_name(&before, scope.expected) || code(sql, dialect).any(is_same_name);
        Some(Self { bytes, typed, word, inside_quotes, scope, may_be_new_name })
    }
}

/// How much after the cursor belongs to the word. A quote that seems to close only after other
/// words is more likely the start of the next name.
fn rest_of_word(token: Token, at: usize) -> usize {
    let rest = &token.text[at - token.start..];
    let is_closed =
        rest.ends_with(['"', '`']) && !rest.starts_with([' ', ',', ')']) && !rest.contains('\n');
    if token.kind != TokenKind::Quoted || is_closed { rest.len() } else { 0 }
}
