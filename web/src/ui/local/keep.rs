//! Keeping a result as a Local table, and refreshing one that was kept.

use jobdeck_core::{Error, Result, connection::LOCAL, engine::IfExists};
use jobdeck_workbench::{
    id::ResultId,
    import::{Load, LoadSource, Origin, Preview, suggest_name},
    protocol::{PreviewKeep, Writes},
};
use leptos::prelude::*;

use super::{
    submit,
    target::{Target, taken_names},
};
use crate::ui::{
    connections::ask_to_sign_in,
    kit::{
        Alert, Button, Dialog, DialogActions, Icon, Loading, Look, Notice, SessionEntries, Tasks,
        Tone, alert_for, format, icons, when,
    },
    state::{App, app},
};

/// Keeps a result. Nothing is drawn outside the workbench.
#[component]
pub fn KeepButton(result: ResultId) -> impl IntoView {
    const NAME: &str = "Keep as local table";
    use_context::<App>().map(|app| {
        let result = StoredValue::new(result);
        let keep = move |_| {
            let title = app.tabs.active(|tab| tab.content.title.replace('.', " "));
            open(app, result.get_value(), suggest_name(&title));
        };
        view! {
            <button type="button" class="button quiet" title=NAME aria-label=NAME on:click=keep>
                <Icon icon=icons::LuDatabaseZap />
                "Keep"
            </button>
        }
    })
}

pub fn open(app: App, result: ResultId, table: String) {
    app.overlays.dialog(move |close| {
        let (target, result) = (Target::new(table.clone(), taken_names(app)), result.clone());
        let (preview, refusal) = (RwSignal::new(None::<Result<Preview>>), RwSignal::new(None::<Error>));
        let reply = app.backend.call(PreviewKeep { result: result.clone() });
        Tasks::here().spawn(async move { preview.set(Some(reply.await)) });
        let scope = match result {
            ResultId::Pivot(_) => "These rows come from the pivot, which follows the result’s filters. They are stored in this browser without filters of their own.",
            _ => "The result is stored in this browser, without the grid’s filters.",
        };
        let keep = move || match target.load(LoadSource::Result(result.clone())) {
            Ok(load) => {
                close.run(());
                submit(app, &load);
            }
            Err(error) => refusal.set(Some(error)),
        };
        let columns = move || match preview.get() {
            None => view! { <Loading text="Reading the columns…" /> }.into_any(),
            Some(Err(error)) => view! { <Alert error /> }.into_any(),
            Some(Ok(preview)) => columns(preview),
        };
        let cannot_keep = Signal::derive(move || !matches!(*preview.read(), Some(Ok(_))));
        view! {
            <Dialog title="Keep as local table" on_close=close on_submit=keep>
                {target.view(false)}
                <p class="muted">{scope}" The query is not submitted again."</p>
                {columns}
                {alert_for(move || refusal.get())}
                <DialogActions close>
                    <Button label="Keep" look=Look::Primary disabled=cannot_keep />
                </DialogActions>
            </Dialog>
        }
    });
}

fn columns(Preview { columns, notes, .. }: Preview) -> AnyView {
    let entries = columns.into_iter().map(|column| {
        view! {
            <dt class="truncate">{column.name}</dt>
            <dd class="truncate mono" title=column.sql_type.clone()>{column.sql_type.clone()}</dd>
        }
    });
    let notes =
        (!notes.is_empty()).then(|| view! { <Notice tone=Tone::Warning text=notes.join("\n") /> });
    view! {
        <div class="load-notices">{notes}</div>
        <div class="load-rows" tabindex="0" role="region" aria-label="Columns of the table">
            <dl class="load-columns">{entries.collect_view()}</dl>
        </div>
    }
    .into_any()
}

/// Where the Local table at `path` was kept from, and a way to refresh it.
#[component]
pub fn KeptOrigin(path: Vec<String>, origin: Origin) -> impl IntoView {
    let app = app();
    let (connection, at) = (origin.connection.clone(), format::moment(origin.at));
    let text =
        move || format!("Kept from a query on {} of {at}.", app.connections.label(&connection));
    let (sql, truncation) = (origin.spec.sql.clone(), origin.truncation.clone());
    // Loads write to the main schema only.
    let refresh = match &path[..] {
        [schema, table] if schema == "main" => {
            let table = table.clone();
            Some(Callback::new(move |()| confirm_refresh(app, table.clone(), origin.clone())))
        }
        _ => None,
    };
    view! {
        <p>{text}</p>
        {truncation.map(|text| view! { <Notice tone=Tone::Warning text /> })}
        <pre class="load-sql mono" tabindex="0" role="region" aria-label="The table’s query">{sql}</pre>
        {refresh.map(|on_click| view! { <Button label="Refresh table…" icon=icons::LuRefreshCw on_click /> })}
    }
}

pub fn confirm_refresh(app: App, table: String, mut origin: Origin) {
    // A table can outlive its connection. The user may then refresh it from one of the same name.
    let name = untrack(|| app.connections.name(&origin.connection));
    let namesake = untrack(|| app.connections.id_of(&name)).filter(|id| *id != origin.connection);
    let substitution = namesake.map(|id| {
        origin.connection = id;
        format!("The connection that this table came from is gone. The present “{name}” may lead to another server.")
    });
    app.dialog_on(origin.connection.clone(), move |close| {
        let (connection, spec) = (origin.connection.clone(), origin.spec.clone());
        let (sql, writes) = (spec.sql.clone(), RwSignal::new(None::<Result<bool>>));
        let reply = app.backend.call(Writes { connection: connection.clone(), spec });
        Tasks::here().spawn(async move { writes.set(Some(reply.await)) });
        let bill = if connection == LOCAL { "" } else { ", which may be billed" };
        let text = format!(
            "This submits the query below to {name} as a new job{bill}. Once all its rows are in, \
             the table is made anew: rows, types, indexes and comments that you changed or added go."
        );
        let load = Load { table: table.clone(), if_exists: IfExists::Replace, source: LoadSource::Refresh(origin.clone().into()) };
        let refresh = move || {
            let (load, connection) = (load.clone(), connection.clone());
            close.run(());
            if untrack(|| app.connections.needs_sign_in(&connection)) {
                ask_to_sign_in(app, connection, move || submit(app, &load));
            } else {
                submit(app, &load);
            }
        };
        let substitution = substitution.clone();
        let warning = || view! { <Notice tone=Tone::Warning text="This SQL changes data, and will do so again." /> };
        let feedback = origin.reads(&table).then(|| {
            let text = format!("This SQL reads {table} itself. Each refresh works on the rows of the last, so it can change them again.");
            view! { <Notice tone=Tone::Warning text /> }
        });
        let refusal = origin.check_refreshable().err();
        let is_refused = refusal.is_some();
        let cannot_refresh = Signal::derive(move || is_refused || !matches!(*writes.read(), Some(Ok(_))));
        let state = origin.spec.state.clone();
        view! {
            <Dialog title=format!("Refresh {table}") on_close=close on_submit=refresh>
                <p>{text}</p>
                <pre class="load-sql mono" tabindex="0" role="region" aria-label="The table’s query">{sql}</pre>
                <SessionEntries state />
                {substitution.map(|text| view! { <Notice tone=Tone::Warning text /> })}
                {feedback}
                {refusal.map(|error| view! { <Alert error /> })}
                {when(move || writes.get() == Some(Ok(true)), warning)}
                {alert_for(move || writes.get()?.err())}
                <DialogActions close>
                    <Button label="Refresh" look=Look::Primary disabled=cannot_refresh />
                </DialogActions>
            </Dialog>
        }
    });
}
