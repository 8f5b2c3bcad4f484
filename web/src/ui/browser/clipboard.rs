//! Copying and pasting.

use jobdeck_core::{Error, Result};
use js_sys::{Array, Object, Reflect};
use leptos::{ev, prelude::*};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, ClipboardEvent};

#[wasm_bindgen]
extern "C" {
    type ClipboardItem;

    #[wasm_bindgen(constructor, catch)]
    fn new(parts: &Object) -> Result<ClipboardItem, JsValue>;

    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn exec_command(name: &str) -> bool;

    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn exec_command_with(name: &str, shows_ui: bool, value: &str) -> bool;
}

/// Puts `text` on the clipboard, with `html` beside it for programs that prefer that.
pub async fn write(text: String, html: Option<String>) -> Result<()> {
    let mut parts = vec![("text/plain", text)];
    parts.extend(html.map(|html| ("text/html", html)));
    // A site served over plain HTTP has no clipboard API.
    let done = match window().is_secure_context() {
        true => write_item(&parts).await.is_ok(),
        false => write_by_event(parts),
    };
    let refusal = "The browser refused to copy. Keep this tab in front and copy again.";
    if done { Ok(()) } else { Err(Error::Invalid(refusal.into())) }
}

/// The text on the clipboard, if the browser and the user allow it.
pub async fn read() -> Result<String> {
    let refusal = "The browser keeps the clipboard to itself. Click outside the editor, and paste.";
    let mut text = None;
    if window().is_secure_context() {
        text = JsFuture::from(window().navigator().clipboard().read_text()).await.ok();
    }
    text.and_then(|text| text.as_string()).ok_or_else(|| Error::Invalid(refusal.into()))
}

/// Pasted text, as if the user had picked it.
pub fn as_file(text: &str, name: &str) -> Option<web_sys::File> {
    web_sys::File::new_with_str_sequence(&Array::of1(&text.into()), name).ok()
}

async fn write_item(parts: &[(&str, String)]) -> Result<JsValue, JsValue> {
    let blobs = Object::new();
    for (media_type, text) in parts {
        let options = BlobPropertyBag::new();
        options.set_type(media_type);
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options)?;
        Reflect::set(&blobs, &(*media_type).into(), &blob)?;
    }
    let items = Array::of1(&ClipboardItem::new(&blobs)?.into());
    JsFuture::from(window().navigator().clipboard().write(&items)).await
}

fn write_by_event(parts: Vec<(&'static str, String)>) -> bool {
    let listener = window_event_listener(ev::copy, move |event| {
        let Some(data) = event.unchecked_ref::<ClipboardEvent>().clipboard_data() else { return };
        for (media_type, text) in &parts {
            _ = data.set_data(media_type, text);
        }
        event.prevent_default();
    });
    let done = exec_command("copy");
    listener.remove();
    done
}

/// Has a paste insert what `rewrite` makes of its text, if anything. Undo takes it back.
pub fn rewrite_paste(paste: &web_sys::Event, rewrite: fn(&str) -> Option<String>) {
    let data = paste.unchecked_ref::<ClipboardEvent>().clipboard_data();
    if let Some(text) = data.and_then(|data| rewrite(&data.get_data("text/plain").ok()?))
        && exec_command_with("insertText", false, &text)
    {
        paste.prevent_default();
    }
}
