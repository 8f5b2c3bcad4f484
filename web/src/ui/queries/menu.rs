//! What can be done with a row of the tree.

use icondata_core::Icon as IconData;
use jobdeck_workbench::protocol::{QueryId, QueryRow, QueryRowKind, QuerySource};
use leptos::prelude::*;

use crate::ui::{
    commands::{CHOOSE_FOLDER, CLOSE_FOLDER, Command, EXPORT_QUERIES, REFRESH_QUERIES},
    kit::{MenuItem, icons},
    saved_queries::{ask_to_delete, ask_to_move, open, show_versions},
    state::App,
};

pub(super) fn has_items(row: &QueryRow) -> bool {
    match row.kind {
        QueryRowKind::Note { .. } => false,
        _ => row.source == QuerySource::Mine || row.path.is_empty(),
    }
}

pub(super) fn items(app: App, row: &QueryRow) -> Vec<AnyView> {
    let (path, name) = (StoredValue::new(row.path.clone()), StoredValue::new(row.label.clone()));
    let commands = |all: &[Command]| all.iter().copied().map(Command::menu_item).collect();
    match (&row.kind, row.source) {
        (QueryRowKind::Query { key, .. }, source) => {
            let id = StoredValue::new(QueryId { source, key: key.clone() });
            vec![
                item("Open", icons::LuFileCode, move || open(app, id.get_value())),
                item("Rename or move…", icons::LuPencil, move || {
                    ask_to_move(app, path.get_value(), false)
                }),
                item("Earlier versions…", icons::LuHistory, move || {
                    show_versions(app, id.get_value(), name.get_value())
                }),
                item("Delete…", icons::LuTrash2, move || {
                    ask_to_delete(app, id.get_value(), path.get_value())
                }),
            ]
        }
        _ if !row.path.is_empty() => {
            vec![item("Rename or move…", icons::LuPencil, move || {
                ask_to_move(app, path.get_value(), true)
            })]
        }
        (_, QuerySource::Mine) => commands(&[EXPORT_QUERIES]),
        (_, QuerySource::Folder) => commands(&[REFRESH_QUERIES, CHOOSE_FOLDER, CLOSE_FOLDER]),
        _ => commands(&[REFRESH_QUERIES]),
    }
}

fn item(
    label: &'static str,
    icon: IconData,
    on_select: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    view! { <MenuItem label icon on_select /> }.into_any()
}
