//! A panel that floats beside what opened it.

use leptos::{ev, html::Div, prelude::*};
use web_sys::Element;

use crate::ui::browser::{dom, viewport};

const GAP: f64 = 4.0;
const MARGIN: f64 = 8.0;

/// The place in the viewport that a popover points at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Anchor {
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
}

impl Anchor {
    pub fn of(element: &Element) -> Self {
        let rect = element.get_bounding_client_rect();
        let [left, top, right, bottom] =
            [rect.left(), rect.top(), rect.right(), rect.bottom()].map(|edge| edge.round() as i32);
        Self { left, top, right, bottom }
    }

    /// A panel then lies right or left of the element, level with its top.
    pub fn beside(element: &Element) -> Self {
        let Self { left, top, right, .. } = Self::of(element);
        Self { left: right, top, right: left, bottom: top }
    }

    pub fn at(x: i32, y: i32) -> Self {
        Self { left: x, top: y, right: x, bottom: y }
    }

    fn contains(self, x: i32, y: i32) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    /// The corner of a panel: below and left-aligned where it fits, else flipped, and on screen.
    fn place(self, (width, height): (f64, f64), (room_x, room_y): (f64, f64)) -> (f64, f64) {
        let fit = |preferred: f64, flipped_end: f64, size: f64, room: f64| {
            let last = room - MARGIN - size;
            let start = if preferred <= last { preferred } else { flipped_end - size };
            start.min(last).max(MARGIN)
        };
        (
            fit(self.left.into(), self.right.into(), width, room_x),
            fit(f64::from(self.bottom) + GAP, f64::from(self.top) - GAP, height, room_y),
        )
    }
}

/// Open for as long as it is mounted. It takes the focus and gives it back; Escape and a press
/// outside it and its anchor ask to close it.
#[component]
pub fn Popover(
    anchor: Anchor,
    #[prop(into)] label: String,
    #[prop(into)] on_close: Callback<()>,
    #[prop(default = "dialog")] role: &'static str,
    children: Children,
) -> impl IntoView {
    let panel = NodeRef::<Div>::new();
    let corner = RwSignal::new((0.0, 0.0));
    let place = move || {
        if let Some(panel) = panel.try_get_untracked().flatten() {
            let size = (panel.offset_width().into(), panel.offset_height().into());
            corner.set(anchor.place(size, viewport()));
        }
    };
    dom::restore_focus_on_cleanup();
    panel.on_load(move |panel| {
        dom::show_popover(&panel);
        place();
        dom::focus_first(&panel);
    });
    leptos_use_resize_observer::use_resize_observer(panel, move |_, _| place());
    dom::on_window(ev::pointerdown, move |event| {
        let inside = panel.get_untracked().is_some_and(|panel| dom::happened_in(&event, &panel));
        if !inside && !anchor.contains(event.client_x(), event.client_y()) {
            on_close.run(());
        }
    });
    // The control that had the focus may have gone, and then no key comes through the panel.
    dom::on_window(ev::keydown, move |event| {
        if event.key() == "Escape" {
            on_close.run(());
        }
    });
    view! {
        <div
            node_ref=panel
            class="popover"
            popover="manual"
            role=role
            aria-label=label
            tabindex="-1"
            style:left=move || format!("{}px", corner.get().0)
            style:top=move || format!("{}px", corner.get().1)
            on:keydown=move |event| {
                event.stop_propagation();
                if event.key() == "Escape" {
                    event.prevent_default();
                    on_close.run(());
                }
            }
        >
            {children()}
        </div>
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn flips_at_the_edges_and_stays_on_screen() {
        let place = |x, y, size| Anchor::at(x, y).place(size, (800.0, 600.0));
        assert_eq!(place(100, 100, (200.0, 100.0)), (100.0, 104.0));
        assert_eq!(place(700, 550, (200.0, 100.0)), (500.0, 446.0));
        assert_eq!(place(400, 300, (700.0, 500.0)), (8.0, 8.0));
    }
}
