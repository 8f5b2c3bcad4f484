//! The pop-up in which the user signs in, and the way its answer gets back.
//!
//! A sign-in page may cut the pop-up off from its opener, so the two talk over a channel that only
//! pages of this origin can use.

use futures::{StreamExt, channel::mpsc};
use jobdeck_core::{Error, Result};
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, HtmlIFrameElement, MessageEvent, Window};

/// Opens the pop-up, if the browser allows it.
pub fn open(address: &str) -> Result<Window> {
    let features = "popup,width=520,height=680";
    let popup = window().open_with_url_and_target_and_features(address, "_blank", features);
    let blocked = "The browser blocked the sign-in window. Allow pop-ups for this site.";
    let popup = popup.ok().flatten().ok_or(Error::Invalid(blocked.into()))?;
    // The foreign page has no business navigating this one.
    _ = popup.set_opener(&JsValue::NULL);
    Ok(popup)
}

/// A hidden frame, for a sign-in that needs nothing of the user. It goes when this is dropped.
pub struct Frame(HtmlIFrameElement);

impl Frame {
    pub fn open(address: &str) -> Option<Self> {
        let frame: HtmlIFrameElement = document().create_element("iframe").ok()?.unchecked_into();
        frame.set_hidden(true);
        frame.set_attribute("sandbox", "allow-scripts allow-same-origin").ok()?;
        frame.set_src(address);
        document().body()?.append_child(&frame).ok()?;
        Some(Self(frame))
    }

    /// The fragment of its address, once that is on this origin again.
    pub fn fragment(&self) -> Option<String> {
        self.0.content_document()?.location()?.hash().ok()
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.0.remove();
    }
}

/// Whether the current page is in a frame.
pub fn is_framed() -> bool {
    window().frame_element().is_ok_and(|frame| frame.is_some())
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
