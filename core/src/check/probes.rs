//! The queries of a check, in each dialect. None names a table.

use crate::sql::Dialect;

/// How to say each step of a check to an engine.
#[derive(Clone, Debug)]
pub struct Probes {
    /// A value of each of its types.
    pub samples: Vec<Sample>,
    /// A query whose first column, `n`, counts from 0 to just below the argument.
    pub count_to: fn(u64) -> String,
    /// A query that fails over the name `nope`.
    pub unknown_column: String,
    /// A query that runs for some seconds at least, and ends by itself if its cancel is lost.
    pub slow: String,
}

/// A constant, and what it must arrive as.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// An expression.
    pub sql: &'static str,
    /// Its [text](crate::result::cell_text). `None` is NULL.
    pub text: Option<&'static str>,
}

impl Probes {
    /// Those of the built-in engine that speaks `dialect`.
    pub fn of(dialect: Dialect) -> Self {
        let (samples, count_to, slow): (_, fn(u64) -> String, _) = match dialect {
            Dialect::GoogleSql => (GOOGLE_SQL, count_in_array, GOOGLE_SQL_SLOW.into()),
            Dialect::Dremio => (DREMIO, count_by_digits, slow_by_digits()),
            Dialect::Trino => (TRINO, count_by_digits, slow_by_digits()),
            Dialect::DuckDb => (DUCKDB, count_in_range, DUCKDB_SLOW.into()),
        };
        Self { samples: samples.into(), count_to, unknown_column: "SELECT nope".into(), slow }
    }
}

const GOOGLE_SQL_SLOW: &str = "WITH t AS (SELECT n FROM UNNEST(GENERATE_ARRAY(1, 1500)) n) \
    SELECT SUM(MOD(a.n * b.n + c.n, 7)) FROM t a, t b, t c";
const DUCKDB_SLOW: &str = "SELECT sum(hash(range)) FROM range(10000000000)";

fn count_in_array(end: u64) -> String {
    format!("SELECT n FROM UNNEST(GENERATE_ARRAY(0, {end})) n WHERE n < {end} ORDER BY n")
}

fn count_in_range(end: u64) -> String {
    format!("SELECT range AS n FROM range({end})")
}

/// Trino cuts pages by their size, so each row is padded.
fn count_by_digits(end: u64) -> String {
    let numbers = numbers(end.to_string().len() as u32);
    format!("SELECT n, LPAD('x', 200, 'x') AS padding FROM {numbers} WHERE n < {end} ORDER BY n")
}

fn slow_by_digits() -> String {
    format!("SELECT MAX(SIN(n)) FROM {}", numbers(9))
}

/// A table of the numbers `n` that have up to this many digits, in standard SQL.
fn numbers(digits: u32) -> String {
    let digit =
        |at| format!("(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS d{at} (d)");
    let terms: Vec<_> = (0..digits).map(|at| format!("d{at}.d * {}", 10_u64.pow(at))).collect();
    let tables: Vec<_> = (0..digits).map(digit).collect();
    format!("(SELECT {} AS n FROM {}) AS t", terms.join(" + "), tables.join(" CROSS JOIN "))
}

const fn sample(sql: &'static str, text: &'static str) -> Sample {
    Sample { sql, text: Some(text) }
}

const fn null(sql: &'static str) -> Sample {
    Sample { sql, text: None }
}

const GOOGLE_SQL: &[Sample] = &[
    sample("9007199254740993", "9007199254740993"),
    sample("NUMERIC '12345678901234567890.123456789'", "12345678901234567890.123456789"),
    sample("BIGNUMERIC '-0.000000000001'", "-0.000000000001"),
    sample("CAST(0.1 AS FLOAT64)", "0.1"),
    sample("CAST('-inf' AS FLOAT64)", "-Infinity"),
    sample("TRUE", "true"),
    sample(r#"'é<b>"😀'"#, r#"é<b>"😀"#),
    sample("''", ""),
    null("CAST(NULL AS STRING)"),
    sample("FROM_BASE64('//4=')", "//4="),
    sample("DATE '0001-01-01'", "0001-01-01"),
    sample("TIME '23:59:59.999999'", "23:59:59.999999"),
    sample("DATETIME '2025-03-09 02:30:00'", "2025-03-09 02:30:00"),
    sample("TIMESTAMP '9999-12-31 23:59:59.999999+00'", "9999-12-31 23:59:59.999999+00"),
    sample("JSON '[1,null]'", "[1,null]"),
    sample("INTERVAL 3 DAY", "0-0 3 0:0:0"),
    sample("ST_GEOGPOINT(1, 2)", "POINT(1 2)"),
    sample("RANGE(DATE '2020-01-01', DATE '2021-01-01')", "[2020-01-01, 2021-01-01)"),
    sample("[STRUCT('Bob' AS name, [1, 2] AS ids)]", r#"[{"name": "Bob", "ids": [1, 2]}]"#),
];

const DREMIO: &[Sample] = &[
    sample("CAST(-2147483647 AS INTEGER)", "-2147483647"),
    sample("CAST(9007199254740993 AS BIGINT)", "9007199254740993"),
    sample(
        "CAST('-12345678901234567890123456789.123456780' AS DECIMAL(38, 9))",
        "-12345678901234567890123456789.123456780",
    ),
    sample("CAST(0.5 AS FLOAT)", "0.5"),
    sample("CAST(0.1 AS DOUBLE)", "0.1"),
    sample("CAST('-Infinity' AS DOUBLE)", "-Infinity"),
    sample("TRUE", "true"),
    sample(r#"'é<b>"'"#, r#"é<b>""#),
    sample("''", ""),
    null("CAST(NULL AS VARCHAR)"),
    sample("FROM_HEX('fffe')", "//4="),
    sample("DATE '1969-12-31'", "1969-12-31"),
    sample("TIME '23:59:59.999'", "23:59:59.999"),
    sample("TIMESTAMP '2025-03-09 02:30:00.123'", "2025-03-09 02:30:00.123"),
    sample("INTERVAL '1-2' YEAR TO MONTH", "+001-02"),
    sample("INTERVAL '3 04:05:06.789' DAY TO SECOND", "+003 04:05:06.789"),
    sample("CONVERT_FROM('[1, 9007199254740993]', 'json')", "[1, 9007199254740993]"),
    sample(r#"CONVERT_FROM('{"name": "Bob"}', 'json')"#, r#"{"name": "Bob"}"#),
];

const TRINO: &[Sample] = &[
    sample("BIGINT '9007199254740993'", "9007199254740993"),
    sample(
        "DECIMAL '-12345678901234567890123456789.123456780'",
        "-12345678901234567890123456789.123456780",
    ),
    sample("REAL '0.1'", "0.1"),
    sample("-infinity()", "-Infinity"),
    sample("TRUE", "true"),
    sample(r#"'é<b>"😀'"#, r#"é<b>"😀"#),
    sample("''", ""),
    null("NULL"),
    sample("X'fffe'", "//4="),
    sample(r#"JSON '[18446744073709551615,"a"]'"#, r#"[18446744073709551615,"a"]"#),
    sample("DATE '12345-01-01'", "12345-01-01"),
    sample("TIME '23:59:59.999999999999'", "23:59:59.999999999999"),
    sample("TIME '01:02:03+05:30'", "01:02:03+05:30"),
    sample("TIMESTAMP '1969-12-31 23:59:59.123456789012'", "1969-12-31 23:59:59.123456789012"),
    sample(
        "TIMESTAMP '2020-01-01 00:00:00.000000000001 UTC'",
        "2020-01-01 00:00:00.000000000001+00",
    ),
    sample("TIMESTAMP '2020-10-25 02:30:00 Europe/Berlin'", "2020-10-25 02:30:00 Europe/Berlin"),
    sample("INTERVAL '-1-2' YEAR TO MONTH", "-1-2"),
    sample("INTERVAL '-3 04:05:06.789' DAY TO SECOND", "-3 04:05:06.789"),
    sample("IPADDRESS '::1'", "::1"),
    sample("UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'", "12151fd2-7586-11e9-8f9e-2a86e4085a59"),
    sample("ROW(1, 'a')", r#"{"field0": 1, "field1": "a"}"#),
    sample(
        "ARRAY[CAST(ROW(ARRAY[1.50, NULL]) AS ROW(a ARRAY(DECIMAL(3, 2)))), NULL]",
        r#"[{"a": [1.50, null]}, null]"#,
    ),
    sample("MAP(ARRAY['k'], ARRAY[BIGINT '9007199254740993'])", r#"{"k": 9007199254740993}"#),
    sample("MAP(ARRAY[ARRAY[1]], ARRAY[TRUE])", r#"{"[1]": true}"#),
];

const DUCKDB: &[Sample] = &[
    sample("9007199254740993", "9007199254740993"),
    sample("32198334098493770513452193445", "32198334098493770513452193445"),
    sample("12345678901234567890.123456789::DECIMAL(38,9)", "12345678901234567890.123456789"),
    sample("0.1::DOUBLE", "0.1"),
    sample("TRUE", "true"),
    sample("from_base64('//4=')", "//4="),
    sample("[1.5, 2.5]", "[1.5, 2.5]"),
    sample("TIMESTAMP '2025-03-09 02:30:00'", "2025-03-09 02:30:00"),
    sample("DATE '2025-01-01'", "2025-01-01"),
    null("NULL::VARCHAR"),
    sample("''", ""),
    sample("'NULL'", "NULL"),
    null("NULL"),
    sample(
        "[{'name': 'Bob', 'tags': ['x', NULL]}, NULL]",
        r#"[{"name": "Bob", "tags": ["x", null]}, null]"#,
    ),
    sample("[]::INT[]", "[]"),
    null("NULL::INT[]"),
    sample("to_microseconds(9223372036854775807)", "2562047788:00:54.775807"),
    sample("'12:00:00.123456789'::TIME_NS", "12:00:00.123456789"),
    sample("1.5::VARIANT", "1.5"),
    sample("row(1, 'a'::ENUM('a'))", r#"{"column_1": 1, "column_2": "a"}"#),
];
