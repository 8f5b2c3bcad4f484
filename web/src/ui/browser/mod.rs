//! The page's side of the JavaScript boundary. No `JsValue` gets past this module.

pub mod address;
pub mod attention;
pub mod calendar;
pub mod clipboard;
pub mod code_mirror;
pub mod dom;
pub mod folder;
pub mod plotter;
pub mod pooled;
pub mod sign_in_window;
pub mod storage;
pub mod stray_input;

use jobdeck_core::Millis;
use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::HtmlAnchorElement;

pub fn now() -> Millis {
    js_sys::Date::now() as Millis
}

/// 128 unguessable bits, in hexadecimal.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    window()
        .crypto()
        .and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes))
        .expect("every browser that runs wasm has getRandomValues");
    format!("{:032x}", u128::from_le_bytes(bytes))
}

/// The width and height of the window.
pub fn viewport() -> (f64, f64) {
    let root = document().document_element();
    root.map_or((0.0, 0.0), |root| (root.client_width().into(), root.client_height().into()))
}

/// Saves the file at `address`, a `blob:` URL from the worker, under `name`.
pub fn download(address: &str, name: &str) {
    if let Ok(link) = document().create_element("a") {
        let link: HtmlAnchorElement = link.unchecked_into();
        link.set_href(address);
        link.set_download(name);
        link.click();
    }
}

/// Saves `text` as a file.
pub fn download_text(text: &str, name: &str) {
    let blob = web_sys::Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into()));
    if let Ok(address) = blob.and_then(|blob| web_sys::Url::create_object_url_with_blob(&blob)) {
        download(&address, name);
        _ = web_sys::Url::revoke_object_url(&address);
    }
}
