//! The file readers' binary, which the worker loads for the first import.

use std::rc::Rc;

use futures::{
    StreamExt,
    lock::Mutex,
    stream::{AbortHandle, LocalBoxStream, abortable},
};
use jobdeck_web::worker;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

fn main() {
    worker::report_panics();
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

    /// The next one's bytes, or `undefined` after the last.
    pub fn take(&self) -> Promise {
        let replies = self.0.clone();
        future_to_promise(async move {
            let reply = replies.lock().await.next().await;
            Ok(reply.map(|bytes| Uint8Array::from(&*bytes)).into())
        })
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        self.1.abort();
    }
}
