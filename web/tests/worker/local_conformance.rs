//! What every engine must do, on Local.

use jobdeck_core::{check::Probes, connection::Connection, sql::Dialect};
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
    Server {
        platform: jobdeck_web::worker::platform(),
        connection: Connection::new("Local", "local"),
        probes: Probes::of(Dialect::DuckDb),
        write_three_rows: &[
            "CREATE OR REPLACE TABLE conformance (n BIGINT)",
            "INSERT INTO conformance VALUES (1), (2), (3)",
        ],
        _running: None,
    }
}
