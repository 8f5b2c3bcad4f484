//! Run, Cancel, the connection and what the query would cost.

use leptos::{ev, prelude::*};

use super::estimate::{Estimate, EstimateLabel};
use crate::ui::{
    browser::dom,
    catalog::{BillingProject, ContextChip, SaveAsTable},
    connections::ask_to_sign_in,
    kit::{Button, Icon, Look, Select, icons, when},
    state::app,
    submit::{self, Submission},
};

#[component]
pub fn Toolbar(selection: RwSignal<String>) -> impl IntoView {
    let app = app();
    let connection = app.tabs.connection;
    let info = Memo::new(move |_| app.connections.find(&connection.read()));
    let has_selection = move || !selection.read().trim().is_empty();
    let runnable = Memo::new(move |_| {
        let whole = || app.tabs.active(|tab| tab.content.sql.clone());
        let sql = if has_selection() { selection.get() } else { whole() };
        (!sql.trim().is_empty() && info.read().is_some())
            .then(|| Submission::query(app.tabs.active_id.get(), connection.get(), sql))
            .map(|mut submission| {
                submission.spec.context = app.tabs.active(|tab| tab.content.context.clone());
                submission
            })
    });
    let estimate = Estimate::follow(app, runnable);
    let run = move || {
        if let Some(submission) = runnable.get_untracked() {
            submit::run(app, submission, estimate.known());
        }
    };
    dom::on_window(ev::keydown, move |event| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !event.repeat() {
            event.prevent_default();
            run();
        }
    });
    let options = Signal::derive(move || {
        let mut options = app.connections.options(|_| true);
        if info.read().is_none() {
            options.push((connection.get(), format!("{} (not set up)", connection.read())));
        }
        options
    });
    let choose = move |name: String| {
        app.tabs.edit(&app.tabs.active_id.get_untracked(), |tab| {
            (tab.connection, tab.context) = (name.clone(), Vec::new());
        });
    };
    view! {
        <div class="toolbar editor-toolbar">
            <button
                type="button"
                class="button primary"
                title=format!("The selection, else the whole tab ({}+Enter)", dom::command_key())
                aria-keyshortcuts="Control+Enter Meta+Enter"
                disabled=move || runnable.read().is_none()
                // The second half of a double click would start a second job.
                on:click=move |event| {
                    if event.detail() < 2 {
                        run();
                    }
                }
            >
                <Icon icon=icons::LuPlay />
                "Run"
            </button>
            <Button
                label="Cancel"
                icon=icons::LuSquare
                disabled=Signal::derive(move || !submit::can_cancel(app))
                on_click=move || submit::cancel(app)
            />
            <span class="rule" />
            <span class="connection-picker">
                <Icon icon=icons::LuDatabase />
                <Select label="Connection" options value=connection on_change=choose />
            </span>
            <BillingProject />
            <ContextChip />
            {when(
                move || app.connections.needs_sign_in(&connection.read()),
                move || {
                    view! {
                        <Button
                            label="Sign in"
                            icon=icons::LuKeyRound
                            look=Look::Quiet
                            on_click=move || ask_to_sign_in(app, connection.get_untracked(), || {})
                        />
                    }
                },
            )}
            <span class="spacer" />
            {when(has_selection, || view! { <span class="badge">"Selection only"</span> })}
            <EstimateLabel estimate />
            <SaveAsTable />
        </div>
    }
}
