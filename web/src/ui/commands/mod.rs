//! Every command, with its shortcut. Menus, the keyboard and the palette all go by this list.

mod command;
mod keys;
mod list;
mod palette;

use leptos::ev;

pub use self::{command::Command, list::*, palette::PaletteButton};
use super::{browser::dom, state::App};

/// Dialogs and menus keep their keys to themselves.
pub fn listen_for_shortcuts(app: App) {
    dom::on_window(ev::keydown, move |event| {
        let is_pressed = |it: &&Command| {
            !it.is_handled_by_editor && it.keys.is_some_and(|keys| keys.matches(&event))
        };
        if let Some(command) = ALL.iter().find(is_pressed).filter(|_| !app.overlays.has_dialog()) {
            event.prevent_default();
            if !event.repeat() {
                command.run(app);
            }
        }
    });
}
