//! Opening a job that the server has to be asked about, which can take long.

use jobdeck_workbench::protocol::{EditorTab, OpenJob};
use leptos::prelude::*;

use crate::ui::{
    kit::{Button, LatestTask, Notice, keyed, sleep},
    state::{App, app},
};

/// A shorter wait is not shown, so that the list does not jump under each click.
const NOTICE_DELAY_MILLIS: u32 = 500;

/// Opens the job that was asked for last, for as long as its component lives.
#[derive(Clone, Copy)]
pub struct Opener {
    app: App,
    task: LatestTask,
    notice_delay: LatestTask,
    /// The id of the job that has been awaited for a while.
    pending: RwSignal<Option<String>>,
}

impl Opener {
    pub fn here() -> Self {
        Self {
            app: app(),
            task: LatestTask::here(),
            notice_delay: LatestTask::here(),
            pending: RwSignal::new(None),
        }
    }

    /// Where only the client that submitted a job can follow it, another's opens as its `sql`.
    pub fn open(self, connection: String, id: String, sql: Option<String>) {
        let app = self.app;
        let sql = sql.filter(|_| !untrack(|| app.connections.capabilities(&connection)).finds_jobs);
        let work_at_first = work_in_hand(app);
        self.show_wait(id.clone());
        self.task.replace(async move {
            let call = OpenJob { connection: connection.clone(), id: id.clone() };
            let opened = app.backend.call(call).await;
            self.end_wait();
            match (opened, sql) {
                (Ok(record), _) if work_in_hand(app) == work_at_first => app.show_job(record),
                // The user has gone on, and must not have the tab taken from under their keys.
                (Ok(record), _) => {
                    let show = move || app.show_job(record.clone());
                    app.offer(id.clone(), format!("Found the job {id}."), "Show", show);
                }
                (Err(_), Some(sql)) => {
                    app.tabs.add(EditorTab { title: id, connection, sql, ..EditorTab::default() });
                    app.overlays.tell(
                        "Only the client that ran this query has its rows, so here is its SQL.",
                    );
                }
                (Err(error), None) => app.overlays.report(error),
            }
        });
    }

    fn show_wait(self, id: String) {
        self.notice_delay.replace(async move {
            sleep(NOTICE_DELAY_MILLIS).await;
            self.pending.set(Some(id));
        });
    }

    fn end_wait(self) {
        self.notice_delay.replace(async {});
        self.pending.set(None);
    }

    pub fn progress(self) -> impl IntoView {
        let stop = move || {
            self.task.replace(async {});
            self.end_wait();
        };
        let notice = move |id| {
            view! {
                <div class="inset">
                    <Notice text=format!("Asking the server for the job {id}…")>
                        <Button label="Stop waiting" on_click=stop />
                    </Notice>
                </div>
            }
        };
        view! { <div aria-live="polite">{keyed(move || self.pending.get(), notice)}</div> }
    }
}

/// Changes when the user types, runs a job or turns to another tab.
fn work_in_hand(app: App) -> impl PartialEq {
    let tabs = app.tabs;
    (tabs.active_id.get_untracked(), tabs.job.get_untracked(), tabs.typed_at.get_value())
}
