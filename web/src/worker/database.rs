//! The embedded database: DuckDB-WASM, in a worker of this browser tab or of another.

use std::rc::Rc;

use async_trait::async_trait;
use jobdeck_core::port::{Database, DatabaseConnection, DatabaseError, Fetched};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use super::js::Thrown;

#[wasm_bindgen(raw_module = "./bundles/duckdb.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn connect(extensions: Option<&str>) -> Result<JsValue, JsValue>;

    type Connection;
    #[wasm_bindgen(method, catch)]
    async fn send(
        this: &Connection,
        method: &str,
        text: Option<&str>,
        bytes: Option<Uint8Array>,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn tell(this: &Connection, method: &str);
    #[wasm_bindgen(method, getter)]
    fn lost(this: &Connection) -> bool;
    #[wasm_bindgen(method, getter)]
    fn unsaved(this: &Connection) -> Option<String>;
}

type Reply<T> = Result<T, DatabaseError>;

pub struct DuckDb;

#[async_trait(?Send)]
impl Database for DuckDb {
    async fn connect(&self, extensions: Option<&str>) -> Reply<Rc<dyn DatabaseConnection>> {
        let stopped = |thrown| DatabaseError::Stopped(Thrown::of(thrown).text());
        Ok(Rc::new(Open(connect(extensions).await.map_err(stopped)?.unchecked_into())))
    }
}

struct Open(Connection);

#[async_trait(?Send)]
impl DatabaseConnection for Open {
    async fn run(&self, sql: &str) -> Reply<Vec<u8>> {
        bytes(self.0.send("run", Some(sql), None).await).map(Option::unwrap_or_default)
    }

    async fn run_with(&self, sql: &str, value: Option<&str>) -> Reply<()> {
        let values = Uint8Array::from(serde_json::json!([value]).to_string().as_bytes());
        bytes(self.0.send("bind", Some(sql), Some(values)).await).map(drop)
    }

    async fn start(&self, sql: &str) -> Reply<Option<Vec<u8>>> {
        bytes(self.0.send("start", Some(sql), None).await)
    }

    async fn poll(&self) -> Reply<Option<Vec<u8>>> {
        bytes(self.0.send("poll", None, None).await)
    }

    async fn fetch(&self) -> Reply<Fetched> {
        Ok(match bytes(self.0.send("fetch", None, None).await)? {
            None => Fetched::NotYet,
            Some(batch) if batch.is_empty() => Fetched::End,
            Some(batch) => Fetched::Batch(batch),
        })
    }

    fn abandon(&self) {
        self.0.tell("abandon");
    }

    async fn insert(&self, table: &str, stream: Vec<u8>) -> Reply<()> {
        let copy = Uint8Array::from(&*stream);
        drop(stream);
        bytes(self.0.send("insert", Some(table), Some(copy)).await).map(drop)
    }

    async fn checkpoint(&self) -> Reply<()> {
        bytes(self.0.send("checkpoint", None, None).await).map(drop)
    }

    fn is_lost(&self) -> bool {
        self.0.lost()
    }

    fn unsaved(&self) -> Option<String> {
        self.0.unsaved()
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.0.tell("close");
    }
}

fn bytes(reply: Result<JsValue, JsValue>) -> Reply<Option<Vec<u8>>> {
    match reply.map_err(Thrown::of) {
        Ok(value) => Ok(value.dyn_ref().map(Uint8Array::to_vec)),
        Err(thrown) if thrown.name().as_deref() == Some("Stopped") => {
            Err(DatabaseError::Stopped(thrown.text()))
        }
        Err(thrown) => Err(DatabaseError::Sql(thrown.text())),
    }
}
