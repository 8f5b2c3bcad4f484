//! Every command, with its shortcut. Menus, the keyboard and the palette all go by this list.

mod command;
mod keys;
mod list;
mod palette;
mod shortcuts;

use leptos::{ev, prelude::untrack};

pub use self::{command::Command, list::*, palette::PaletteButton};
use super::{browser::dom, state::App};

/// Dialogs and menus keep their keys to themselves.
pub fn listen_for_shortcuts(app: App) {
    dom::on_window(ev::keydown, move |event| {
        let is_pressed = |it: &&Command| {
            !it.is_handled_by_editor && it.keys.is_some_and(|keys| keys.matches(&event))
        };
        // Two commands may share their keys, if only one of them can run at a time.
        let is_disabled = |it: &&Command| !untrack(|| (it.is_enabled)(app));
        let command = ALL.iter().filter(is_pressed).min_by_key(is_disabled);
        if let Some(command) = command.filter(|_| !app.overlays.has_dialog()) {
            event.prevent_default();
            if !event.repeat() {
                command.run(app);
            }
        }
    });
}
