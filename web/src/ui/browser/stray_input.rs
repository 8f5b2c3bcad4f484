//! Drops input that was meant for something else.
//!
//! A control may move the focus, or make way for another, while a key is still down or between the
//! halves of a double click. The rest of that input must not act on whatever took its place.

use std::{cell::RefCell, rc::Rc};

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, EventTarget, KeyboardEvent, MouseEvent};

const CONTROLS: &str =
    "button, a, summary, .row-action, [role=tab], [role=option], [role=treeitem]";
/// The controls that do something, rather than switch or choose. A list may give the same one to
/// its next row.
const ACTIONS: &str = ".row-action, .button:not(.repeats, [aria-pressed], [aria-expanded])";
/// Where every repeat of a held Enter would press a button or submit a form.
const PRESSED_BY_ENTER: &str = ".button:not(.repeats), form input";

/// Guards the whole page for as long as the current component lives.
pub fn drop_stray_input() {
    keep_keys_with_their_target();
    keep_clicks_with_their_control();
}

fn keep_keys_with_their_target() {
    // Where the key that is down was pressed.
    let origin = Rc::new(RefCell::new(None::<EventTarget>));
    let (pressed, typed) = (origin.clone(), origin.clone());
    capture(&["keydown"], move |event| {
        let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
        if !key.repeat() {
            pressed.replace(event.target());
        } else if presses_again(key) || edits_or_presses(&key.key()) && has_strayed(event, &pressed)
        {
            swallow(event);
        }
    });
    capture(&["beforeinput"], move |event| {
        if has_strayed(event, &typed) {
            swallow(event);
        }
    });
    capture(&["keyup", "pointerdown", "blur"], move |event| {
        // The window gets no `keyup` once it has lost the focus. An element's `blur` is no such end.
        let is_of_element = event.target().is_some_and(|target| target.has_type::<Element>());
        if event.type_() != "blur" || !is_of_element {
            origin.take();
        }
    });
}

fn presses_again(repeat: &KeyboardEvent) -> bool {
    let target = repeat.target().and_then(|target| target.dyn_into::<Element>().ok());
    repeat.key() == "Enter" && target.is_some_and(|it| it.matches(PRESSED_BY_ENTER) == Ok(true))
}

/// Keys that only move may go on from one control to the next.
fn edits_or_presses(key: &str) -> bool {
    matches!(key, "Enter" | "Delete" | "Backspace") || key.chars().count() == 1
}

fn has_strayed(event: &Event, origin: &RefCell<Option<EventTarget>>) -> bool {
    origin.borrow().as_ref().is_some_and(|origin| event.target().as_ref() != Some(origin))
}

fn keep_clicks_with_their_control() {
    let first = RefCell::new(None::<Element>);
    capture(&["mousedown", "click", "auxclick", "dblclick"], move |event| {
        let Some(clicks) = event.dyn_ref::<MouseEvent>().map(|mouse| mouse.detail()) else {
            return;
        };
        let control =
            event.target().and_then(|it| it.dyn_ref::<Element>()?.closest(CONTROLS).ok()?);
        let is_action = control.as_ref().is_some_and(|it| it.matches(ACTIONS) == Ok(true));
        if clicks > 1 && (is_action || control != *first.borrow()) {
            swallow(event);
        } else if event.type_() == "mousedown" {
            first.replace(control);
        }
    });
}

fn swallow(event: &Event) {
    event.prevent_default();
    event.stop_immediate_propagation();
}

/// Listens on the window, ahead of every element.
fn capture(names: &'static [&'static str], listener: impl Fn(&Event) + 'static) {
    let listener = Closure::<dyn Fn(Event)>::new(move |event| listener(&event));
    for name in names {
        let callback = listener.as_ref().unchecked_ref();
        _ = window().add_event_listener_with_callback_and_bool(name, callback, true);
    }
    let listener = StoredValue::new_local(listener);
    on_cleanup(move || {
        listener.with_value(|listener| {
            for name in names {
                let callback = listener.as_ref().unchecked_ref();
                _ = window().remove_event_listener_with_callback_and_bool(name, callback, true);
            }
        });
    });
}
