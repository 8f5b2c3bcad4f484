//! The folder of saved queries, through the File System Access API.

use async_trait::async_trait;
use jobdeck_core::{Error, Result};
use jobdeck_workbench::{
    host::{FolderEntry, QueryFolder},
    protocol::FolderAccess,
};
use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use super::js::Thrown;

#[wasm_bindgen(raw_module = "./bundles/store.js")]
extern "C" {
    #[wasm_bindgen(js_name = QueryFolder)]
    type Handle;

    #[wasm_bindgen(constructor, js_class = QueryFolder)]
    fn new() -> Handle;

    #[wasm_bindgen(method, catch)]
    async fn access(this: &Handle) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    async fn list(this: &Handle, path: &str, suffix: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    async fn read(this: &Handle, path: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch)]
    async fn write(this: &Handle, path: &str, bytes: Uint8Array) -> Result<(), JsValue>;
}

pub struct ChosenFolder(Handle);

impl ChosenFolder {
    pub fn new() -> Self {
        Self(Handle::new())
    }
}

#[async_trait(?Send)]
impl QueryFolder for ChosenFolder {
    async fn access(&self) -> Result<FolderAccess> {
        parse(self.0.access().await)
    }

    async fn list(&self, path: &str, suffix: &str) -> Result<Vec<FolderEntry>> {
        parse(self.0.list(path, suffix).await)
    }

    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let bytes = self.0.read(path).await.map_err(failure)?;
        Ok(bytes.dyn_ref().map(Uint8Array::to_vec))
    }

    async fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.0.write(path, bytes.into()).await.map_err(failure)
    }
}

fn parse<T: DeserializeOwned>(json: Result<JsValue, JsValue>) -> Result<T> {
    serde_json::from_str(&json.map_err(failure)?.as_string().unwrap_or_default())
        .map_err(Error::malformed)
}

fn failure(thrown: JsValue) -> Error {
    let thrown = Thrown::of(thrown);
    Error::Invalid(match thrown.name().as_deref() {
        Some("NotAllowedError") => "The browser has not been allowed to use the folder.".into(),
        Some("NotFoundError") => "The folder has been moved or deleted.".into(),
        _ => format!("The folder cannot be used: {}.", thrown.text().trim_end_matches('.')),
    })
}
