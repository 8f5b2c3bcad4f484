//! A tab's open transaction, and the ways to end it.

use jobdeck_core::job::{JobSpec, Phase};
use jobdeck_workbench::{
    editor::RunRequest,
    protocol::{EditorTab, IsTransactionLost},
};
use leptos::prelude::*;

use crate::ui::{
    browser::dom,
    kit::{Button, Dialog, DialogActions, Look, Notice, Tone, keyed, restarting},
    state::{App, app},
    submit,
};

const COMMIT: &str = "COMMIT";
const ROLLBACK: &str = "ROLLBACK";

fn ending(tab: &EditorTab, sql: &str) -> RunRequest {
    let spec = JobSpec { state: tab.state.clone(), ..JobSpec::query(sql) };
    RunRequest::new(tab.id.clone(), tab.connection.clone(), spec)
}

/// Shown for as long as the active tab has a transaction.
#[component]
pub fn TransactionBanner() -> impl IntoView {
    let app = app();
    notice_lost_transaction(app);
    let has_failed = move || {
        app.connections.find(&app.tabs.connection.read())?;
        app.tabs.active(|tab| tab.content.state.transaction.as_ref().map(|it| it.has_failed))
    };
    let end = move |sql| {
        let request = untrack(|| app.tabs.active(|tab| Some(ending(&tab.content, sql))));
        if let Some(request) = request {
            submit::run(app, request, None);
        }
    };
    keyed(has_failed, move |has_failed| {
        let text = match has_failed {
            true => "This tab’s transaction has failed or ended, so its changes cannot be saved.",
            false => {
                "This tab has an open transaction. Its changes are not saved until you commit."
            }
        };
        view! {
            <div class="banners" role="group" aria-label="Transaction">
                <Notice tone=Tone::Warning text>
                    {(!has_failed).then(|| view! { <Button label="Commit" on_click=move || end(COMMIT) /> })}
                    <Button label="Roll back" on_click=move || end(ROLLBACK) />
                </Notice>
            </div>
        }
    })
}

/// Marks the active tab's transaction as failed if it has gone with a page or a worker, also that
/// of another browser tab.
fn notice_lost_transaction(app: App) {
    let open = Memo::new(move |_| {
        app.tabs.active(|tab| {
            let EditorTab { id, connection, state, .. } = &tab.content;
            let transaction = state.transaction.clone().filter(|_| state.can_commit())?;
            Some((id.clone(), connection.clone(), transaction))
        })
    });
    let focused = Trigger::new();
    dom::on_window_event("focus", move || focused.notify());
    restarting(move || {
        focused.track();
        app.backend.restarts();
        let (id, connection, transaction) = open.get()?;
        let is_lost = app.backend.call(IsTransactionLost { connection, transaction });
        // A job that is under way may be the one that has ended it.
        let is_idle =
            move |id: &str| app.tabs.content(id).is_some_and(|tab| tab.awaited_job.is_none());
        Some(async move {
            if is_lost.await == Ok(true) && is_idle(&id) {
                app.tabs.amend(&id, |tab, _| tab.state.fail_transaction());
            }
        })
    });
}

/// Has the browser ask before a page with an open transaction is left, which ends one on Local.
pub fn guard_transactions(app: App) {
    dom::on_window(leptos::ev::beforeunload, move |event| {
        if app.tabs.find(|tab| tab.content.state.can_commit()).is_some() {
            event.prevent_default();
        }
    });
}

/// Asks how the transaction of a tab that is to be closed should end, and calls `then` once it has.
pub fn ask_to_end_transaction(
    app: App,
    tab: EditorTab,
    then: impl Fn() + Clone + Send + Sync + 'static,
) {
    app.overlays.dialog(move |close| {
        let can_commit = tab.state.can_commit();
        let text = format!("“{}” has a transaction that has not been committed.", tab.title);
        let choice = |sql: &'static str| {
            let (request, then) = (ending(&tab, sql), then.clone());
            move || {
                close.run(());
                app.tabs.activate(&request.tab);
                let then = then.clone();
                submit::run_then(app, request.clone(), move |job| {
                    // A failed commit stays in sight. A rollback that fails had nothing left to undo.
                    if job.state().phase() == Phase::Completed || job.final_state().transaction.is_none() && sql == ROLLBACK {
                        then();
                    }
                });
            }
        };
        let (commit, roll_back) = (choice(COMMIT), choice(ROLLBACK));
        view! {
            <Dialog title="Close a tab with an open transaction" on_close=close>
                <p>{text}</p>
                <DialogActions close>
                    <Button label="Roll back and close" look=Look::Danger on_click=roll_back />
                    {can_commit.then(|| view! { <Button label="Commit and close" look=Look::Primary on_click=commit /> })}
                </DialogActions>
            </Dialog>
        }
    });
}
