//! The address bar.

use leptos::prelude::window;
use wasm_bindgen::JsValue;

/// The absolute URL of the page's folder.
pub fn site() -> String {
    let location = window().location();
    let path = location.pathname().unwrap_or_default();
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    format!("{}{folder}/", location.origin().unwrap_or_default())
}

pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// Removes the fragment from the address bar and from this entry of the session's history.
pub fn clear_fragment() {
    let address = window().location().href().unwrap_or_default();
    if let (Some((bare, _)), Ok(history)) = (address.split_once('#'), window().history()) {
        _ = history.replace_state_with_url(&JsValue::NULL, "", Some(bare));
    }
}
