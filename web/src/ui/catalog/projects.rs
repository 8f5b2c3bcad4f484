//! Choosing the project that pays, and pinning others.

use jobdeck_core::{Error, catalog::Entry};
use jobdeck_workbench::protocol::{Call, ListChildren, PinProject, SetBillingProject};
use leptos::prelude::*;

use crate::ui::{
    browser::random_id,
    kit::{Button, Dialog, DialogActions, Icon, Look, Tasks, alert_for, icons},
    state::{App, Tab, app},
};

/// Shows who pays for the active tab's jobs, and changes that.
#[component]
pub fn BillingProject() -> impl IntoView {
    let app = app();
    let connection = app.tabs.connection;
    let project = Memo::new(move |_| app.connections.billing_project(&connection.read()));
    let choose = move |_| {
        if !may_move_billing(app, &connection.read_untracked()) {
            return;
        }
        let question = Question {
            title: "Choose the billing project",
            hint: "New jobs run in this project and are billed to it, whichever project their tables are in.",
            verb: "Bill here",
            initial: project.get_untracked().unwrap_or_default(),
        };
        let call = |connection, project| SetBillingProject { connection, project };
        ask(app, connection.get_untracked(), question, call);
    };
    move || {
        Some(view! {
            <button type="button" class="billing truncate" title="Choose the billing project" aria-haspopup="dialog" on:click=choose>
                <span class="lead-in">"Billing project "</span>
                <b>{project.get()?}</b>
                <Icon icon=icons::LuChevronDown />
            </button>
        })
    }
}

/// Tells why not, if a transaction is open: its session belongs to the present project.
pub(super) fn may_move_billing(app: App, connection: &str) -> bool {
    let holds = |tab: &Tab| tab.content.connection == connection && tab.content.state.can_commit();
    let Some(tab) = app.tabs.find(holds).and_then(|id| app.tabs.content(&id)) else { return true };
    app.overlays.tell(format!("Commit or roll back the transaction in “{}” first.", tab.title));
    false
}

pub(super) fn ask_to_pin(app: App, connection: String) {
    let question = Question {
        title: "Pin a project",
        hint: "Such as bigquery-public-data. A project in which you have no role is not listed until it is pinned.",
        verb: "Pin",
        initial: String::new(),
    };
    ask(app, connection, question, |connection, project| PinProject {
        connection,
        project,
        pinned: true,
    });
}

#[derive(Clone)]
struct Question {
    title: &'static str,
    hint: &'static str,
    verb: &'static str,
    initial: String,
}

/// Asks for a project's id, offering those that are listed, and makes `call` with it.
fn ask<C: Call>(app: App, connection: String, question: Question, call: fn(String, String) -> C) {
    app.overlays.dialog(move |close| {
        let (Question { title, hint, verb, initial }, connection) =
            (question.clone(), connection.clone());
        let (tasks, list) = (Tasks::here(), random_id());
        let (project, error) = (RwSignal::new(initial), RwSignal::new(None::<Error>));
        let listed = RwSignal::new(Vec::<Entry>::new());
        let reply =
            app.backend.call(ListChildren { connection: connection.clone(), path: Vec::new() });
        tasks.spawn(async move { listed.set(reply.await.unwrap_or_default()) });
        let submit = move || {
            let reply = app.backend.call(call(connection.clone(), project.get_untracked()));
            tasks.spawn(async move {
                match reply.await {
                    Ok(_) => close.run(()),
                    Err(failure) => error.set(Some(failure)),
                }
            });
        };
        let option = |entry: Entry| view! { <option value=entry.name>{entry.label}</option> };
        let list_id = list.clone();
        view! {
            <Dialog title on_close=close on_submit=submit>
                <div class="field">
                    <label aria-hidden="true">"Project id"</label>
                    <input
                        type="text"
                        aria-label="Project id"
                        list=list
                        autocomplete="off"
                        spellcheck="false"
                        required
                        prop:value=project.get_untracked()
                        on:input=move |event| project.set(event_target_value(&event))
                    />
                    <small>{hint}</small>
                    <datalist id=list_id>
                        {move || listed.get().into_iter().map(option).collect_view()}
                    </datalist>
                </div>
                {alert_for(move || error.get())}
                <DialogActions close>
                    <Button label=verb look=Look::Primary />
                </DialogActions>
            </Dialog>
        }
    });
}
