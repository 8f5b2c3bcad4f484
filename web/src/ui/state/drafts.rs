//! The worker dies with the page, perhaps in mid-save. The tabs that it may not have stored are
//! left where they can be written at once, for another page to pick up.

use jobdeck_workbench::protocol::text_hash;
use leptos::ev;

use super::tab_set::Tab;
use crate::ui::browser::{dom, random_id, storage::WebStorage};

const PREFIX: &str = "jobdeck.drafts.";
/// `localStorage` holds about five million characters in all.
const MOST_BYTES: usize = 2_000_000;

/// If those tabs are too long to leave, the browser asks before the page goes.
pub fn leave_when_the_page_goes(unsaved: impl Fn() -> Vec<Tab> + Copy + 'static) {
    let key = format!("{PREFIX}{}", random_id());
    let key_on_return = key.clone();
    dom::on_window_event("pageshow", move || WebStorage::Local.remove(&key_on_return));
    dom::on_window_event("pagehide", move || {
        let drafts = unsaved();
        if !drafts.is_empty() {
            WebStorage::Local.set(&key, &drafts);
        }
    });
    dom::on_window(ev::beforeunload, move |event| {
        if unsaved().iter().map(|tab| tab.content.sql.len()).sum::<usize>() > MOST_BYTES {
            event.prevent_default();
        }
    });
}

/// Calls `listener` when another page may have left some.
pub fn on_left_elsewhere(listener: impl Fn() + 'static) {
    dom::on_window_event("storage", listener);
}

/// Removes all that pages have left, and gives each with an id for a copy of it. Several pages may
/// take a draft at once, and by that id they make only one copy.
pub fn take() -> Vec<(Tab, String)> {
    let mut drafts = Vec::new();
    for key in WebStorage::Local.keys().iter().filter(|key| key.starts_with(PREFIX)) {
        for draft in WebStorage::Local.get::<Vec<Tab>>(key).unwrap_or_default() {
            let spare_id = text_hash(&format!("{key}{}{}", draft.content.id, draft.content.sql));
            drafts.push((draft, spare_id));
        }
        WebStorage::Local.remove(key);
    }
    drafts
}
