//! The part of the toolbar that shows what the tab's SQL runs under.

use jobdeck_core::job::ServerSession;
use jobdeck_workbench::editor::{SessionEntry, SessionPart, session_entries};
use leptos::prelude::*;

use crate::ui::{
    kit::{Icon, IconButton, aria, format::counted, icons, when},
    session::edit_session,
    state::{App, app},
};

#[component]
pub fn SessionChips() -> impl IntoView {
    let app = app();
    let entries = Memo::new(move |_| app.tabs.active(|tab| session_entries(&tab.content.state)));
    let chips =
        move || entries.get().into_iter().filter_map(|entry| chip(app, entry)).collect_view();
    let others = move || {
        let is_other = |entry: &&SessionEntry| {
            matches!(entry.part, SessionPart::Property(_) | SessionPart::Object(_))
        };
        entries
            .read()
            .iter()
            .filter(is_other)
            .map(|it| format!("{}: {}", it.label, it.value))
            .collect::<Vec<_>>()
    };
    let title =
        move || ["Session state".into()].into_iter().chain(others()).collect::<Vec<_>>().join("\n");
    let count = move || Some(others().len() as u64).filter(|count| *count > 0);
    let has_server_sessions =
        move || app.connections.capabilities(&app.tabs.connection.read()).session.server_session;
    view! {
        {chips}
        <button
            type="button"
            class="button quiet session-state"
            title=title
            aria-label="Session state"
            aria-description=move || count().map(|count| counted(count, "more setting"))
            on:click=move |_| edit_session(app)
        >
            <Icon icon=icons::LuSlidersHorizontal />
            {move || count().map(|count| view! { <span class="badge" aria-hidden="true">{count.to_string()}</span> })}
        </button>
        {when(has_server_sessions, SessionSwitch)}
    }
}

/// Only what most often decides which table is meant has a chip of its own.
fn chip(app: App, SessionEntry { part, label, value }: SessionEntry) -> Option<impl IntoView> {
    let (icon, title) = match &part {
        SessionPart::Context => {
            (icons::LuLocateFixed, format!("Bare table names are looked up in {value}"))
        }
        SessionPart::TimeZone => (icons::LuClock, format!("SQL’s functions work in {value}")),
        SessionPart::Reference(_) => (icons::LuGitBranch, format!("{label}: {value}")),
        _ => return None,
    };
    let clear = move || app.tabs.change_settings(|tab| part.remove_from(&mut tab.state));
    let clear_label = format!("Clear the {}", label.to_lowercase());
    Some(view! {
        <span class="context-chip" role="group" aria-label=label title=title>
            <Icon icon />
            <span class="truncate">{value}</span>
            <IconButton icon=icons::LuX label=clear_label on_click=clear />
        </span>
    })
}

#[component]
fn SessionSwitch() -> impl IntoView {
    let app = app();
    let is_on = move || app.tabs.active(|tab| tab.content.state.server_session.is_some());
    let toggle = move |_| {
        if untrack(|| app.tabs.active(|tab| tab.content.state.can_commit())) {
            return app.overlays.tell("Commit or roll back the transaction first.");
        }
        app.tabs.change_settings(|tab| match tab.state.server_session {
            Some(_) => SessionPart::ServerSession.remove_from(&mut tab.state),
            None => tab.state.server_session = Some(ServerSession::Requested),
        });
    };
    view! {
        <button
            type="button"
            role="switch"
            class="button quiet switch"
            title="In a session, temporary tables, variables and transactions last from run to run"
            aria-checked=move || aria(is_on())
            on:click=toggle
        >
            "Session"
        </button>
    }
}
