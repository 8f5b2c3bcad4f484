//! A statement as names, brackets and other tokens: all the structure that completion needs.

use std::{iter::Peekable, ops::Range};

use super::{
    Dialect, Path,
    dialect::Escaping,
    lexer::{Token, TokenKind, code},
};

/// Deeper brackets are read as plain tokens, which keeps the stack small.
const MAX_DEPTH: usize = 48;

pub(super) struct Node<'a> {
    pub bytes: Range<usize>,
    pub kind: NodeKind<'a>,
}

pub(super) enum NodeKind<'a> {
    /// A dotted name, unquoted, and its text if it is a single bare word. It may end in `*`.
    Name(Path, Option<&'a str>),
    Brackets(Vec<Node<'a>>),
    Other(&'a str),
}

impl<'a> Node<'a> {
    pub(super) fn word(&self) -> Option<&'a str> {
        match self.kind {
            NodeKind::Name(_, word) => word,
            NodeKind::Other(text) => Some(text),
            NodeKind::Brackets(_) => None,
        }
    }

    pub(super) fn is_any(&self, words: &[&str]) -> bool {
        self.word().is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text)))
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let NodeKind::Name(path, _) = &self.kind { Some(path) } else { None }
    }

    pub(super) fn inner(&self) -> Option<&[Node<'a>]> {
        if let NodeKind::Brackets(nodes) = &self.kind { Some(nodes) } else { None }
    }
}

/// The parts of the name that `token` spells. Backticks may hold a whole path.
pub(super) fn name_parts(token: Token, dialect: Dialect) -> Option<Path> {
    let quote = dialect.syntax().name_quote;
    if token.kind == TokenKind::Word {
        return (!token.is_number()).then(|| vec![token.text.into()]);
    }
    let inside = token.text.strip_prefix(quote)?;
    let inside = inside.strip_suffix(quote).unwrap_or(inside);
    let name = match dialect.syntax().escaping {
        Escaping::Doubled => inside.replace(&format!("{quote}{quote}"), &quote.to_string()),
        Escaping::Backslash => inside.into(),
    };
    if dialect.syntax().quotes_whole_paths {
        Some(name.split('.').map(String::from).collect())
    } else {
        Some(vec![name])
    }
}

pub(super) fn tree(sql: &str, dialect: Dialect) -> Vec<Node<'_>> {
    nodes(&mut code(sql, dialect).peekable(), dialect, 0).0
}

/// The nodes up to the closing bracket, and where that ends.
fn nodes<'a>(
    rest: &mut Peekable<impl Iterator<Item = Token<'a>>>,
    dialect: Dialect,
    depth: usize,
) -> (Vec<Node<'a>>, usize) {
    let mut all: Vec<Node> = Vec::new();
    while let Some(token) = rest.next() {
        let mut end = token.end();
        let kind = match (token.text, name_parts(token, dialect)) {
            (")", _) if depth > 0 => return (all, end),
            ("(", _) if depth < MAX_DEPTH => {
                let (inner, inner_end) = nodes(rest, dialect, depth + 1);
                end = inner_end;
                NodeKind::Brackets(inner)
            }
            (_, Some(mut path)) => {
                // Where a table is expected, a project's id may have dashes and no quotes.
                let takes_dashes = dialect.syntax().dashed_table_names
                    && all.last().is_some_and(|node| node.is_any(super::scope::BEFORE_A_TABLE));
                while takes_dashes
                    && let Some(more) = rest.next_if(|next| {
                        next.start == end && (next.text == "-" || next.kind == TokenKind::Word)
                    })
                {
                    path[0].push_str(more.text);
                    end = more.end();
                }
                while rest.next_if(|next| next.text == ".").is_some()
                    && let Some(part) =
                        rest.next_if(|next| next.text == "*" || next.kind != TokenKind::Symbol)
                {
                    path.extend(name_parts(part, dialect).unwrap_or(vec![part.text.into()]));
                    end = part.end();
                }
                let is_bare = token.kind == TokenKind::Word && end == token.end();
                NodeKind::Name(path, is_bare.then_some(token.text))
            }
            (text, None) => NodeKind::Other(text),
        };
        all.push(Node { bytes: token.start..end, kind });
    }
    (all, usize::MAX)
}
