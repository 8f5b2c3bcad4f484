//! The sizes of the panes and the theme, remembered between visits.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::ui::{
    browser::{dom, storage::WebStorage, viewport},
    kit::watch,
};

const KEY: &str = "jobdeck.layout";
/// Up to this width the side panes cover the editor. `layout.css` has the same figure.
const NARROW: f64 = 760.0;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub sidebar: Pane,
    /// The upper part of the sidebar.
    pub catalog: Pane,
    pub output: Pane,
    pub details: Pane,
    pub theme: Theme,
    /// What the lower part of the sidebar shows.
    #[serde(default)]
    pub list: SideList,
    #[serde(default)]
    pub editor: EditorAppearance,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SideList {
    #[default]
    History,
    Server,
    Queries,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct EditorAppearance {
    pub wraps_lines: bool,
    /// In pixels.
    pub font_size: u8,
}

impl Default for EditorAppearance {
    fn default() -> Self {
        Self { wraps_lines: false, font_size: 13 }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    pub open: bool,
    /// In pixels.
    pub size: i32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Theme {
    System,
    Light,
    Dark,
}

impl Layout {
    pub(super) fn remembered() -> RwSignal<Self> {
        let (_, height) = viewport();
        let mut start = WebStorage::Local.get(KEY).unwrap_or(Self {
            sidebar: Pane { open: true, size: 272 },
            catalog: Pane { open: true, size: (height * 0.5) as i32 },
            output: Pane { open: true, size: (height * 0.56) as i32 },
            // Open, it would make a first visit wait for the rest of both binaries.
            details: Pane { open: false, size: 320 },
            theme: Theme::System,
            list: SideList::default(),
            editor: EditorAppearance::default(),
        });
        // The server's list costs a request, so no start opens on it.
        if start.list == SideList::Server {
            start.list = SideList::History;
        }
        start.uncover_editor();
        let layout = RwSignal::new(start);
        watch(move || {
            let layout = layout.get();
            // The defaults suit the window, so they are not remembered until one is changed.
            if layout != start || WebStorage::Local.get::<Self>(KEY).is_some() {
                WebStorage::Local.set(KEY, &layout);
            }
            dom::set_theme(match layout.theme {
                Theme::System => "system",
                Theme::Light => "light",
                Theme::Dark => "dark",
            });
        });
        // Otherwise this window's next change would write its old theme over the other's.
        dom::on_window_event("storage", move || {
            let stored = WebStorage::Local.get::<Self>(KEY).map(|stored| stored.theme);
            if let Some(theme) = stored.filter(|theme| *theme != layout.read_untracked().theme) {
                layout.write().theme = theme;
            }
        });
        layout
    }

    pub fn show_list(&mut self, list: SideList) {
        self.sidebar.open = true;
        self.list = list;
    }

    /// Closes the side panes if they lie over the editor.
    pub fn uncover_editor(&mut self) {
        if viewport().0 <= NARROW {
            self.sidebar.open = false;
            self.details.open = false;
        }
    }
}
