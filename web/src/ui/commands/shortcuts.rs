//! The page of shortcuts.

use leptos::prelude::*;

use super::{Command, keys::Keys};
use crate::ui::{kit::Dialog, state::App};

/// The keys that controls take themselves, which are no commands.
const OTHERS: [(&str, &[(&str, &str)]); 2] = [
    (
        "In the grid",
        &[
            ("First or last cell", "Mod+Home, Mod+End"),
            ("Extend the selection", "Shift+arrows"),
            ("Select rows", "Shift+Space"),
            ("Select columns", "Ctrl+Space"),
            ("Select everything", "Mod+A"),
            ("Copy", "Mod+C"),
            ("Inspect a cell, or sort by a header", "Enter"),
            ("The column’s menu", "Alt+↓"),
            ("The cell’s menu", "Shift+F10"),
            ("Search", "Mod+F"),
            ("Find a column", "Mod+Shift+F"),
            ("Go to a row", "Mod+G"),
        ],
    ),
    (
        "In lists, trees and tabs",
        &[
            ("Leave the editor’s text", "Escape, Tab"),
            ("Move", "Arrows, Home, End"),
            ("Open", "Enter"),
            ("An entry’s menu", "Shift+F10"),
            ("Close a tab, or delete a job", "Delete"),
        ],
    ),
];

pub(super) fn show(app: App, commands: &'static [Command]) {
    app.overlays.dialog(move |close| {
        let mut keyed: Vec<_> =
            commands.iter().filter_map(|it| Some((it.label, it.keys?.0))).collect();
        keyed.dedup_by_key(|(_, keys)| *keys);
        view! {
            <Dialog title="Keyboard shortcuts" wide=true on_close=close>
                <div class="shortcuts" role="region" aria-label="Shortcuts" tabindex="0" autofocus>
                    {section("Anywhere", &keyed)}
                    {OTHERS.map(|(title, entries)| section(title, entries))}
                </div>
            </Dialog>
        }
    });
}

fn section(title: &'static str, entries: &[(&'static str, &'static str)]) -> AnyView {
    let entry = |&(action, keys): &(&'static str, &'static str)| {
        view! {
            <div>
                <dt>{action.trim_end_matches('…')}</dt>
                <dd><kbd>{Keys(keys).label()}</kbd></dd>
            </div>
        }
    };
    view! {
        <h3>{title}</h3>
        <dl>{entries.iter().map(entry).collect_view()}</dl>
    }
    .into_any()
}
