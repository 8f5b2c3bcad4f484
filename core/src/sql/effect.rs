//! Whether SQL changes anything.

use std::ops::Range;

use super::{
    Dialect,
    lexer::{Token, TokenKind, tokens},
    split,
};

/// What running some SQL does, from the least effect to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// Anything not known to only read, such as DDL or a procedure call.
    MayWrite,
    /// It inserts, changes or deletes rows, which the engine counts.
    ChangesRows,
}

const READS: &[&str] = &[
    "select",
    "from",
    "values",
    "table",
    "show",
    "describe",
    "desc",
    "summarize",
    "pivot",
    "unpivot",
];
const CHANGES_ROWS: &[&str] = &["insert", "update", "delete", "merge", "copy"];
const EXPLAIN_WORDS: &[&str] =
    &["explain", "analyze", "analyse", "verbose", "format", "text", "json"];

/// The strongest effect of any statement in `sql`.
pub fn effect(sql: &str, dialect: Dialect) -> Effect {
    let effect = |statement: Range<usize>| statement_effect(&code(&sql[statement], dialect));
    split(sql, dialect).map(effect).max().unwrap_or(Effect::Reads)
}

/// Whether `sql` could make, rename or drop something, and not just change rows.
pub fn may_define(sql: &str, dialect: Dialect) -> bool {
    let mut statements = split(sql, dialect).map(|statement| code(&sql[statement], dialect));
    statements.any(|statement| match statement_effect(&statement) {
        Effect::Reads => false,
        Effect::MayWrite => true,
        Effect::ChangesRows => statement.iter().any(|token| token.is_any(&["create", "database"])),
    })
}

/// Whether any part of `sql` has a `GROUP BY` or a `PIVOT`, so that its numbers may be aggregates.
pub fn groups_rows(sql: &str, dialect: Dialect) -> bool {
    code(sql, dialect).windows(2).any(|pair| {
        pair[0].is_any(&["pivot"]) || pair[0].is_any(&["group"]) && pair[1].is_any(&["by"])
    })
}

/// Whether `sql` can do several things, so that a failure may leave some of them done.
pub fn is_script(sql: &str, dialect: Dialect) -> bool {
    let code = code(sql, dialect);
    code.split(|token| token.text == ";").filter(|part| !part.is_empty()).nth(1).is_some()
        || code.first().is_some_and(|t| t.is_any(&["call", "execute"]))
}

/// `sql` from its first token of code on, or all of it if it has none.
pub fn without_leading_comments(sql: &str) -> &str {
    let lead = tokens(sql, Dialect::GoogleSql)
        .take_while(|t| matches!(t.kind, TokenKind::Space | TokenKind::Comment));
    Some(&sql[lead.map(|token| token.text.len()).sum()..])
        .filter(|code| !code.is_empty())
        .unwrap_or(sql)
}

fn code(sql: &str, dialect: Dialect) -> Vec<Token<'_>> {
    super::lexer::code(sql, dialect).collect()
}

pub(super) fn statement_effect(statement: &[Token]) -> Effect {
    let mut words = statement.iter().filter(|token| token.kind == TokenKind::Word);
    let Some(first) = words.next() else { return Effect::Reads };
    if first.is_any(READS) {
        Effect::Reads
    } else if first.is_any(&["explain"]) {
        // With ANALYZE, which may be one of several options, it runs what it explains.
        let mut options = words.take_while(|word| !word.is_any(READS));
        let runs = options.any(|word| word.is_any(&["analyze", "analyse"]));
        let is_statement =
            |token: &Token| token.kind == TokenKind::Word && !token.is_any(EXPLAIN_WORDS);
        let explained = statement.iter().position(is_statement).map(|start| &statement[start..]);
        let reads = explained.is_some_and(|it| statement_effect(it) == Effect::Reads);
        if runs && !reads { Effect::MayWrite } else { Effect::Reads }
    } else if first.is_any(&["with"]) {
        // The main statement, or a writing CTE, starts right beside a bracket.
        let writes = statement.windows(3).any(|near| {
            near[0].is_any(&["(", ")"])
                && near[1].is_any(CHANGES_ROWS)
                && near[2].kind != TokenKind::Symbol
                && !(near[1].is_any(&["copy"]) || near[2].is_any(&["as"]))
        });
        if writes { Effect::ChangesRows } else { Effect::Reads }
    } else if first.is_any(CHANGES_ROWS) || first.is_any(&["create"]) && fills_a_table(statement) {
        Effect::ChangesRows
    } else {
        Effect::MayWrite
    }
}

fn fills_a_table(create: &[Token]) -> bool {
    let has = |tokens: &[Token], word| tokens.iter().any(|token| token.is_any(&[word]));
    has(&create[..create.len().min(5)], "table") && has(create, "as")
}

#[cfg(test)]
mod tests {
    use super::{Dialect::*, Effect::*, *};

    #[test]
    fn only_what_surely_reads_is_harmless() {
        for (dialect, sql, expected) in [
            (Dremio, " -- delete\n(SELECT 'a;drop''; x' AS \"b;insert\");", Reads),
            (Dremio, "WITH t AS (SELECT max(copy) AS update FROM x) SELECT * FROM t", Reads),
            (Dremio, "SELECT 'a\\'; DROP TABLE t", MayWrite),
            (Dremio, "CREATE VIEW v AS SELECT 1", MayWrite),
            (Dremio, "create or replace table t as select 1", ChangesRows),
            (GoogleSql, "SELECT 'a\\'; DROP TABLE t', '''it's; delete''' # ; insert", Reads),
            (GoogleSql, "\u{feff}/* x */ insert t values (1)", ChangesRows),
            (GoogleSql, "CALL p()", MayWrite),
            (DuckDb, "SELECT $a$; drop $$ $a$, e'\\'; x' /* /* */ ; drop */", Reads),
            (DuckDb, "WITH t AS (SELECT 1) DELETE FROM u", ChangesRows),
            (DuckDb, "EXPLAIN DELETE FROM u", Reads),
            (DuckDb, "EXPLAIN ANALYZE DELETE FROM u", MayWrite),
            (DuckDb, "EXPLAIN (FORMAT JSON, ANALYZE) DELETE FROM u", MayWrite),
            (Trino, "EXPLAIN ANALYZE VERBOSE SELECT 1", Reads),
            (Trino, "EXPLAIN ANALYZE WITH t AS (SELECT 1) SELECT * FROM t", Reads),
            (DuckDb, "EXPLAIN ANALYZE WITH t AS (SELECT 1) DELETE FROM u", MayWrite),
            (DuckDb, "SELECT 'half-typed \\", Reads),
        ] {
            assert_eq!(effect(sql, dialect), expected, "{sql}");
            assert_eq!(tokens(sql, dialect).map(|token| token.text).collect::<String>(), sql);
        }
    }
}
