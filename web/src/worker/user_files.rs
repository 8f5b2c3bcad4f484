//! The user's files. The page posts each as `[id, file]`, which moves no bytes.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    ops::Range,
    rc::Rc,
};

use async_trait::async_trait;
use jobdeck_core::{
    Error, Result,
    port::{UserFile, UserFiles},
};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{EventTarget, File, MessageEvent};

thread_local! {
    static FILES: RefCell<HashMap<String, File>> = RefCell::default();
}

/// Keeps each file that `page` posts.
pub fn receive_from(page: &EventTarget) {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(|it: MessageEvent| keep_file(&it.data()));
    _ = page.add_event_listener_with_callback("message", listener.into_js_value().unchecked_ref());
}

/// Keeps the file of a `message` that is `[id, file]`.
pub fn keep_file(message: &JsValue) {
    if let Some(pair) = message.dyn_ref::<Array>()
        && let (Some(id), Ok(file)) = (pair.get(0).as_string(), pair.get(1).dyn_into())
    {
        FILES.with_borrow_mut(|files| files.insert(id, file));
    }
}

pub fn get(id: &str) -> Option<File> {
    FILES.with_borrow(|files| files.get(id).cloned())
}

pub struct Posted;

impl UserFiles for Posted {
    fn find(&self, id: &str) -> Option<Rc<dyn UserFile>> {
        get(id).map(open)
    }
}

pub fn open(file: File) -> Rc<dyn UserFile> {
    Rc::new(Handle { file, ahead: Cell::default() })
}

/// A longer range is not read on a guess.
const MOST_AHEAD: u64 = 8 << 20;

struct Handle {
    file: File,
    /// The range after the one that was read last. It comes while that one is worked on.
    ahead: Cell<Option<(Range<u64>, JsFuture)>>,
}

impl Handle {
    fn begin(&self, range: &Range<u64>) -> Result<JsFuture, JsValue> {
        let part = self.file.slice_with_f64_and_f64(range.start as f64, range.end as f64)?;
        Ok(part.array_buffer().into())
    }
}

#[async_trait(?Send)]
impl UserFile for Handle {
    async fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let unreadable = |_| {
            let name = self.file.name();
            Error::Invalid(format!(
                "{name} cannot be read. If it was changed or moved, choose it again."
            ))
        };
        let reading = match self.ahead.take() {
            Some((guessed, reading)) if guessed == range => reading,
            _ => self.begin(&range).map_err(unreadable)?,
        };
        let length = range.end.saturating_sub(range.start);
        if length <= MOST_AHEAD {
            let next = range.end..range.end + length;
            self.ahead.set(self.begin(&next).ok().map(|reading| (next, reading)));
        }
        Ok(Uint8Array::new(&reading.await.map_err(unreadable)?).to_vec())
    }

    fn address(&self) -> Option<String> {
        super::files::address_of(&self.file).ok()
    }
}
