//! The embedded database: DuckDB-WASM, in a worker of its own.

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
    async fn run(this: &Connection, sql: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn start(this: &Connection, sql: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn poll(this: &Connection) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn fetch(this: &Connection) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn abandon(this: &Connection);
    #[wasm_bindgen(method)]
    fn close(this: &Connection);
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
        bytes(self.0.run(sql).await).map(Option::unwrap_or_default)
    }

    async fn start(&self, sql: &str) -> Reply<Option<Vec<u8>>> {
        bytes(self.0.start(sql).await)
    }

    async fn poll(&self) -> Reply<Option<Vec<u8>>> {
        bytes(self.0.poll().await)
    }

    async fn fetch(&self) -> Reply<Fetched> {
        Ok(match bytes(self.0.fetch().await)? {
            None => Fetched::NotYet,
            Some(batch) if batch.is_empty() => Fetched::End,
            Some(batch) => Fetched::Batch(batch),
        })
    }

    fn abandon(&self) {
        self.0.abandon();
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.0.close();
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
