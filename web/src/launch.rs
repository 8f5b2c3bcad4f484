//! What a binary takes over from the script that started it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./bundles/launch.js")]
extern "C" {
    /// A running worker: at first the one that has been loading beside the page, then a new one.
    ///
    /// It takes messages at once. It fires `error` when it has stopped for good.
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker() -> web_sys::Worker;
}

#[wasm_bindgen(raw_module = "./bundles/rest.js")]
extern "C" {
    #[wasm_bindgen(js_name = linkRest)]
    fn link_rest_to(starter: JsValue);
}

/// Supplies the functions that `jobdeck-split` took out of this binary. Their stubs call it first.
#[wasm_bindgen]
pub fn link_rest() {
    static IS_LINKED: AtomicBool = AtomicBool::new(false);
    if !IS_LINKED.load(Relaxed) {
        link_rest_to(wasm_bindgen::exports());
        IS_LINKED.store(true, Relaxed);
    }
}
