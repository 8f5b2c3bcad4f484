//! The real worker behind the [`Backend`](super::Backend).

use std::cell::RefCell;

use jobdeck_core::port::FileRef;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, File, MessageEvent, Worker};

use super::{Inbox, Outbox};
use crate::{launch::start_worker, ui::browser::random_id};

thread_local! {
    static LATEST: RefCell<Option<Worker>> = const { RefCell::new(None) };
    /// Each is `[id, file]`. A worker that takes the place of a dead one gets them all again.
    static FILES: RefCell<Vec<Array>> = const { RefCell::new(Vec::new()) };
}

/// Lets the worker read `file`, until the page is closed. Calls may name it at once.
pub fn hand_over(file: &File) -> FileRef {
    let id = random_id();
    let message = Array::of2(&id.as_str().into(), file);
    if let Some(worker) = LATEST.with_borrow(Clone::clone) {
        _ = worker.post_message(&message);
    }
    FILES.with_borrow_mut(|files| files.push(message));
    FileRef { id, name: file.name(), size: file.size() as u64 }
}

struct Running {
    worker: Worker,
    listener: Closure<dyn Fn(Event)>,
}

impl Running {
    fn listen(&self, listening: bool) {
        let listener = listening.then(|| self.listener.as_ref().unchecked_ref());
        self.worker.set_onmessage(listener);
        self.worker.set_onerror(listener);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.listen(false);
        self.worker.terminate();
    }
}

pub fn spawn(inbox: Inbox) -> Outbox {
    let listener = Closure::new(move |event: Event| match event.dyn_ref::<MessageEvent>() {
        Some(message) => inbox.receive(&message.data().as_string().unwrap_or_default()),
        None => {
            event.prevent_default();
            let cause = event.dyn_ref().map(ErrorEvent::message);
            inbox.died(cause.as_deref().unwrap_or("its script did not load"));
        }
    });
    let running = Running { worker: start_worker(), listener };
    running.listen(true);
    FILES.with_borrow(|files| {
        for file in files {
            _ = running.worker.post_message(file);
        }
    });
    LATEST.set(Some(running.worker.clone()));
    Box::new(move |text| {
        // Named whole, so that the closure owns the listener too.
        let running = &running;
        _ = running.worker.post_message(&text.into());
    })
}
