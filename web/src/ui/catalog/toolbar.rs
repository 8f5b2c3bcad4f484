//! What the catalog adds to the editor's toolbar.

use jobdeck_core::catalog::Purpose;
use leptos::prelude::*;

use super::{
    commands::{Commands, purpose_icon},
    form::open_form,
};
use crate::ui::{
    kit::{IconButton, keyed},
    state::app,
};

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
                let context = untrack(|| app.tabs.active(|tab| tab.content.state.context.clone()));
                open_form(app, commands.place(&context), action.clone());
            };
            Some(view! { <IconButton icon label on_click=open /> })
        }
    };
    keyed(move || Some(app.tabs.connection.get()), button)
}
