//! The mark of a connection that has a colour.

use jobdeck_core::connection::Color;
use leptos::prelude::*;

/// A dot, or nothing without a colour. The connection's name must stand beside it.
pub fn color_mark(color: Option<Color>) -> AnyView {
    let mark = |style| view! { <span class="color-mark" style=style aria-hidden="true" /> };
    color_style(color).map(mark).into_any()
}

/// The `style` that gives an element's `--connection` the colour.
pub fn color_style(color: Option<Color>) -> Option<String> {
    color.map(|color| format!("--connection:{}", color.hex()))
}
