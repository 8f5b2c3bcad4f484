//! The files of stored results, in the origin's private file system.

use std::ops::Range;

use async_trait::async_trait;
use jobdeck_core::Result;
use jobdeck_workbench::host::{Quota, ResultFiles};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::store::storage_error;

#[wasm_bindgen(raw_module = "./bundles/result-files.js")]
extern "C" {
    type ResultFolders;
    #[wasm_bindgen(constructor)]
    fn new(workspace: &str) -> ResultFolders;
    #[wasm_bindgen(method, catch)]
    async fn create(this: &ResultFolders, folder: &str, file: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn read(
        this: &ResultFolders,
        folder: &str,
        file: u32,
        start: f64,
        end: f64,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn remove(this: &ResultFolders, folder: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn folders(this: &ResultFolders) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn quota(this: &ResultFolders) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    type NewFile;
    #[wasm_bindgen(method, catch)]
    fn fill(this: &NewFile, bytes: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn remove(this: &NewFile) -> Result<(), JsValue>;
}

pub struct PrivateFiles(ResultFolders);

impl PrivateFiles {
    pub fn new(workspace: &str) -> Self {
        Self(ResultFolders::new(workspace))
    }
}

#[async_trait(?Send)]
impl ResultFiles for PrivateFiles {
    async fn write(&self, folder: &str, file: u32, bytes: &[u8]) -> Result<()> {
        let file: NewFile =
            self.0.create(folder, file).await.map_err(storage_error)?.unchecked_into();
        let written = file.fill(bytes).map_err(storage_error);
        if written.is_err() {
            _ = file.remove().await;
        }
        written
    }

    async fn read(&self, folder: &str, file: u32, range: Range<u64>) -> Result<Vec<u8>> {
        let bytes = self.0.read(folder, file, range.start as f64, range.end as f64).await;
        Ok(bytes.map_err(storage_error)?.unchecked_into::<Uint8Array>().to_vec())
    }

    async fn remove(&self, folder: &str) -> Result<()> {
        self.0.remove(folder).await.map_err(storage_error)
    }

    async fn folders(&self) -> Result<Vec<String>> {
        let names: Array = self.0.folders().await.map_err(storage_error)?.unchecked_into();
        Ok(names.iter().filter_map(|name| name.as_string()).collect())
    }

    async fn quota(&self) -> Result<Quota> {
        let figures: Array = self.0.quota().await.map_err(storage_error)?.unchecked_into();
        let bytes = |at| figures.get(at).as_f64().unwrap_or_default() as u64;
        Ok(Quota { total_bytes: bytes(0), used_bytes: bytes(1) })
    }
}
