//! The real worker behind the [`Backend`](crate::ui::Backend).

use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};

use crate::{
    launch::start_worker,
    ui::{Inbox, Outbox},
};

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
    Box::new(move |text| {
        // Named whole, so that the closure owns the listener too.
        let running = &running;
        _ = running.worker.post_message(&text.into());
    })
}
