//! Formatting with formatters that do their worst. The page's tests use the real one.

use Dialect::*;
use futures::FutureExt;

use super::*;

pub(super) fn format_with(
    sql: &str,
    dialect: Dialect,
    formatter: impl Fn(&str) -> String,
) -> sql::Formatted {
    let propose = async |statement: &str| Ok(Some(formatter(statement)));
    sql::format(sql, 0..sql.len(), dialect, propose).now_or_never().unwrap().unwrap()
}

/// Puts a space before and after everything but letters and digits.
pub(super) fn spread(sql: &str) -> String {
    let spaced = |c: char| if c.is_alphanumeric() { c.to_string() } else { format!(" {c} ") };
    sql.chars().map(spaced).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[wasm_bindgen_test(unsupported = test)]
fn what_an_engine_reads_as_one_stays_together() {
    for (dialect, sql, expected) in [
        (GoogleSql, "SELECT p-1.d.f(a-b)", "SELECT p-1.d.f ( a - b )"),
        (
            GoogleSql,
            "SELECT a-b FROM my-project-123456.sales.orders",
            "SELECT a - b FROM my-project-123456.sales.orders",
        ),
        (
            GoogleSql,
            "SELECT a*b FROM d.events_*,all-data.d.*",
            "SELECT a * b FROM d.events_* , all-data.d.*",
        ),
        (
            GoogleSql,
            "FROM(p-1.d.2024_q1 JOIN `p`.region-us.t)",
            "FROM ( p-1.d.2024_q1 JOIN `p`.region-us.t )",
        ),
        (
            GoogleSql,
            "CREATE SEARCH INDEX i ON p-1.d.t(c)",
            "CREATE SEARCH INDEX i ON p-1.d.t ( c )",
        ),
        (
            GoogleSql,
            "SELECT(SELECT 1),x FROM a,p-1.d.t",
            "SELECT ( SELECT 1 ) , x FROM a , p-1.d.t",
        ),
        (
            GoogleSql,
            r"SELECT r'\d  x',@p,@@time_zone,@`q`",
            r"SELECT r'\d  x' , @p , @@time_zone , @`q`",
        ),
        (
            Trino,
            "SELECT 1.5e-3,.5,1.e+2,a<=b,x'0f',U&'a'",
            "SELECT 1.5e-3 , .5 , 1.e+2 , a <= b , x'0f' , U&'a'",
        ),
        (
            DuckDb,
            "SELECT a<->b,c!~~*d,e->>f,g::int,$1,h<-1",
            "SELECT a <-> b , c !~~* d , e ->> f , g :: int , $1 , h < - 1",
        ),
        (Dialect::Dremio, "SELECT 'a'\n'b' // c  d\n,1", "SELECT 'a'\n'b' // c  d\n, 1"),
    ] {
        assert_eq!(format_with(sql, dialect, spread).text, expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn what_an_engine_reads_as_two_stays_apart() {
    let squeeze = |sql: &str| sql.replace(' ', "");
    for (dialect, sql) in
        [(DuckDb, "a<  =b"), (DuckDb, "x 'a' 'b'"), (Trino, "1 . 5"), (Trino, "- -a")]
    {
        assert_eq!(
            format_with(sql, dialect, squeeze),
            sql::Formatted { text: sql.into(), skipped: 0 }
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn only_keywords_change_their_case() {
    let check = |dialect, expected: &str| {
        let sql = expected.to_lowercase();
        assert_eq!(format_with(&sql, dialect, str::to_uppercase).text, expected);
    };
    check(GoogleSql, "SELECT offset, key, 'a' AS left FROM d.order JOIN values /* and */");
    check(GoogleSql, "MERGE t USING order-db.d.s ON a WHEN MATCHED THEN DELETE");
    check(DuckDb, "SELECT {left: 1}, sum(a) OVER (ROWS 1 PRECEDING) FROM t GROUP BY rows");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_statement_whose_proposal_differs_stays_as_written() {
    for in_place_of_b in ["c", "b,", ""] {
        let formatted =
            format_with("f(a);g(b)", Trino, |sql| spread(sql).replace('b', in_place_of_b));
        assert_eq!(formatted, sql::Formatted { text: "f ( a );\n\ng(b)".into(), skipped: 1 });
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_selection_stays_on_its_text_and_the_cursor_at_its_statement() {
    for (before, after) in [
        ("a;«»b", "a;\n\n«»b"),
        ("a«»;b", "a«»;\n\nb"),
        ("a;\n«»b", "a;\n\n«»b"),
        ("a;«» b", "a;«»\n\nb"),
        ("a;\n\n\n«»\nb", "a;\n«»\nb"),
        ("a;«f(é)»;c", "a;\n\n«f ( é )»;\n\nc"),
        ("f(a«b,c»d)", "f ( a«b , c»d )"),
    ] {
        let sql = before.replace(['«', '»'], "");
        let selection = before.find('«').unwrap()..before.find('»').unwrap() - '«'.len_utf8();
        let mut text = format_with(&sql, Trino, spread).text;
        let selection = sql::selection_after_format(&sql, &text, selection, Trino);
        text.insert(selection.end, '»');
        text.insert(selection.start, '«');
        assert_eq!(text, after);
    }
}
