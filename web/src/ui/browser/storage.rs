//! Small values that must be read or written at once. Everything here can be done without, so a
//! storage that is full or forbidden simply holds nothing.

use leptos::prelude::window;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

/// The browser's `sessionStorage` or `localStorage`.
#[derive(Clone, Copy)]
pub enum WebStorage {
    /// Until the browser tab closes.
    Session,
    Local,
}

impl WebStorage {
    fn storage(self) -> Option<web_sys::Storage> {
        match self {
            Self::Session => window().session_storage().ok()?,
            Self::Local => window().local_storage().ok()?,
        }
    }

    pub fn get<T: DeserializeOwned>(self, key: &str) -> Option<T> {
        serde_json::from_str(&self.storage()?.get_item(key).ok()??).ok()
    }

    /// Tells whether the value was kept.
    pub fn set(self, key: &str, value: &impl Serialize) -> bool {
        let stored = || self.storage()?.set_item(key, &serde_json::to_string(value).ok()?).ok();
        stored().is_some()
    }

    pub fn remove(self, key: &str) {
        if let Some(storage) = self.storage() {
            _ = storage.remove_item(key);
        }
    }

    pub fn keys(self) -> Vec<String> {
        let Some(storage) = self.storage() else { return Vec::new() };
        (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?).collect()
    }
}

/// Asks the browser not to evict the site's data. It may decline.
pub fn ask_to_persist() {
    if let Ok(answer) = window().navigator().storage().persist() {
        wasm_bindgen_futures::spawn_local(async { _ = JsFuture::from(answer).await });
    }
}

pub async fn read_bytes(file: &File) -> Option<Vec<u8>> {
    Some(js_sys::Uint8Array::new(&JsFuture::from(file.array_buffer()).await.ok()?).to_vec())
}
