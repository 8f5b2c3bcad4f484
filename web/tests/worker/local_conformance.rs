//! What every engine must do, on Local.

use jobdeck_core::connection::Connection;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::cases::{self, Server};

macro_rules! on_local {
    ($case:ident) => {
        #[wasm_bindgen_test]
        async fn $case() {
            cases::$case(&local()).await;
        }
    };
}

cases::each_case!(on_local);

fn local() -> Server {
    let values = [
        ("9007199254740993", "9007199254740993"),
        ("32198334098493770513452193445", "32198334098493770513452193445"),
        ("12345678901234567890.123456789::DECIMAL(38,9)", "12345678901234567890.123456789"),
        ("[1.5, 2.5]", "[1.5, 2.5]"),
        ("TIMESTAMP '2025-03-09 02:30:00'", "2025-03-09 02:30:00"),
        ("DATE '2025-01-01'", "2025-01-01"),
        ("NULL::VARCHAR", "∅"),
        ("''", ""),
        ("'NULL'", "NULL"),
        ("NULL", "∅"),
        (
            "[{'name': 'Bob', 'tags': ['x', NULL]}, NULL]",
            r#"[{"name": "Bob", "tags": ["x", null]}, null]"#,
        ),
        ("[]::INT[]", "[]"),
        ("NULL::INT[]", "∅"),
        ("to_microseconds(9223372036854775807)", "2562047788:00:54.775807"),
        ("'12:00:00.123456789'::TIME_NS", "12:00:00.123456789"),
        ("1.5::VARIANT", "1.5"),
        ("row(1, 'a'::ENUM('a'))", r#"{"column_1": 1, "column_2": "a"}"#),
    ];
    Server {
        platform: jobdeck_web::worker::platform(),
        connection: Connection::new("Local", "local"),
        values: values.map(|(value, text)| (format!("SELECT {value} AS v"), text)).into(),
        count_to: |end| format!("SELECT range AS n FROM range({end})"),
        unknown_column: "SELECT nope",
        slow: "SELECT sum(hash(range)) FROM range(1000000000000)",
        write_three_rows: &[
            "CREATE OR REPLACE TABLE conformance (n BIGINT)",
            "INSERT INTO conformance VALUES (1), (2), (3)",
        ],
        _running: None,
    }
}
