//! What the catalog adds to the editor's toolbar.

use jobdeck_core::catalog::Purpose;
use leptos::prelude::*;

use super::{
    commands::{Commands, purpose_icon},
    form::open_form,
};
use crate::ui::{
    kit::{Icon, IconButton, icons, keyed},
    state::app,
};

/// Where the active tab's bare table names are looked up, if the user has chosen that.
#[component]
pub fn ContextChip() -> impl IntoView {
    let tabs = app().tabs;
    let context = Memo::new(move |_| tabs.active(|tab| tab.content.context.join(".")));
    let clear = move || tabs.edit(&tabs.active_id.get_untracked(), |tab| tab.context.clear());
    let chip = move |name: String| {
        let title = format!("Bare table names are looked up in {name}");
        view! {
            <span class="context-chip" role="group" aria-label="Context" title=title>
                <Icon icon=icons::LuLocateFixed />
                <span class="truncate">{name}</span>
                <IconButton icon=icons::LuX label="Clear the context" on_click=clear />
            </span>
        }
    };
    keyed(move || Some(context.get()).filter(|name| !name.is_empty()), chip)
}

/// Writes the active tab's query to a table, on connections that offer that.
#[component]
pub fn SaveAsTable() -> impl IntoView {
    let app = app();
    let button = move |connection| {
        let commands = Commands::new(app, connection);
        move || {
            let action =
                commands.actions.get().into_iter().find(|it| it.purpose == Purpose::SaveQuery)?;
            let (label, icon) = (action.title.clone(), purpose_icon(action.purpose));
            let open = move || {
                let context = untrack(|| app.tabs.active(|tab| tab.content.context.clone()));
                open_form(app, commands.place(&context), action.clone());
            };
            Some(view! { <IconButton icon label on_click=open /> })
        }
    };
    keyed(move || Some(app.tabs.connection.get()), button)
}
