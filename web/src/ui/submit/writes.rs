//! The question that a connection asks before it is written to.

use jobdeck_core::{connection::WritePolicy, job::JobSpec};
use leptos::prelude::*;

use crate::ui::{
    kit::{ConfirmDialog, color_mark, format::count},
    state::App,
};

const MOST_LISTED: usize = 20;
const LONGEST_LISTED: usize = 400;

/// The statements of `spec` that the connection wants the user to agree to.
pub fn unconfirmed_writes(app: App, connection: &str, spec: &JobSpec) -> Vec<String> {
    let Some(info) = untrack(|| app.connections.find(connection)) else { return Vec::new() };
    let writes = info.connection.write_policy().to_confirm(spec, info.capabilities.dialect);
    writes.into_iter().map(String::from).collect()
}

/// Calls `then` at once, or if the connection asks before every write, once the user has agreed.
pub fn before_write(
    app: App,
    connection: &str,
    what: String,
    then: impl Fn() + Clone + Send + Sync + 'static,
) {
    match untrack(|| app.connections.find(connection)).map(|info| info.connection.write_policy()) {
        Some(WritePolicy::Confirm) => confirm(app, connection, vec![what], then),
        _ => then(),
    }
}

pub(super) fn confirm(
    app: App,
    connection: &str,
    writes: Vec<String>,
    then: impl Fn() + Clone + Send + Sync + 'static,
) {
    let Some(info) = untrack(|| app.connections.find(connection)) else { return };
    let connection = info.connection;
    let why = match connection.write_policy() {
        WritePolicy::Confirm => " asks before anything is changed.",
        _ => " asks before DROP, TRUNCATE, and a DELETE or UPDATE of every row.",
    };
    let mut listed: Vec<_> =
        writes.iter().take(MOST_LISTED).map(|write| shortened(write)).collect();
    if writes.len() > MOST_LISTED {
        listed.push(format!("… and {} more", count((writes.len() - MOST_LISTED) as u64)));
    }
    app.dialog_on(connection.id.clone(), move |close| {
        let (name, color, listed) = (connection.name.clone(), connection.color, listed.join("\n\n"));
        view! {
            <ConfirmDialog title=format!("Change data on {name}?") action="Confirm and run" on_confirm=then.clone() close>
                <p>{color_mark(color)} <strong>{name}</strong> {why} " Nothing has been sent yet."</p>
                <pre class="code-block mono" role="note" tabindex="0" aria-label="What will be changed">{listed}</pre>
            </ConfirmDialog>
        }
    });
}

fn shortened(statement: &str) -> String {
    match statement.char_indices().nth(LONGEST_LISTED) {
        Some((end, _)) => format!("{} …", &statement[..end]),
        None => statement.into(),
    }
}
