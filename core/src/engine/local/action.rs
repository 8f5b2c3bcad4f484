//! What a statement means for the stored databases.

use super::storage::MAIN;
use crate::{
    port::COPY_PATH,
    sql::{self, Dialect::DuckDb, Effect, TokenKind, tokens},
};

const STAYS_ATTACHED: &str = "jobdeck holds Local’s tables, and stays attached.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// It reads, or changes only its session.
    Reads,
    /// It takes an object away, so it may use the last of the storage.
    Drops,
    /// Likewise for rows.
    Deletes,
    Attaches {
        path: String,
        name: Option<String>,
        read_only: bool,
    },
    Detaches,
    /// It would put the stored tables at risk, for this reason.
    Refused(&'static str),
    Commits,
    RollsBack,
    /// A bare `VACUUM`.
    Vacuums,
    ChangesColumn(ColumnChange),
    Writes,
}

/// An `ALTER TABLE` that adds a column or changes one's type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ColumnChange {
    /// As the statement spells it, as are `column` and `default`.
    pub table: String,
    pub column: String,
    pub adds: bool,
    /// The type and the expression of a column that is added with a default.
    pub default: Option<(String, String)>,
    /// The names after the column's, in lower case.
    pub names: Vec<String>,
}

impl Action {
    pub(super) fn of(statement: &str) -> Self {
        if sql::effect(statement, DuckDb) == Effect::Reads {
            return Self::Reads;
        }
        let mut words = Words { statement, at: 0 };
        match words.next().unwrap_or_default().to_lowercase().as_str() {
            "set" | "reset" | "pragma" | "call" if controls_checkpoints(words) => Self::Refused(
                "Local makes its own checkpoints. One at another moment could hang DuckDB.",
            ),
            "set" | "reset" | "use" | "begin" | "start" | "prepare" | "deallocate" => Self::Reads,
            "drop" => Self::Drops,
            "delete" | "truncate" => Self::Deletes,
            "commit" | "end" => Self::Commits,
            "rollback" | "abort" => Self::RollsBack,
            "vacuum" if words.next().is_none_or(|word| word == ";") => Self::Vacuums,
            "attach" => attachment(words).unwrap_or(Self::Writes),
            "detach" => {
                words.skip_any(&["database", "if", "exists"]);
                let name = unquoted(words.next().unwrap_or_default());
                if name.eq_ignore_ascii_case(MAIN) {
                    Self::Refused(STAYS_ATTACHED)
                } else {
                    Self::Detaches
                }
            }
            "alter" => column_change(words).map_or(Self::Writes, Self::ChangesColumn),
            _ => Self::Writes,
        }
    }
}

fn attachment(mut words: Words) -> Option<Action> {
    let replaces = words.skip_any(&["or", "replace"]);
    words.skip_any(&["database", "if", "not", "exists"]);
    let path = unquoted(words.next()?);
    let name = words.skip_any(&["as"]).then(|| words.next().map(unquoted)).flatten();
    let stem = path.rsplit('/').next().and_then(|file| file.split('.').next());
    if replaces && name.as_deref().or(stem).is_some_and(|name| name.eq_ignore_ascii_case(MAIN)) {
        return Some(Action::Refused(STAYS_ATTACHED));
    }
    if path == COPY_PATH {
        return Some(Action::Refused("Local uses that file itself. Choose another name."));
    }
    let read_only = words.any(|word| word.eq_ignore_ascii_case("read_only"));
    Some(Action::Attaches { path, name, read_only })
}

fn controls_checkpoints(mut words: Words) -> bool {
    words.skip_any(&["global", "session", "local"]);
    unquoted(words.next().unwrap_or_default()).to_lowercase().contains("checkpoint")
}

fn column_change(mut words: Words) -> Option<ColumnChange> {
    if !words.skip_any(&["table"]) {
        return None;
    }
    words.skip_any(&["if", "exists", "only"]);
    let mut table = words.next()?.to_owned();
    while words.skip_any(&["."]) {
        table = format!("{table}.{}", words.next()?);
    }
    let adds = words.skip_any(&["add"]);
    if !adds && !words.skip_any(&["alter"]) {
        return None;
    }
    words.skip_any(&["column", "if", "not", "exists"]);
    let column = words.next()?.to_owned();
    if !adds {
        words.skip_any(&["set", "data"]);
        if !words.skip_any(&["type"]) {
            return None;
        }
    }
    let is_name = |word: &&str| word.starts_with(|c: char| c.is_alphabetic() || "_\"".contains(c));
    let names = words.filter(is_name).map(|name| unquoted(name).to_lowercase()).collect();
    let (sql, type_start) = (words.statement, words.at);
    let keyword = words.find(|word| adds && word.eq_ignore_ascii_case("default"));
    let default = keyword.map(|keyword| {
        (sql[type_start..words.at - keyword.len()].to_owned(), sql[words.at..].to_owned())
    });
    Some(ColumnChange { table, column, adds, default, names })
}

/// The tokens of a statement that are neither space nor comment.
#[derive(Clone, Copy)]
struct Words<'a> {
    statement: &'a str,
    at: usize,
}

impl Words<'_> {
    /// Passes over a run of these words, and tells whether there was one.
    fn skip_any(&mut self, skipped: &[&str]) -> bool {
        let (start, mut ahead) = (self.at, *self);
        while ahead.next().is_some_and(|word| skipped.iter().any(|s| word.eq_ignore_ascii_case(s)))
        {
            *self = ahead;
        }
        self.at > start
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let token = tokens(&self.statement[self.at..], DuckDb).find(|token| token.is_code())?;
        self.at += token.end();
        Some(token.text)
    }
}

/// The text of a string or a quoted name. Anything else stays as it is.
fn unquoted(word: &str) -> String {
    let is_quoted = tokens(word, DuckDb).next().is_some_and(|it| it.kind == TokenKind::Quoted);
    for quote in ["'", "\""] {
        if is_quoted
            && let Some(inner) = word.strip_prefix(quote).and_then(|w| w.strip_suffix(quote))
        {
            return inner.replace(&quote.repeat(2), quote);
        }
    }
    word.into()
}

#[cfg(test)]
mod tests {
    use super::{Action::*, *};

    #[test]
    fn a_statement_is_known_however_it_is_spelled() {
        let attaches = |path: &str, name: Option<&str>, read_only| Attaches {
            path: path.into(),
            name: name.map(String::from),
            read_only,
        };
        let changes = |table: &str, default: Option<(&str, &str)>, names: &[&str]| {
            ChangesColumn(ColumnChange {
                table: table.into(),
                column: "c".into(),
                adds: !names.contains(&"using"),
                default: default.map(|(type_name, default)| (type_name.into(), default.into())),
                names: names.iter().map(|name| name.to_string()).collect(),
            })
        };
        for (sql, expected) in [
            ("/* drop */ FROM t", Reads),
            ("USE x", Reads),
            ("SET VARIABLE checkpoint = 1", Reads),
            ("-- all\ntruncate t", Deletes),
            ("VACUUM;", Vacuums),
            ("VACUUM ANALYZE", Writes),
            ("attach 'it''s.db'", attaches("it's.db", None, false)),
            (
                "ATTACH DATABASE IF NOT EXISTS 'a' AS \"B\" (READ_ONLY)",
                attaches("a", Some("B"), true),
            ),
            ("DETACH DATABASE IF EXISTS \"x y\"", Detaches),
            ("detach \"Jobdeck\"", Refused(STAYS_ATTACHED)),
            ("ATTACH OR REPLACE 'old/jobdeck.db'", Refused(STAYS_ATTACHED)),
            (
                "ALTER TABLE s . \"t t\" ADD c INT DEFAULT NextVal('s')",
                changes(
                    "s.\"t t\"",
                    Some((" INT ", " NextVal('s')")),
                    &["int", "default", "nextval"],
                ),
            ),
            (
                "ALTER TABLE t ALTER COLUMN c TYPE TEXT USING c || uuid()",
                changes("t", None, &["text", "using", "c", "uuid"]),
            ),
            ("ALTER TABLE t ALTER c SET DEFAULT now()", Writes),
            ("ALTER TABLE t ADD COLUMN c INT", changes("t", None, &["int"])),
            ("ALTER", Writes),
        ] {
            assert_eq!(Action::of(sql), expected, "{sql}");
        }
    }
}
