//! A result with every Dremio type: a typical row, the least values, the greatest, odd ones, NULLs.

use serde_json::json;

use crate::data::Table;

/// The name, the type and the first four values of each column, as JSON text.
#[rustfmt::skip]
const COLUMNS: [(&str, &str, [&str; 4]); 21] = [
    ("boolean", r#"{"name":"BOOLEAN"}"#, ["true", "false", "true", "false"]),
    ("tinyint", r#"{"name":"TINYINT"}"#, ["7", "-128", "127", "0"]),
    ("smallint", r#"{"name":"SMALLINT"}"#, ["7", "-32768", "32767", "0"]),
    ("integer", r#"{"name":"INTEGER"}"#, ["42", "-2147483648", "2147483647", "0"]),
    ("bigint", r#"{"name":"BIGINT"}"#, ["9007199254740993", "-9223372036854775808", "9223372036854775807", "0"]),
    ("decimal", r#"{"name":"DECIMAL","precision":38,"scale":2}"#, [
        "123456789012345678901234567890123456.70",
        "-999999999999999999999999999999999999.99",
        "999999999999999999999999999999999999.99",
        "0.00",
    ]),
    ("small_decimal", r#"{"name":"DECIMAL","precision":12,"scale":10}"#, ["1.5000000000", "-1E-10", "1.25E-8", "0E-10"]),
    ("float", r#"{"name":"FLOAT"}"#, ["0.1", "-3.4028235E38", "3.4028235E38", "1.4E-45"]),
    ("double", r#"{"name":"DOUBLE"}"#, ["1.0E10", "-1.7976931348623157E308", "1.7976931348623157E308", "4.9E-324"]),
    ("non_finite", r#"{"name":"DOUBLE"}"#, [r#""NaN""#, r#""-Infinity""#, r#""Infinity""#, "-0.0"]),
    ("varchar", r#"{"name":"VARCHAR"}"#, [r#""Zürich 東京 🦆""#, r#""""#, r#""=1+1 <b>\"a\",\tb\\\nc</b>""#, r#""NULL""#]),
    ("varbinary", r#"{"name":"VARBINARY"}"#, [r#""aGVsbG8=""#, r#""""#, r#""//4=""#, r#""AA==""#]),
    ("date", r#"{"name":"DATE"}"#, [r#""2013-02-10""#, r#""0001-01-01""#, r#""9999-12-31""#, r#""1969-12-31""#]),
    ("time", r#"{"name":"TIME"}"#, [r#""20:00:00.123""#, r#""00:00:00.000""#, r#""23:59:59.999""#, r#""20:00:00""#]),
    ("timestamp", r#"{"name":"TIMESTAMP"}"#, [
        r#""2013-02-10 20:00:00.000""#,
        r#""0001-01-01 00:00:00.000""#,
        r#""9999-12-31 23:59:59.999""#,
        r#""1969-12-31 23:59:59.999""#,
    ]),
    ("year_interval", r#"{"name":"INTERVAL YEAR TO MONTH"}"#, [r#""+001-02""#, r#""-9999-11""#, r#""+9999-11""#, r#""-000-01""#]),
    ("day_interval", r#"{"name":"INTERVAL DAY TO SECOND"}"#, [
        r#""-003 04:05:06.789""#,
        r#""-99999 23:59:59.999""#,
        r#""+99999 23:59:59.999""#,
        r#""+000 00:00:00.001""#,
    ]),
    (
        "list",
        r#"{"name":"LIST","subSchema":[{"type":{"name":"BIGINT"}}]}"#,
        ["[1,2,3]", "[]", "[9223372036854775807]", "[1,null]"],
    ),
    (
        "struct",
        r#"{"name":"STRUCT","subSchema":[{"name":"a","type":{"name":"BIGINT"}},
            {"name":"b","type":{"name":"LIST","subSchema":[{"type":{"name":"VARCHAR"}}]}}]}"#,
        [r#"{"a":1,"b":["x","y"]}"#, r#"{"b":[]}"#, r#"{"a":9223372036854775807}"#, "{}"],
    ),
    (
        "map",
        r#"{"name":"MAP","subSchema":[{"type":{"name":"STRUCT","subSchema":[
            {"name":"key","type":{"name":"VARCHAR"}},{"name":"value","type":{"name":"BIGINT"}}]}}]}"#,
        [r#"{"x":1,"y":2}"#, "{}", r#"{"id":9223372036854775807}"#, r#"{"":0}"#],
    ),
    (
        "union",
        r#"{"name":"UNION","subSchema":[{"type":{"name":"BIGINT"}},{"type":{"name":"VARCHAR"}}]}"#,
        ["1", r#""one""#, "9223372036854775807", r#""1""#],
    ),
];

pub(super) fn table() -> Table {
    let fields = COLUMNS.iter().map(|(name, kind, _)| {
        json!({ "name": name, "type": kind.parse::<serde_json::Value>().expect("the type is JSON") })
    });
    let row = |n: usize| {
        let cells = COLUMNS
            .map(|(name, _, values)| format!("\"{name}\":{}", values.get(n).unwrap_or(&"null")));
        format!("{{{}}}", cells.join(","))
    };
    Table::Literal(fields.collect(), (0..5).map(row).collect())
}
