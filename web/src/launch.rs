//! What the page takes over from the script that started it.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./bundles/launch.js")]
extern "C" {
    /// A running worker: at first the one that has been loading beside the page, then a new one.
    ///
    /// It takes messages at once. It fires `error` when it has stopped for good.
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> web_sys::Worker;
}

#[wasm_bindgen(raw_module = "./bundles/draft.js")]
extern "C" {
    /// Removes the editor that a slow start shows, and gives what was typed in it.
    #[wasm_bindgen(js_name = takeDraft)]
    pub fn take_draft() -> String;
}
