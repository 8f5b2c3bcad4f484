//! Durable storage, in IndexedDB.

use async_trait::async_trait;
use jobdeck_core::{Error, Result};
use jobdeck_workbench::host::{Collection, Store, Write};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::js::Thrown;

#[wasm_bindgen(raw_module = "./bundles/store.js")]
extern "C" {
    type Shelves;
    #[wasm_bindgen(constructor)]
    fn new(name: &str, collections: Vec<String>) -> Shelves;
    #[wasm_bindgen(method, catch)]
    async fn get(this: &Shelves, collection: &str, key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn scan(
        this: &Shelves,
        collection: &str,
        after: Option<&str>,
        limit: u32,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    async fn commit(this: &Shelves, writes: Array) -> Result<(), JsValue>;
}

pub struct IndexedDb(Shelves);

impl IndexedDb {
    pub fn new(name: &str, collections: &[Collection]) -> Self {
        Self(Shelves::new(name, collections.iter().map(|it| it.name().into()).collect()))
    }
}

#[async_trait(?Send)]
impl Store for IndexedDb {
    async fn get(&self, collection: Collection, key: &str) -> Result<Option<String>> {
        Ok(self.0.get(collection.name(), key).await.map_err(storage_error)?.as_string())
    }

    async fn scan(
        &self,
        collection: Collection,
        after: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>> {
        // To IndexedDB a limit of zero means none.
        if limit == 0 {
            return Ok(Vec::new());
        }
        let found = self.0.scan(collection.name(), after, limit).await.map_err(storage_error)?;
        let found: Array = found.unchecked_into();
        let mut texts = found.iter().map(|text| text.as_string().unwrap_or_default());
        Ok(std::iter::from_fn(|| texts.next().zip(texts.next())).collect())
    }

    async fn commit(&self, writes: Vec<Write>) -> Result<()> {
        let writes = writes.into_iter().map(|Write { collection, key, value }| {
            Array::of3(&collection.name().into(), &key.into(), &value.into())
        });
        self.0.commit(writes.collect()).await.map_err(storage_error)
    }
}

pub fn storage_error(thrown: JsValue) -> Error {
    let thrown = Thrown::of(thrown);
    match thrown.name().as_deref() {
        Some("QuotaExceededError") => Error::StorageFull,
        _ => Error::Storage(thrown.text().trim_end_matches('.').into()),
    }
}
