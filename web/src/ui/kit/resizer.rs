//! The divider that resizes a pane, by pointer or keyboard.

use std::ops::RangeInclusive;

use leptos::{html::Div, prelude::*};
use web_sys::{KeyboardEvent, PointerEvent};

use crate::ui::browser::dom;

const KEY_STEP: i32 = 24;

#[component]
pub fn Resizer(
    #[prop(into)] label: String,
    /// The step to the right and down that makes the pane grow.
    grows_toward: (i32, i32),
    /// In pixels.
    size: Signal<i32>,
    #[prop(into)] sizes: Callback<(), RangeInclusive<i32>>,
    #[prop(into)] on_resize: Callback<(i32,)>,
) -> impl IntoView {
    let handle = NodeRef::<Div>::new();
    let allowed = move |size: i32| {
        let sizes = sizes.run(());
        size.clamp(*sizes.start(), *sizes.end())
    };
    let size = move || allowed(size.get());
    let resize = move |size| on_resize.run((allowed(size),));
    let growth = move |(x, y): (i32, i32)| x * grows_toward.0 + y * grows_toward.1;
    let reach = move |event: &PointerEvent| growth((event.client_x(), event.client_y()));
    // The size less the pointer's reach, which stays the same throughout a drag.
    let grip = RwSignal::new(None::<i32>);
    let on_key = move |event: KeyboardEvent| {
        let nudge = |direction| resize(size() + KEY_STEP * growth(direction));
        match event.key().as_str() {
            "ArrowLeft" => nudge((-1, 0)),
            "ArrowRight" => nudge((1, 0)),
            "ArrowUp" => nudge((0, -1)),
            "ArrowDown" => nudge((0, 1)),
            "Home" => resize(0),
            "End" => resize(i32::MAX),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <div
            node_ref=handle
            class="splitter"
            class:dragging=move || grip.get().is_some()
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if grows_toward.0 == 0 { "horizontal" } else { "vertical" }
            aria-valuenow=size
            aria-valuemin=allowed(0)
            aria-valuemax=allowed(i32::MAX)
            on:keydown=on_key
            on:pointerdown=move |event| {
                event.prevent_default();
                if let Some(handle) = handle.get() {
                    dom::capture_pointer(&handle, &event);
                }
                grip.set(Some(size() - reach(&event)));
            }
            on:pointermove=move |event| {
                if let Some(at) = grip.get() {
                    resize(at + reach(&event));
                }
            }
            on:lostpointercapture=move |_| grip.set(None)
        />
    }
}
