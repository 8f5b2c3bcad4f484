//! Small pieces of the JavaScript boundary that several ports share.

use jobdeck_core::port::Random;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, AbortSignal, EventTarget, MessageEvent};

#[wasm_bindgen]
extern "C" {
    /// What a failed call throws: an `Error` or a `DOMException`.
    pub type Thrown;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Thrown) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Thrown) -> Option<String>;

    #[wasm_bindgen(js_name = reportError)]
    pub fn report_error(error: &JsValue);

    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_at_random(bytes: &mut [u8]);
}

impl Thrown {
    pub fn of(value: JsValue) -> Self {
        value.unchecked_into()
    }

    /// The error's own words.
    pub fn text(&self) -> String {
        self.message().filter(|text| !text.is_empty()).or(self.name()).unwrap_or_default()
    }
}

/// Aborts its signal when dropped.
pub struct AbortOnDrop {
    controller: AbortController,
    is_armed: bool,
}

impl AbortOnDrop {
    pub fn new() -> Self {
        let controller = AbortController::new().expect("its constructor has no way to fail");
        Self { controller, is_armed: true }
    }

    pub fn signal(&self) -> AbortSignal {
        self.controller.signal()
    }

    /// For work that has ended. To abort makes an exception, whose stack trace is slow to take.
    pub fn disarm(mut self) {
        self.is_armed = false;
    }
}

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        if self.is_armed {
            self.controller.abort();
        }
    }
}

/// Calls `hear` with each text that `source` is sent, for as long as the worker lives.
pub fn on_message(source: &EventTarget, hear: impl Fn(&str) + 'static) {
    on_event(source, "message", move |data| {
        if let Some(text) = data.as_string() {
            hear(&text);
        }
    });
}

/// Calls `handle` with the data of each `MessageEvent` of this `name`.
pub fn on_event(source: &EventTarget, name: &str, handle: impl Fn(JsValue) + 'static) {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |it: MessageEvent| handle(it.data()));
    _ = source.add_event_listener_with_callback(name, listener.into_js_value().unchecked_ref());
}

pub struct CryptoRandom;

impl Random for CryptoRandom {
    fn next_u64(&self) -> u64 {
        let mut bytes = [0; 8];
        fill_at_random(&mut bytes);
        u64::from_le_bytes(bytes)
    }
}
