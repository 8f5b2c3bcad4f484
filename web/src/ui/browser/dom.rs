//! Focus, the top layer and listeners. A refusal here only means that the element has gone.

use std::cell::RefCell;

use leptos::{ev::EventDescriptor, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{
    Element, Event, HtmlDialogElement, HtmlElement, HtmlInputElement, KeyboardEvent, Node,
};

pub fn focus(element: &HtmlElement) {
    _ = element.focus();
}

/// The elements under `root` that match a CSS selector.
pub fn all(root: &Element, selector: &str) -> Vec<HtmlElement> {
    let Ok(found) = root.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| found.item(index)?.dyn_into().ok()).collect()
}

fn on_page(selector: &str) -> Vec<HtmlElement> {
    document().body().map(|body| all(&body, selector)).unwrap_or_default()
}

/// The first element on the page that matches a CSS selector and has `text` in it.
pub fn find(selector: &str, text: &str) -> Option<HtmlElement> {
    let has_text = |it: &HtmlElement| text.is_empty() || it.inner_text().contains(text);
    on_page(selector).into_iter().find(has_text)
}

/// The visible controls that match a CSS selector, by their names.
pub fn named_controls(selector: &str) -> Vec<(String, HtmlElement)> {
    let named = |control: HtmlElement| {
        let name = control.get_attribute("aria-label").unwrap_or_else(|| control.inner_text());
        (control.offset_width() > 0 && !name.trim().is_empty())
            .then(|| (name.trim().into(), control))
    };
    on_page(selector).into_iter().filter_map(named).collect()
}

pub fn has_focus(element: &Element) -> bool {
    element.matches(":focus-within").unwrap_or_default()
}

/// Focuses the element marked `autofocus`, else the first control, else `root` itself.
pub fn focus_first(root: &HtmlElement) {
    let controls = ":is(input, select, textarea, button):enabled, [contenteditable]";
    let first = all(root, "[autofocus]").into_iter().chain(all(root, controls)).next();
    focus(first.as_ref().unwrap_or(root));
    if let Some(input) = first.and_then(|first| first.dyn_into::<HtmlInputElement>().ok()) {
        // Leptos sets an input's value a microtask late.
        queue_microtask(move || input.select());
    }
}

/// Focuses the last input on the page that matches a CSS selector, so that typing replaces its text.
pub fn select_last(selector: &str) {
    if let Some(input) =
        on_page(selector).pop().and_then(|it| it.dyn_into::<HtmlInputElement>().ok())
    {
        focus(&input);
        input.select();
    }
}

/// Gives the focus back to where it is now once the current component has gone, unless something
/// else has taken it by then. If that place has gone too, the topmost dialog takes it.
pub fn restore_focus_on_cleanup() {
    thread_local!(static LAST_OPENER: RefCell<Option<HtmlElement>> = const { RefCell::new(None) });
    // What a menu or a closing dialog opens goes back to where that came from.
    let lasts = |active: &Element| active.matches("body, [role=menu] *") == Ok(false);
    if let Some(active) = document().active_element().filter(lasts) {
        LAST_OPENER.set(active.dyn_into().ok());
    }
    let before = StoredValue::new_local(LAST_OPENER.with_borrow(Clone::clone));
    on_cleanup(move || {
        let before = before.try_get_value().flatten();
        queue_microtask(move || {
            for candidate in before.into_iter().chain(on_page("dialog[open]").pop()) {
                if document().active_element() == document().body().map(Element::from) {
                    focus(&candidate);
                }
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

/// Gives the focus to the first element that matches, if there is one.
pub fn focus_selector(selector: &str) {
    if let Some(element) = find(selector, "") {
        focus(&element);
    }
}

/// Like [`focus_selector`], for an element that may take two seconds to be drawn.
pub async fn focus_when_shown(selector: &str) {
    for pause in (0..=100).map(|round| 20 * round.min(1)) {
        gloo_timers::future::TimeoutFuture::new(pause).await;
        if let Some(element) = find(selector, "") {
            return focus(&element);
        }
    }
}

/// The arrow keys of a `tablist`.
pub fn switch_tab(event: &KeyboardEvent, list: &Element) {
    if let Some(tab) = rove(event, list, "[role=tab]", ["ArrowLeft", "ArrowRight"]) {
        tab.click();
    }
}

/// Scrolls as little as shows the element with this id.
pub fn scroll_into_view(id: &str) {
    let Some(element) = document().get_element_by_id(id) else { return };
    let Some(list) = element.parent_element() else { return };
    let (item, room) = (element.get_bounding_client_rect(), list.get_bounding_client_rect());
    let by = (item.bottom() - room.bottom()).max(0.0).min(item.top() - room.top());
    list.scroll_by_with_x_and_y(0.0, by);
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

/// Like [`on_window`], for an event whose details do not matter.
pub fn on_window_event(name: &str, listener: impl Fn() + 'static) {
    let handle = window_event_listener_untyped(name, move |_| listener());
    on_cleanup(move || handle.remove());
}

/// Sends the rest of a drag to `element`, wherever the pointer goes.
pub fn capture_pointer(element: &Element, event: &web_sys::PointerEvent) {
    _ = element.set_pointer_capture(event.pointer_id());
}

/// Gives the root a class. A `:has()` so high up would be matched anew at every change of the page.
pub fn mark_root_until_cleanup(class: &'static str) {
    let mark = move |is_set| {
        if let Some(root) = document().document_element() {
            _ = root.class_list().toggle_with_force(class, is_set);
        }
    };
    mark(true);
    on_cleanup(move || mark(false));
}

/// Sets the root's `data-theme`, which the design tokens follow.
pub fn set_theme(name: &str) {
    if let Some(root) = document().document_element() {
        _ = root.set_attribute("data-theme", name);
    }
}

/// The name of the key that shortcuts use on this system.
pub fn command_key() -> &'static str {
    if is_apple() { "⌘" } else { "Ctrl" }
}

pub fn is_apple() -> bool {
    window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac OS"))
}

/// Scrolls an element's parent sideways, no further than it takes to show the element.
pub fn scroll_into_row(element: &HtmlElement) {
    let Some(row) = element.parent_element() else { return };
    let (inner, outer) = (element.get_bounding_client_rect(), row.get_bounding_client_rect());
    let shift = (inner.right() - outer.right()).max(0.0) + (inner.left() - outer.left()).min(0.0);
    row.set_scroll_left(row.scroll_left() + shift as i32);
}
