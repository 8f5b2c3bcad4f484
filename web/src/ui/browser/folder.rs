//! Choosing the folder of saved queries. Each call must follow a click or a key at once.

use jobdeck_core::{Error, Result};
use wasm_bindgen::prelude::*;
use web_sys::DomException;

#[wasm_bindgen(raw_module = "./bundles/store.js")]
extern "C" {
    #[wasm_bindgen(js_name = canChooseFolder)]
    pub fn can_choose() -> bool;

    #[wasm_bindgen(catch, js_name = chooseFolder)]
    async fn choose_folder() -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = allowFolder)]
    async fn allow_folder() -> Result<(), JsValue>;

    #[wasm_bindgen(catch, js_name = forgetFolder)]
    async fn forget_folder() -> Result<(), JsValue>;
}

/// Tells whether the user has chosen another folder than before.
pub async fn choose() -> Result<bool> {
    outcome(choose_folder().await.map(|is_other| is_other.is_truthy()))
}

/// Has the browser ask whether the chosen folder may be used again.
pub async fn allow() -> Result<()> {
    outcome(allow_folder().await)
}

pub async fn forget() -> Result<()> {
    outcome(forget_folder().await)
}

fn outcome<T: Default>(done: Result<T, JsValue>) -> Result<T> {
    match done.map_err(JsValue::unchecked_into::<DomException>) {
        // The user has closed the browser's dialog.
        Err(thrown) if thrown.name() == "AbortError" => Ok(T::default()),
        Err(thrown) => {
            Err(Error::Invalid(format!("The folder cannot be used. {}", thrown.message())))
        }
        Ok(value) => Ok(value),
    }
}
