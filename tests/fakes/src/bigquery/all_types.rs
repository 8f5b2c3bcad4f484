//! A result with every BigQuery type: a typical row, the least values, the greatest, odd ones, NULLs.

use serde_json::{Value, json};

use super::TimestampFormat;
use crate::data::Table;

const TYPICAL_MICROS: i64 = 1_703_357_814_940_265;
const LEAST_MICROS: i64 = -62_135_596_800_000_000;
const GREATEST_MICROS: i64 = 253_402_300_799_999_999;

/// The name, the type and the first four values of each plain column.
#[rustfmt::skip]
const SCALARS: [(&str, &str, [&str; 4]); 14] = [
    ("int64", "INTEGER", ["9162371277713859723", "-9223372036854775808", "9223372036854775807", "0"]),
    ("float64", "FLOAT", ["0.1", "-1.7976931348623157E308", "1.7976931348623157E308", "4.9E-324"]),
    ("non_finite", "FLOAT", ["NaN", "-Infinity", "Infinity", "-0.0"]),
    ("numeric", "NUMERIC", [
        "123.45",
        "-99999999999999999999999999999.999999999",
        "99999999999999999999999999999.999999999",
        "0.000000001",
    ]),
    ("bignumeric", "BIGNUMERIC", [
        "1",
        "-578960446186580977117854925043439539266.34992332820282019728792003956564819968",
        "578960446186580977117854925043439539266.34992332820282019728792003956564819967",
        "0.00000000000000000000000000000000000001",
    ]),
    ("bool", "BOOLEAN", ["true", "false", "true", "false"]),
    ("string", "STRING", ["Zürich 東京 🦆", "", "=1+1 <b>\"a\",\tb\\\nc</b>", "NULL"]),
    ("bytes", "BYTES", ["aGVsbG8=", "", "//4=", "AA=="]),
    ("date", "DATE", ["2023-12-23", "0001-01-01", "9999-12-31", "1969-12-31"]),
    ("time", "TIME", ["18:56:54.940265", "00:00:00", "23:59:59.999999", "18:56:54"]),
    ("datetime", "DATETIME", [
        "2023-12-23T18:56:54.940265",
        "0001-01-01T00:00:00",
        "9999-12-31T23:59:59.999999",
        "2024-02-29T12:00:00",
    ]),
    ("geography", "GEOGRAPHY", [
        "POINT(-50 90)",
        "POINT(-180 -90)",
        "LINESTRING(0 0, 180 90)",
        "GEOMETRYCOLLECTION EMPTY",
    ]),
    ("json", "JSON", [r#"{"a":[1,"b"]}"#, "-9223372036854775808", r#"{"id":18446744073709551615}"#, "null"]),
    ("interval", "INTERVAL", [
        "1-6 15 0:0:0",
        "-10000-0 -3660000 -87840000:0:0",
        "10000-0 3660000 87840000:0:0",
        "-1-2 3 -4:5:6.5",
    ]),
];

pub(super) fn table(format: TimestampFormat) -> Table {
    let scalars = SCALARS.map(|(name, kind, values)| (field(name, kind), values.map(Value::from)));
    let columns: Vec<_> = scalars.into_iter().chain(times(format)).chain(nested()).collect();
    let row = |n: usize| {
        let cell = |(field, values): &(Value, [Value; 4])| match values.get(n) {
            Some(value) => value.clone(),
            None if field["mode"] == "REPEATED" => json!([]),
            None => Value::Null,
        };
        record(columns.iter().map(cell)).to_string()
    };
    let rows = (0..5).map(row).collect();
    Table::Literal(columns.into_iter().map(|(field, _)| field).collect(), rows)
}

fn times(format: TimestampFormat) -> [(Value, [Value; 4]); 4] {
    let instants = [TYPICAL_MICROS, LEAST_MICROS, GREATEST_MICROS, -19_954_383_398_377_106];
    let instants = instants.map(|micros| format.text(micros));
    let range = |name: &str, element: &str, [typical, least, greatest]: [&str; 3]| {
        let mut field = field(name, "RANGE");
        field["rangeElementType"] = json!({ "type": element });
        let open = "UNBOUNDED";
        let ends = [(typical, open), (open, typical), (least, greatest), (open, open)];
        (field, ends.map(|(start, end)| format!("[{start}, {end})").into()))
    };
    let datetimes = ["2020-01-01T12:00:00", "0001-01-01T00:00:00", "9999-12-31T23:59:59.999999"];
    [
        (field("timestamp", "TIMESTAMP"), instants.clone().map(Value::from)),
        range("date_range", "DATE", ["2020-01-01", "0001-01-01", "9999-12-31"]),
        range("datetime_range", "DATETIME", datetimes),
        range("timestamp_range", "TIMESTAMP", [&instants[0], &instants[1], &instants[2]]),
    ]
}

fn nested() -> [(Value, [Value; 4]); 3] {
    let actor = json!({ "name": "record", "type": "RECORD", "fields": [
        field("id", "INTEGER"), field("email", "STRING"),
    ]});
    let orders = json!({ "name": "records", "type": "RECORD", "mode": "REPEATED", "fields": [
        field("total", "NUMERIC"), { "name": "tags", "type": "STRING", "mode": "REPEATED" },
    ]});
    let order = |total: Value, tags: &[&str]| record([total, array(tags.iter().copied())]);
    [
        (
            actor,
            [
                record(["7", "a@example.com"]),
                record(["-9223372036854775808", ""]),
                record([Some("9223372036854775807"), None]),
                record([Value::Null, Value::Null]),
            ],
        ),
        (
            json!({ "name": "array", "type": "INTEGER", "mode": "REPEATED" }),
            [array(["1", "2", "3"]), json!([]), array(["9223372036854775807"]), array(["0", "0"])],
        ),
        (
            orders,
            [
                array([order("9.99".into(), &["new", "gift"]), order("1".into(), &[])]),
                json!([]),
                array([order("0.000000001".into(), &[""])]),
                array([order(Value::Null, &[])]),
            ],
        ),
    ]
}

fn field(name: &str, kind: &str) -> Value {
    json!({ "name": name, "type": kind, "mode": "NULLABLE" })
}

fn array(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    items.into_iter().map(|item| json!({ "v": item.into() })).collect()
}

fn record(cells: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    json!({ "f": array(cells) })
}
