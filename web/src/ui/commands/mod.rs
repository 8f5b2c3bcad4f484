//! Every command, with its shortcut. Menus, the keyboard and the palette all go by this list.

mod keys;
mod list;
mod palette;

use icondata_core::Icon as IconData;
use leptos::{ev, prelude::*};

use self::keys::Keys;
pub use self::{list::*, palette::PaletteButton};
use super::{
    browser::dom,
    kit::MenuItem,
    state::{App, app},
};

#[derive(Clone, Copy)]
pub struct Command {
    pub label: &'static str,
    icon: IconData,
    keys: Option<Keys>,
    /// The editor takes the keys itself.
    is_the_editors: bool,
    is_enabled: fn(App) -> bool,
    run: fn(App),
}

impl Command {
    const fn new(label: &'static str, icon: IconData, run: fn(App)) -> Self {
        Self { label, icon, keys: None, is_the_editors: false, is_enabled: |_| true, run }
    }

    const fn on(self, keys: &'static str) -> Self {
        Self { keys: Some(Keys(keys)), ..self }
    }

    const fn in_editor_on(self, keys: &'static str) -> Self {
        Self { is_the_editors: true, ..self.on(keys) }
    }

    const fn when(self, is_enabled: fn(App) -> bool) -> Self {
        Self { is_enabled, ..self }
    }

    pub fn shortcut(self) -> String {
        self.keys.map(Keys::label).unwrap_or_default()
    }

    pub fn run(self, app: App) {
        untrack(|| (self.is_enabled)(app).then(|| (self.run)(app)));
    }

    pub fn menu_item(self) -> AnyView {
        let app = app();
        let disabled = !untrack(|| (self.is_enabled)(app));
        let (label, icon, hint) = (self.label, self.icon, self.shortcut());
        view! { <MenuItem label icon hint disabled on_select=move || self.run(app) /> }.into_any()
    }
}

/// Dialogs and menus keep their keys to themselves.
pub fn listen_for_shortcuts(app: App) {
    dom::on_window(ev::keydown, move |event| {
        let is_pressed =
            |it: &&Command| !it.is_the_editors && it.keys.is_some_and(|keys| keys.matches(&event));
        if let Some(command) = ALL.iter().find(is_pressed).filter(|_| !app.overlays.has_dialog()) {
            event.prevent_default();
            if !event.repeat() {
                command.run(app);
            }
        }
    });
}
