//! Without ICU, DuckDB has no `current_date` and no arithmetic on a timestamp with a zone. Macros
//! stand in for the functions behind SQL's keywords, and give the time in UTC without a zone.

use crate::sql::{self, Dialect::DuckDb, Effect, Token, TokenKind, tokens};

/// A macro's name, the keyword that means it, and what it casts the transaction's start to.
type Macro = (&'static str, &'static str, &'static str);

const MACROS: [Macro; 7] = [
    ("now", "now", "TIMESTAMP"),
    ("get_current_timestamp", "current_timestamp", "TIMESTAMP"),
    ("current_localtimestamp", "localtimestamp", "TIMESTAMP"),
    ("current_date", "current_date", "TIMESTAMP::DATE"),
    ("today", "today", "TIMESTAMP::DATE"),
    ("get_current_time", "current_time", "TIMESTAMP::TIME::TIMETZ"),
    ("current_localtime", "localtime", "TIMESTAMP::TIME"),
];

/// `scope` is `TEMP` for the session, or empty for the database in use.
pub(super) fn create_clock_macros(scope: &str) -> String {
    MACROS.map(|clock| create(clock, scope)).join("; ")
}

fn create((name, _, cast): Macro, scope: &str) -> String {
    format!(r#"CREATE {scope} MACRO IF NOT EXISTS "{name}"() AS transaction_timestamp()::{cast}"#)
}

/// Whether a word in lower case asks for the time.
pub(super) fn is_clock_word(word: &str) -> bool {
    MACROS.iter().any(|(name, keyword, _)| word == *name || word == *keyword)
}

/// The SQL that gives the database those macros which the table or macro in `statement` needs. A
/// replayed log binds a table's definition again, when the session's own macros are gone.
pub(super) fn macros_for_definition(statement: &str) -> Option<String> {
    let code = || tokens(statement, DuckDb).filter(Token::is_code);
    let defines = code().next()?.is_any(&["create", "alter"])
        && code().take(4).any(|word| word.is_any(&["table", "macro", "function"]))
        && !code().take(4).any(|word| word.is_any(&["temp", "temporary"]))
        && !is_filled_table(statement);
    let code: Vec<_> = defines.then(code)?.collect();
    let needs = |(name, keyword, _): &Macro| {
        (1..code.len()).any(|at| code[at].is_any(&[name, keyword]) && !is_plain_now(&code, at))
    };
    let needed: Vec<_> = MACROS.into_iter().filter(needs).map(|clock| create(clock, "")).collect();
    (!needed.is_empty()).then(|| needed.join("; "))
}

/// `CREATE TABLE … AS` keeps the values only. A generated column has its `AS` in brackets.
fn is_filled_table(statement: &str) -> bool {
    let mut head = tokens(statement, DuckDb).take_while(|token| token.text != "(");
    sql::effect(statement, DuckDb) == Effect::ChangesRows && head.any(|word| word.is_any(&["as"]))
}

/// `DEFAULT now()` binds with DuckDB's own function, unless it is calculated with.
fn is_plain_now(code: &[Token], at: usize) -> bool {
    let mut rest = code[at + 1..].iter().filter(|token| !matches!(token.text, "(" | ")"));
    code[at - 1].is_any(&["default"])
        && code[at].is_any(&["now", "current_timestamp"])
        && rest.next().is_none_or(|next| next.text == "," || next.kind == TokenKind::Word)
}

/// Takes them out of the database in use, where they would hide ICU's functions.
pub(super) fn drop_clock_macros() -> String {
    MACROS.map(|(name, ..)| format!(r#"DROP MACRO IF EXISTS main."{name}""#)).join("; ")
}

#[cfg(test)]
mod tests {
    use super::macros_for_definition;

    #[test]
    fn a_database_gets_only_the_macros_that_its_definitions_need() {
        for (sql, needed) in [
            ("CREATE TABLE t(a TIMESTAMP DEFAULT now() NOT NULL, b DATE DEFAULT now())", None),
            ("CREATE TABLE t AS SELECT current_date", None),
            ("CREATE TEMP TABLE t(d DATE DEFAULT current_date)", None),
            ("INSERT INTO t VALUES (current_date)", None),
            ("CREATE TABLE t(a INT, g AS (a), d DATE DEFAULT CURRENT_DATE)", Some("current_date")),
            ("ALTER TABLE t ADD d DATE DEFAULT now()::DATE", Some("now")),
            ("CREATE MACRO age(d) AS today() - d", Some("today")),
        ] {
            let macros = macros_for_definition(sql);
            let names = macros.as_ref().map(|sql| sql.split('"').skip(1).step_by(2).collect());
            assert_eq!(names, needed.map(|name| vec![name]), "{sql}");
        }
    }
}
