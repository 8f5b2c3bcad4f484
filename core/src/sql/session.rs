//! The statements that change a session rather than data.

use std::iter::Peekable;

use super::{
    Dialect, Path,
    blocks::{exception_handlers, executed_text, inner_statements},
    lexer::{Token, TokenKind, code},
    split,
};

/// What a statement does to its session. Names are unquoted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum SessionStatement {
    /// `USE a.b`. The path is empty for a bare `USE`.
    Use(Path),
    /// `USE BRANCH name IN source`, with the word for its `kind` in lower case.
    UseReference { kind: String, name: String, source: Option<String> },
    /// Sets the setting `name`, which is in lower case, to a `literal` or else to an expression. A
    /// system variable's name starts with `@@`.
    Set { name: String, literal: Option<String> },
    /// Takes a setting back to its default.
    Reset(String),
    /// `SET VARIABLE` or `RESET VARIABLE`.
    SetVariable(String),
    /// `DECLARE` with these names.
    Declare(Vec<String>),
    /// Makes a temporary function or macro, or else a temporary table or view.
    CreateTemporary { name: String, is_function: bool },
    /// Drops something that may be temporary.
    Drop(String),
    /// Starts a transaction.
    Begin,
    /// Commits one.
    Commit,
    /// Rolls one back.
    Rollback,
    /// Any other change, such as `PREPARE` or `ALTER SESSION`.
    Other,
}

impl SessionStatement {
    /// What the first statement of `sql` does, or `None` if it leaves its session alone.
    pub fn of(sql: &str, dialect: Dialect) -> Option<Self> {
        let tokens = code(sql, dialect).take_while(|token| token.text != ";");
        let mut words = Words { tokens: tokens.peekable(), dialect };
        Some(match words.tokens.next()?.text.to_ascii_lowercase().as_str() {
            "use" => words.used().unwrap_or(Self::Other),
            "set" => words.setting(true).unwrap_or(Self::Other),
            "reset" => words.setting(false).unwrap_or(Self::Other),
            // Other pragmas only read.
            "pragma" => {
                let name = words.name()?.to_lowercase();
                words.skip(&["="]).then(|| Self::Set { name, literal: words.literal() })?
            }
            "declare" => Self::Declare(words.names()),
            "create" => {
                words.skip(&["or", "replace", "local"]);
                words.require(&["temp", "temporary"])?;
                let is_function = words.skip(&["aggregate", "function", "macro"]);
                if !is_function {
                    words.require(&["recursive", "table", "view"])?;
                }
                words.skip(&["if", "not", "exists"]);
                Self::CreateTemporary { name: words.path()?.pop()?, is_function }
            }
            "drop" => {
                words.require(&["table", "view", "function", "macro"])?;
                words.skip(&["if", "exists"]);
                // A qualified name is not that of something temporary, unless it says so.
                match &words.path()?[..] {
                    [name] => Self::Drop(name.clone()),
                    [place, .., name] if is_session_schema(place) => Self::Drop(name.clone()),
                    _ => return None,
                }
            }
            // `BEGIN` also starts a block.
            "begin" if words.skip(&["transaction", "work", "read"]) || words.is_at_end() => {
                Self::Begin
            }
            "start" => Self::Begin,
            "commit" | "end" => Self::Commit,
            "rollback" | "abort" => Self::Rollback,
            "prepare" | "deallocate" => Self::Other,
            "alter" if words.skip(&["session"]) => Self::Other,
            _ => return None,
        })
    }
}

/// Whether a statement of `sql` could change what later ones mean.
pub fn changes_session(sql: &str, dialect: Dialect) -> bool {
    let mut changes = split(sql, dialect).filter_map(|at| SessionStatement::of(&sql[at], dialect));
    changes.any(|change| !matches!(change, SessionStatement::Drop(_)))
}

/// The changes that are written inside `statement`, if it is a block or an `EXECUTE IMMEDIATE`.
/// What an exception handler does to a transaction is left out, since it seldom runs.
pub(crate) fn nested_changes(statement: &str, dialect: Dialect) -> Vec<SessionStatement> {
    let handlers = exception_handlers(statement, dialect);
    let change = |inner: &Vec<Token>| {
        let start = inner[0].start;
        let text = executed_text(inner).unwrap_or(&statement[start..]);
        match SessionStatement::of(text, dialect)? {
            _ if inner[0].is_any(&["end"]) => None,
            SessionStatement::Begin | SessionStatement::Commit | SessionStatement::Rollback
                if handlers.iter().any(|handler| handler.contains(&start)) =>
            {
                None
            }
            change => Some(change),
        }
    };
    inner_statements(statement, dialect).iter().filter_map(change).collect()
}

/// How often `sql` holds `name` as a name or a string, in any case.
pub fn count_mentions(sql: &str, name: &str, dialect: Dialect) -> usize {
    let name = name.to_lowercase();
    code(sql, dialect).filter(|token| unquoted(*token).to_lowercase() == name).count()
}

fn is_session_schema(name: &str) -> bool {
    name.eq_ignore_ascii_case("temp") || name.eq_ignore_ascii_case("_session")
}

/// The text of a string or quoted name that has no escapes but doubled quotes.
fn unquoted(token: Token) -> String {
    let quote = token.text.get(..1).filter(|_| token.kind == TokenKind::Quoted);
    let inside = quote.and_then(|quote| token.text[1..].strip_suffix(quote).zip(Some(quote)));
    inside.map_or(token.text.into(), |(text, quote)| text.replace(&quote.repeat(2), quote))
}

struct Words<I: Iterator> {
    tokens: Peekable<I>,
    dialect: Dialect,
}

impl<'a, I: Iterator<Item = Token<'a>>> Words<I> {
    /// Passes over those of `words` that come next, in their order, and tells whether any did.
    fn skip(&mut self, words: &[&str]) -> bool {
        let skipped = words.iter().filter_map(|word| self.tokens.next_if(|it| it.is_any(&[word])));
        skipped.count() > 0
    }

    /// Like `skip`, but gives `None` if none of `words` comes next.
    fn require(&mut self, words: &[&str]) -> Option<()> {
        self.skip(words).then_some(())
    }

    fn is_at_end(&mut self) -> bool {
        self.tokens.peek().is_none()
    }

    fn name(&mut self) -> Option<String> {
        self.tokens
            .next_if(|it| matches!(it.kind, TokenKind::Word | TokenKind::Quoted))
            .map(unquoted)
    }

    fn separated(&mut self, separator: &str) -> Vec<String> {
        let mut names = Vec::from_iter(self.name());
        while self.skip(&[separator]) {
            names.extend(self.name());
        }
        names
    }

    fn names(&mut self) -> Vec<String> {
        self.separated(",")
    }

    fn path(&mut self) -> Option<Path> {
        Some(self.separated(".")).filter(|path| !path.is_empty())
    }

    /// A plain string that is all that is left.
    fn literal(&mut self) -> Option<String> {
        let token = self.tokens.next().filter(|token| token.kind == TokenKind::Quoted)?;
        let text = unquoted(token);
        let is_plain =
            super::quote_text(&text, self.dialect).len() == token.text.len() && text != token.text;
        (is_plain && self.is_at_end()).then_some(text)
    }

    fn used(&mut self) -> Option<SessionStatement> {
        let path = self.path().unwrap_or_default();
        if self.is_at_end() {
            return Some(SessionStatement::Use(path));
        }
        let (kind, name) = (path.concat().to_lowercase(), self.name()?);
        let source = if self.skip(&["in"]) { Some(self.name()?) } else { None };
        self.is_at_end().then_some(SessionStatement::UseReference { kind, name, source })
    }

    fn setting(&mut self, has_value: bool) -> Option<SessionStatement> {
        if self.skip(&["variable"]) {
            return self.name().map(SessionStatement::SetVariable);
        }
        self.skip(&["global", "session", "local"]);
        let name = if self.skip(&["time", "zone"]) {
            "timezone".into()
        } else if self.skip(&["@@"]) {
            format!("@@{}", self.name()?.to_lowercase())
        } else {
            self.path()?.join(".").to_lowercase()
        };
        self.skip(&["=", "to"]);
        Some(match has_value && !self.skip(&["default", "local"]) {
            true => SessionStatement::Set { name, literal: self.literal() },
            false => SessionStatement::Reset(name),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Dialect::*, SessionStatement::*, *};

    #[test]
    fn a_change_is_known_however_it_is_spelled() {
        let set = |name: &str, literal: Option<&str>| Set {
            name: name.into(),
            literal: literal.map(Into::into),
        };
        let branch = |source: Option<&str>| UseReference {
            kind: "branch".into(),
            name: "a.b".into(),
            source: source.map(Into::into),
        };
        let temporary = |is_function| CreateTemporary { name: "t".into(), is_function };
        for (dialect, sql, expected) in [
            (Dremio, "-- x\nuse lake.\"a \"\"b\";", Some(Use(vec!["lake".into(), "a \"b".into()]))),
            (Dremio, "USE branch", Some(Use(vec!["branch".into()]))),
            (Dremio, "USE;", Some(Use(Vec::new()))),
            (Dremio, "Use Branch \"a.b\" IN n", Some(branch(Some("n")))),
            (Dremio, "USE BRANCH \"a.b\"", Some(branch(None))),
            (Dremio, "USE BRANCH b AS OF '2026-01-01' IN n", Some(Other)),
            (Dremio, "ALTER SESSION SET a = 1", Some(Other)),
            (Dremio, "ALTER SYSTEM SET a = 1", None),
            (DuckDb, "SET TIME ZONE 'Asia/Tokyo'", Some(set("timezone", Some("Asia/Tokyo")))),
            (DuckDb, "SET GLOBAL \"Threads\" TO 1", Some(set("threads", None))),
            (DuckDb, "SET a = DEFAULT", Some(Reset("a".into()))),
            (DuckDb, "PRAGMA a = 'b'", Some(set("a", Some("b")))),
            (DuckDb, "PRAGMA table_info('t')", None),
            (DuckDb, "reset variable X", Some(SetVariable("X".into()))),
            (DuckDb, "CREATE OR REPLACE TEMP VIEW t AS FROM u", Some(temporary(false))),
            (DuckDb, "CREATE TEMPORARY MACRO IF NOT EXISTS t() AS 1", Some(temporary(true))),
            (DuckDb, "CREATE TABLE temp (a INT)", None),
            (DuckDb, "DROP TABLE IF EXISTS temp.main.t", Some(Drop("t".into()))),
            (DuckDb, "DROP TABLE shop.t", None),
            (DuckDb, "BEGIN; SELECT 1", Some(Begin)),
            (GoogleSql, "BEGIN SELECT 1; END", None),
            (GoogleSql, "SET @@dataset_id = \"shop\"", Some(set("@@dataset_id", Some("shop")))),
            (GoogleSql, "SET @@dataset_id = 'a' || b", Some(set("@@dataset_id", None))),
            (GoogleSql, "SET @@dataset_id = 'a\\x41'", Some(set("@@dataset_id", None))),
            (GoogleSql, "DECLARE a, `b` INT64", Some(Declare(vec!["a".into(), "b".into()]))),
            (Trino, "START TRANSACTION READ ONLY", Some(Begin)),
        ] {
            assert_eq!(SessionStatement::of(sql, dialect), expected, "{sql}");
        }
    }
}
