//! The embedded database: DuckDB-WASM, in a worker of this browser tab or of another.

use std::{collections::BTreeMap, rc::Rc};

use async_trait::async_trait;
use jobdeck_core::{
    json::to_json,
    port::{
        Checkpoint, Database, DatabaseConnection, DatabaseError, DatabaseFile, DatabaseStorage,
        Fetched,
    },
};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::File;

use super::{js::Thrown, user_files};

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

impl Open {
    async fn call(&self, method: &str, text: &str) -> Reply<JsValue> {
        self.0.send(method, Some(text), None).await.map_err(error)
    }
}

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

    fn is_lost(&self) -> bool {
        self.0.lost()
    }

    async fn hold(&self, names: Vec<String>) {
        // It fails only once DuckDB has stopped, and they have ended with it.
        _ = self.call("hold", &to_json(&names)).await;
    }

    async fn is_held(&self, name: &str) -> Reply<bool> {
        Ok(self.call("is-held", name).await?.is_truthy())
    }
}

#[async_trait(?Send)]
impl DatabaseStorage for Open {
    fn unsaved(&self) -> Option<String> {
        self.0.unsaved()
    }

    async fn download_extension(&self, name: &str) -> Reply<()> {
        self.call("download-extension", name).await.map(drop)
    }

    async fn checkpoint(&self, sql: &str) -> Reply<Checkpoint> {
        Ok(match self.call("checkpoint", sql).await?.as_string().as_deref() {
            Some("done") => Checkpoint::Done,
            Some("full") => Checkpoint::Full,
            _ => Checkpoint::Busy,
        })
    }

    async fn commit_by_checkpoint(
        &self,
        sql: &str,
        checkpoints: &BTreeMap<String, String>,
    ) -> Reply<bool> {
        let checkpoints = Uint8Array::from(serde_json::json!(checkpoints).to_string().as_bytes());
        let reply = self.0.send("commit-by-checkpoint", Some(sql), Some(checkpoints)).await;
        Ok(reply.map_err(error)?.is_truthy())
    }

    async fn try_lock(&self) -> Reply<bool> {
        Ok(self.call("lock", "").await?.is_truthy())
    }

    fn unlock(&self) {
        self.0.tell("unlock");
    }

    async fn list_databases(&self) -> Reply<Vec<String>> {
        let paths = Array::from(&self.call("list-databases", "").await?);
        Ok(paths.iter().filter_map(|path| path.as_string()).collect())
    }

    async fn open_database(&self, path: &str) -> Reply<()> {
        self.call("open-database", path).await.map(drop)
    }

    async fn close_database(&self, path: &str) -> Reply<()> {
        self.call("close-database", path).await.map(drop)
    }

    async fn replace_database(&self, path: &str) -> Reply<()> {
        self.call("replace-database", path).await.map(drop)
    }

    async fn remove_database(&self, path: &str) -> Reply<()> {
        self.call("remove-database", path).await.map(drop)
    }

    async fn database_files(&self, path: &str) -> Reply<Vec<DatabaseFile>> {
        self.call("database-files", path).await.map(files)
    }

    async fn clear_log(&self, path: &str) -> Reply<()> {
        self.call("clear-log", path).await.map(drop)
    }

    async fn keep_headroom(&self) -> Reply<()> {
        self.call("keep-headroom", "").await.map(drop)
    }

    fn release_headroom(&self) {
        self.0.tell("release-headroom");
    }

    async fn take_outputs(&self) -> Reply<Vec<DatabaseFile>> {
        self.call("take-outputs", "").await.map(files)
    }

    fn discard_outputs(&self) {
        self.0.tell("discard-outputs");
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.0.tell("close");
    }
}

fn bytes(reply: Result<JsValue, JsValue>) -> Reply<Option<Vec<u8>>> {
    Ok(reply.map_err(error)?.dyn_ref().map(Uint8Array::to_vec))
}

fn files(list: JsValue) -> Vec<DatabaseFile> {
    let described = |file: File| DatabaseFile {
        path: file.name(),
        size: file.size() as u64,
        content: user_files::open(file),
    };
    Array::from(&list).iter().map(|file| described(file.unchecked_into())).collect()
}

fn error(thrown: JsValue) -> DatabaseError {
    let thrown = Thrown::of(thrown);
    match thrown.name().as_deref() {
        Some("Stopped") => DatabaseError::Stopped(thrown.text()),
        _ => DatabaseError::Sql(thrown.text()),
    }
}
