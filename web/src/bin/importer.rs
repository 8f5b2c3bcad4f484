//! The file readers' binary, which the worker loads for the first import.

use std::rc::Rc;

use futures::{
    StreamExt,
    lock::Mutex,
    stream::{AbortHandle, LocalBoxStream, abortable},
};
use jobdeck_web::worker;
use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

fn main() {
    worker::report_panics();
}

#[wasm_bindgen]
extern "C" {
    /// A function that copies bytes straight out of this binary's memory.
    pub type Receiver;
    #[wasm_bindgen(method)]
    fn call(this: &Receiver, context: JsValue, bytes: &[u8]);
}

/// The replies to one request. Freeing them ends the work.
#[wasm_bindgen]
pub struct Replies(Rc<Mutex<LocalBoxStream<'static, Vec<u8>>>>, AbortHandle);

#[wasm_bindgen]
impl Replies {
    /// `files` has an `[id, file]` for each that the request names.
    #[wasm_bindgen(constructor)]
    pub fn new(request: String, files: Array) -> Self {
        for pair in files {
            worker::keep_file(&pair);
        }
        let (replies, abort) =
            abortable(jobdeck_workbench::import::serve(worker::platform(), request));
        Self(Rc::new(Mutex::new(replies.boxed_local())), abort)
    }

    /// Ends once `receiver` has been given the next one, or there is none.
    pub fn take(&self, receiver: Receiver) -> Promise {
        let replies = self.0.clone();
        future_to_promise(async move {
            if let Some(reply) = replies.lock().await.next().await {
                receiver.call(JsValue::NULL, &reply);
            }
            Ok(JsValue::UNDEFINED)
        })
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        self.1.abort();
    }
}
