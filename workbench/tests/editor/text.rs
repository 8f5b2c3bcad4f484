//! Splitting and positions.

use Dialect::*;

use super::*;

/// `script` has `¦` between its statements' pieces.
#[track_caller]
fn check_split(dialect: Dialect, script: &str) {
    let sql = script.replace('¦', "");
    let pieces = sql::statements(&sql, dialect).into_iter().map(|it| &sql[it.piece]);
    assert_eq!(pieces.collect::<Vec<_>>().join("¦"), script);
}

#[wasm_bindgen_test(unsupported = test)]
fn quotes_and_comments_hide_a_semicolon() {
    check_split(
        Dialect::Dremio,
        "; SELECT ';''', \"a;\" // ;\n; -- 😀;\n¦\n/* ; */ SELECT '\\';; ¦x\n-- end",
    );
    check_split(Trino, "SELECT 4 // 2; ¦SELECT 1");
    check_split(DuckDb, "SELECT $a$;$a$, e'\\';''\\';' /* /* */ ; */; ¦BEGIN; ¦FROM t; ¦END");
    check_split(GoogleSql, "SELECT r'\\';', b\"\"\";\n\"\"\", `;` # ;\n; ¦SELECT 'open;\n; ¦x");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_block_is_one_statement() {
    for script in [
        "BEGIN; ¦BEGIN TRANSACTION; ¦COMMIT; ¦BEGIN x; EXCEPTION WHEN ERROR THEN IF a THEN y; END IF; END; ¦z",
        "IF a THEN SELECT CASE WHEN b THEN IF(c, 1, 2) ELSE t.end END; ELSEIF d THEN LOOP x; END LOOP; ELSE y; END IF; ¦z",
        "l: WHILE CASE a WHEN 1 THEN b END DO BEGIN x; END; END WHILE l; ¦REPEAT x; UNTIL a END REPEAT; ¦z",
        "FOR r IN (SELECT 1) DO x; END FOR; ¦CASE a WHEN 1 THEN IF b THEN x; END IF; ELSE y; END CASE; ¦z",
        "CREATE PROCEDURE IF NOT EXISTS p(begin INT64) BEGIN x; y; END; ¦DROP TABLE IF EXISTS t; ¦z",
        "MERGE t USING s ON a WHEN MATCHED THEN DELETE; ¦SELECT begin FROM t FOR SYSTEM_TIME AS OF x; ¦z",
    ] {
        check_split(GoogleSql, script);
    }
    check_split(Trino, "WITH FUNCTION f(x int) RETURNS int BEGIN RETURN x; END SELECT f(1); ¦z");
}

#[wasm_bindgen_test(unsupported = test)]
fn the_cursor_after_a_semicolon_is_still_in_its_statement() {
    let sql = "SELECT 1; -- one\n\n-- two\nSELECT 2 /* b */ ;\n";
    let text_at = |at| &sql[sql::statement_at(sql, at, Dialect::Dremio).unwrap().text];
    assert_eq!([0, 9, 16, 17].map(text_at), ["SELECT 1"; 4]);
    assert_eq!([18, sql.len()].map(text_at), ["-- two\nSELECT 2 /* b */"; 2]);
    assert_eq!(sql::statement_at("-- only", 0, Dialect::Dremio), None);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_blank_line_means_the_statement_above_and_is_the_start_of_those_below() {
    for (script, at_cursor, from_cursor) in [
        ("a;\n¦\nb", "a", "b"),
        ("a;\r\n\r\n \t¦ \r\n  b", "a", "b"),
        ("a;\n\n¦  b", "b", "b"),
        ("a;\n\n-- b\n¦\nb", "b", "b"),
        ("¦\n\na; b", "a", "a"),
    ] {
        let (sql, at) = (script.replace('¦', ""), script.find('¦').unwrap());
        let found = [sql::statement_at(&sql, at, Trino), sql::statement_from(&sql, at, Trino)];
        assert_eq!(found.map(|it| &sql[it.unwrap().code]), [at_cursor, from_cursor], "{script}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn no_statement_starts_under_the_last() {
    for (script, from_cursor) in [
        ("a;\nb;\n¦", None),
        ("a;\nb\r\n ¦\n", None),
        ("a; b;\n-- do¦ne", None),
        ("a;\nb; -- do¦ne\n", Some("b")),
        ("a;\nb\n;¦\n", Some("b")),
        ("a;\nb\n¦\n;", Some("b")),
    ] {
        let (sql, at) = (script.replace('¦', ""), script.find('¦').unwrap());
        let found = sql::statement_from(&sql, at, Trino);
        assert_eq!(found.map(|it| &sql[it.code]), from_cursor, "{script}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn each_unit_finds_the_same_token() {
    let sql = "a\r\n😀\té x";
    for (unit, column) in
        [(ColumnUnit::CodePoint, 5), (ColumnUnit::Utf16, 6), (ColumnUnit::TabStops, 11)]
    {
        assert_eq!(Position { line: 2, column, unit }.byte_in(sql), sql.find('x'));
        assert_eq!(Position { line: 1, column, unit }.byte_in(sql), Some(1));
        assert_eq!(Position { line: 3, column, unit }.byte_in(sql), None);
    }
    assert_eq!(sql::editor_offset(sql, sql.find('x').unwrap()), 7);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_error_stays_with_its_statement_until_that_is_edited() {
    let follow = |text, origin| sql::follow("SELECT no;", 7..9, text, origin, Dialect::Dremio);
    assert_eq!(follow("SELECT no; SELECT no", 11), Some(18..20));
    assert_eq!(follow("-- new\nSELECT no;", 0), Some(14..16));
    assert_eq!(follow("SELECT now();", 0), None);
    assert_eq!(follow("SELECT no FROM t;", 0), None);
}
