//! A result with Trino's plain types: a typical row, the least values, the greatest, odd ones, NULLs.

use super::rows::column;
use crate::data::Table;

/// The name, the type and the first four values of each column, as JSON text.
#[rustfmt::skip]
const COLUMNS: [(&str, &str, [&str; 4]); 8] = [
    ("boolean", "boolean", ["true", "false", "true", "false"]),
    ("bigint", "bigint", ["9007199254740993", "-9223372036854775808", "9223372036854775807", "0"]),
    ("decimal", "decimal(38, 2)", [
        r#""1.50""#,
        r#""-999999999999999999999999999999999999.99""#,
        r#""999999999999999999999999999999999999.99""#,
        r#""0.00""#,
    ]),
    ("double", "double", ["1.0E10", r#""-Infinity""#, r#""Infinity""#, r#""NaN""#]),
    ("varchar", "varchar", [r#""Zürich 東京 🦆""#, r#""""#, r#""=1+1 <b>\"a\"</b>""#, r#""NULL""#]),
    ("varbinary", "varbinary", [r#""aGVsbG8=""#, r#""""#, r#""//4=""#, r#""AA==""#]),
    ("date", "date", [r#""2013-02-10""#, r#""0001-01-01""#, r#""9999-12-31""#, r#""1969-12-31""#]),
    ("timestamp", "timestamp(12)", [
        r#""2013-02-10 20:00:00.000000000000""#,
        r#""0001-01-01 00:00:00.000000000000""#,
        r#""9999-12-31 23:59:59.999999999999""#,
        r#""1969-12-31 23:59:59.000000000001""#,
    ]),
];

pub(super) fn table() -> Table {
    let columns = COLUMNS.iter().map(|(name, type_name, _)| column(name, type_name));
    let row = |n: usize| {
        let cells = COLUMNS.map(|(_, _, values)| values.get(n).copied().unwrap_or("null"));
        format!("[{}]", cells.join(","))
    };
    Table::Literal(columns.collect(), (0..5).map(row).collect())
}
