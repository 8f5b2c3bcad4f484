//! Focus, the top layer and listeners. A refusal here only means that the element has gone.

use leptos::{ev::EventDescriptor, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlDialogElement, HtmlElement, KeyboardEvent, Node};

pub fn focus(element: &HtmlElement) {
    _ = element.focus();
}

/// The elements under `root` that match a CSS selector.
pub fn all(root: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(found) = root.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| found.item(index)?.dyn_into().ok()).collect()
}

/// Focuses the element marked `autofocus`, else the first control, else `root` itself.
pub fn focus_first(root: &HtmlElement) {
    let controls = ":is(input, select, textarea, button):enabled, [contenteditable]";
    let first = all(root, "[autofocus]").into_iter().chain(all(root, controls)).next();
    focus(first.as_ref().unwrap_or(root));
}

/// Gives the focus back to where it is now once the current component has gone, unless something
/// else has taken it by then.
pub fn restore_focus_on_cleanup() {
    let before = document().active_element().and_then(|active| active.dyn_into().ok());
    let before = StoredValue::<Option<HtmlElement>, _>::new_local(before);
    on_cleanup(move || {
        let Some(before) = before.try_get_value().flatten() else { return };
        queue_microtask(move || {
            if document().active_element() == document().body().map(Element::from) {
                focus(&before);
            }
        });
    });
}

/// Moves the focus among the matches of `selector` on Home, End and the two given arrow keys, and
/// returns where it went.
pub fn rove(
    event: &KeyboardEvent,
    root: &Element,
    selector: &str,
    [previous, next]: [&str; 2],
) -> Option<HtmlElement> {
    let mut items = all(root, selector);
    let last = items.len().checked_sub(1)?;
    let at = items.iter().position(|item| happened_in(event, item))?;
    let item = items.swap_remove(match event.key().as_str() {
        "Home" => 0,
        "End" => last,
        key if key == previous => at.checked_sub(1).unwrap_or(last),
        key if key == next => (at + 1) % (last + 1),
        _ => return None,
    });
    event.prevent_default();
    focus(&item);
    Some(item)
}

pub fn happened_in(event: &Event, element: &Element) -> bool {
    element.contains(event.target().as_ref().and_then(|target| target.dyn_ref::<Node>()))
}

pub fn show_popover(element: &HtmlElement) {
    _ = element.show_popover();
}

pub fn show_modal(dialog: &HtmlDialogElement) {
    _ = dialog.show_modal();
}

/// Listens on the window for as long as the current component lives.
pub fn on_window<E: EventDescriptor + 'static>(event: E, listener: impl Fn(E::EventType) + 'static)
where
    E::EventType: JsCast,
{
    let handle = window_event_listener(event, listener);
    on_cleanup(move || handle.remove());
}
