//! The editor pane: tabs, the toolbar and the text.

mod estimate;
mod parameters;
mod session_chips;
mod tab;
mod tab_strip;
mod toolbar;

use jobdeck_core::job::Problem;
use leptos::prelude::*;

use self::{parameters::ParameterBar, tab_strip::TabStrip, toolbar::Toolbar};
use super::{
    connections::manage_connections,
    kit::{Alert, Button},
    saved_queries::SavedQueryBanner,
    session::TransactionBanner,
    sql_inputs::{Document, SqlEditor},
    state::app,
    submit::underline_errors,
};

#[component]
pub fn EditorPane() -> impl IntoView {
    let app = app();
    underline_errors(app);
    let document = Signal::derive(move || {
        let (id, text, connection) = app.tabs.active(|tab| {
            (tab.content.id.clone(), tab.content.sql.clone(), tab.content.connection.clone())
        });
        Document { id, text, dialect: app.connections.capabilities(&connection).dialect }
    });
    let on_edit =
        Callback::new(move |edited: Document| app.tabs.type_text(&edited.id, edited.text));
    let missing = Memo::new(move |_| {
        let id = app.tabs.connection.get();
        let is_missing = app.connections.find(&id).is_none();
        is_missing.then(|| (app.connections.name(&id), app.connections.is_removed(&id)))
    });
    let missing_alert = move |(name, is_removed): (String, bool)| {
        let (message, advice) = match is_removed {
            true => (format!("The connection “{name}” has been removed."), "Choose another above."),
            false => (
                format!("There is no connection named “{name}”."),
                "Choose another connection above, or add one with this name.",
            ),
        };
        let error = Problem { advice: Some(advice.into()), ..Problem::new(message) };
        let add = move || manage_connections(app, Some(name.clone()));
        view! {
            <div class="banners">
                <Alert error>{(!is_removed).then(|| view! { <Button label="Add it" on_click=add /> })}</Alert>
            </div>
        }
    };
    view! {
        <section class="pane editor" aria-label="Query">
            <TabStrip />
            <Toolbar />
            {move || missing.get().map(missing_alert)}
            <SavedQueryBanner />
            <TransactionBanner />
            <ParameterBar />
            <SqlEditor label="SQL editor" document on_edit main=app.editor focus=app.editor.focus />
        </section>
    }
}
