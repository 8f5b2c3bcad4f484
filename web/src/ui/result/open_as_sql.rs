//! Handing a view's filters and sort to the engine, as a query in a new tab.

use jobdeck_core::result::View;
use jobdeck_workbench::{id::ResultId, protocol::OpenAsSql};
use leptos::prelude::*;

use super::model::ResultModel;
use crate::ui::{
    kit::{Button, Look, icons},
    state::App,
};

const LABEL: &str = "Open as SQL";

/// The page, if the result has an engine to ask.
fn app_for(model: ResultModel) -> Option<App> {
    use_context::<App>()
        .filter(|_| matches!(model.id(), ResultId::Job(_) | ResultId::Preview { .. }))
}

fn open(app: App, model: ResultModel, view: View) {
    let reply = model.backend.call(OpenAsSql { result: model.id(), view });
    model.tasks.spawn(async move {
        let Some(mut tab) = model.report(reply.await) else { return };
        // The columns and the chart go along.
        let columns = model.capture(&View::default());
        if !columns.is_empty() {
            tab.views.insert(1, columns);
        }
        app.tabs.add(tab);
        app.catalogs.page.set(None);
        app.editor.focus.notify();
    });
}

/// The toolbar's button, for the view that the user has asked for.
#[component]
pub fn OpenAsSqlTool(model: ResultModel) -> impl IntoView {
    let disabled = Signal::derive(move || !model.wanted.read().changes_rows());
    app_for(model).map(|app| {
        let on_click = move || open(app, model, model.wanted.get_untracked());
        let title = "Open as SQL: the filters and sort as a query, in a new tab";
        view! { <Button icon=icons::LuSquareCode label=LABEL look=Look::Quiet title disabled on_click /> }
    })
}

/// A notice's button, for a view that is not applied.
#[component]
pub fn OpenAsSqlButton(model: ResultModel, view: View) -> impl IntoView {
    let app = app_for(model).filter(|_| view.changes_rows());
    app.map(|app| view! { <Button label=LABEL on_click=move || open(app, model, view.clone()) /> })
}
