//! The pop-up in which the user signs in, and the way its answer gets back.
//!
//! A sign-in page may cut the pop-up off from its opener, so the two talk over a channel that only
//! pages of this origin can use.

use futures::{StreamExt, channel::mpsc};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, MessageEvent};

/// Opens the pop-up, and tells whether the browser allowed it.
pub fn open(address: &str) -> bool {
    let features = "popup,width=520,height=680";
    let popup = window().open_with_url_and_target_and_features(address, "_blank", features);
    // The foreign page has no business navigating this one.
    popup.ok().flatten().map(|popup| popup.set_opener(&JsValue::NULL)).is_some()
}

/// Closes the current window, if a script opened it.
pub fn close() {
    _ = window().close();
}

pub struct Channel {
    channel: BroadcastChannel,
    messages: mpsc::UnboundedReceiver<String>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Channel {
    pub fn join() -> Option<Self> {
        let channel = BroadcastChannel::new("jobdeck.sign-in").ok()?;
        let (sender, messages) = mpsc::unbounded();
        let listener = Closure::<dyn Fn(_)>::new(move |message: MessageEvent| {
            _ = sender.unbounded_send(message.data().as_string().unwrap_or_default());
        });
        channel.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        Some(Self { channel, messages, _listener: listener })
    }

    pub fn post(&self, text: &str) {
        _ = self.channel.post_message(&text.into());
    }

    pub async fn next(&mut self) -> String {
        self.messages.next().await.unwrap_or_default()
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.channel.set_onmessage(None);
        self.channel.close();
    }
}
