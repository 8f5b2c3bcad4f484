//! The divider that resizes a pane, by pointer or keyboard.

use std::ops::RangeInclusive;

use leptos::{html::Div, prelude::*};
use web_sys::{KeyboardEvent, PointerEvent};

use crate::ui::{
    browser::{dom, viewport},
    state::{Layout, Pane, app},
};

const KEY_STEP: i32 = 24;

/// The edge of the window at which a pane lies.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Left,
    /// Of the sidebar.
    Top,
    Bottom,
    Right,
}

impl Edge {
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "Jobs pane",
            Self::Top => "Catalog",
            Self::Bottom => "Output pane",
            Self::Right => "Details pane",
        }
    }

    pub fn pane(self, layout: &mut Layout) -> &mut Pane {
        match self {
            Self::Left => &mut layout.sidebar,
            Self::Top => &mut layout.catalog,
            Self::Bottom => &mut layout.output,
            Self::Right => &mut layout.details,
        }
    }

    pub fn read(self, layout: RwSignal<Layout>) -> Pane {
        *self.pane(&mut layout.get())
    }

    fn sizes(self) -> RangeInclusive<i32> {
        let (width, height) = viewport();
        match self {
            Self::Top | Self::Bottom => 120..=(height as i32 - 160).max(120),
            _ => 220..=(width as i32 * 2 / 5).max(220),
        }
    }

    /// How much a move to the right and down makes the pane grow.
    fn growth(self, (x, y): (i32, i32)) -> i32 {
        match self {
            Self::Left => x,
            Self::Top => y,
            Self::Bottom => -y,
            Self::Right => -x,
        }
    }
}

#[component]
pub fn Splitter(edge: Edge) -> impl IntoView {
    let layout = app().layout;
    let handle = NodeRef::<Div>::new();
    let size = move || edge.read(layout).size.clamp(*edge.sizes().start(), *edge.sizes().end());
    let resize = move |size: i32| {
        edge.pane(&mut layout.write()).size =
            size.clamp(*edge.sizes().start(), *edge.sizes().end());
    };
    let reach = move |event: &PointerEvent| edge.growth((event.client_x(), event.client_y()));
    // The size less the pointer's reach, which stays the same throughout a drag.
    let grip = RwSignal::new(None::<i32>);
    let on_key = move |event: KeyboardEvent| {
        let nudge = |direction| resize(size() + KEY_STEP * edge.growth(direction));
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
            aria-label=format!("{} size", edge.name())
            aria-orientation=if matches!(edge, Edge::Top | Edge::Bottom) { "horizontal" } else { "vertical" }
            aria-valuenow=size
            aria-valuemin=*edge.sizes().start()
            aria-valuemax=*edge.sizes().end()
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
