//! The dividers between the panes.

use std::ops::RangeInclusive;

use leptos::prelude::*;

use crate::ui::{
    browser::viewport,
    kit::Resizer,
    state::{Layout, Pane, app},
};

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

    fn grows_toward(self) -> (i32, i32) {
        match self {
            Self::Left => (1, 0),
            Self::Top => (0, 1),
            Self::Bottom => (0, -1),
            Self::Right => (-1, 0),
        }
    }
}

#[component]
pub fn Splitter(edge: Edge) -> impl IntoView {
    let layout = app().layout;
    // To check a size against the window forces a layout.
    let size = Memo::new(move |_| edge.read(layout).size);
    view! {
        <Resizer
            label=format!("{} size", edge.name())
            grows_toward=edge.grows_toward()
            size=size.into()
            sizes=move || edge.sizes()
            on_resize=move |size| edge.pane(&mut layout.write()).size = size
        />
    }
}
