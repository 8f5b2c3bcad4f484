//! One command: its name, its shortcut, and when it can run.

use icondata_core::Icon as IconData;
use leptos::prelude::*;

use super::keys::Keys;
use crate::ui::{
    kit::MenuItem,
    state::{App, app},
};

#[derive(Clone, Copy)]
pub struct Command {
    pub label: &'static str,
    pub(super) icon: IconData,
    pub(super) keys: Option<Keys>,
    /// The editor takes the keys itself.
    pub(super) is_handled_by_editor: bool,
    pub(super) is_enabled: fn(App) -> bool,
    run: fn(App),
}

impl Command {
    pub(super) const fn new(label: &'static str, icon: IconData, run: fn(App)) -> Self {
        Self { label, icon, keys: None, is_handled_by_editor: false, is_enabled: |_| true, run }
    }

    pub(super) const fn on(self, keys: &'static str) -> Self {
        Self { keys: Some(Keys(keys)), ..self }
    }

    pub(super) const fn in_editor_on(self, keys: &'static str) -> Self {
        Self { is_handled_by_editor: true, ..self.on(keys) }
    }

    pub(super) const fn when(self, is_enabled: fn(App) -> bool) -> Self {
        Self { is_enabled, ..self }
    }

    pub fn shortcut(self) -> String {
        self.keys.map(Keys::label).unwrap_or_default()
    }

    pub fn run(self, app: App) {
        untrack(|| {
            if (self.is_enabled)(app) {
                (self.run)(app);
            }
        });
    }

    pub fn menu_item(self) -> AnyView {
        let app = app();
        let disabled = !untrack(|| (self.is_enabled)(app));
        let (label, icon, hint) = (self.label, self.icon, self.shortcut());
        view! { <MenuItem label icon hint disabled on_select=move || self.run(app) /> }.into_any()
    }
}
