//! Whether the user is looking, and system notifications for when they are not.

use leptos::prelude::{document, window};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

pub fn is_visible() -> bool {
    !document().hidden()
}

pub fn has_focus() -> bool {
    is_visible() && document().has_focus().unwrap_or(true)
}

fn permission() -> Option<NotificationPermission> {
    // Some browsers have no notifications at all.
    window().get("Notification").map(|_| Notification::permission())
}

/// Whether the user has yet to allow or refuse notifications.
pub fn may_ask_to_notify() -> bool {
    permission() == Some(NotificationPermission::Default)
}

pub async fn ask_to_notify() {
    if let Ok(answer) = Notification::request_permission() {
        _ = JsFuture::from(answer).await;
    }
}

/// Shows a notification if that is allowed. Browser tabs that give the same `tag` share one.
pub fn notify(title: &str, body: &str, tag: &str) {
    if permission() == Some(NotificationPermission::Granted) {
        let options = NotificationOptions::new();
        options.set_body(body);
        options.set_tag(tag);
        _ = Notification::new_with_options(title, &options);
    }
}
