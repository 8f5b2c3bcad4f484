//! Comparing a result with another. The differences take the place of its rows, as a result of
//! their own.

mod findings;
mod pairs;
mod setup;

use jobdeck_core::{
    job::JobKey,
    protocol::{Compared, ReleaseResult},
    result::Pairing,
};
use leptos::prelude::*;

use super::{ResultView, Session, Sessions};
use crate::ui::{
    kit::{Button, IconButton, Look, format, icons},
    state::{App, app},
};

const SIDES: [&str; 2] = ["Left", "Right"];

/// A comparison that was made.
#[derive(Clone, PartialEq)]
pub struct Comparison {
    sides: [Candidate; 2],
    pairing: Pairing,
    found: Compared,
    /// The differences are lost with the worker that holds them.
    restarts: u32,
}

/// A job whose result can be compared.
#[derive(Clone, PartialEq)]
struct Candidate {
    job: JobKey,
    connection: String,
    /// When it ran, and the start of its SQL.
    about: String,
}

impl Candidate {
    fn new(job: JobKey, connection: String, summary: &jobdeck_core::job::JobSummary) -> Self {
        let at = summary.submitted_at.map(format::short_moment).unwrap_or_default();
        Self { job, connection, about: format!("{at} · {}", summary.title) }
    }

    fn text(&self) -> String {
        format!("{} · {}", self.connection, self.about)
    }
}

impl Session {
    /// The key of the differences that are shown in place of its rows.
    pub(super) fn differences(self) -> Option<JobKey> {
        let comparison = self.comparison.read();
        let alive = comparison.as_ref().filter(|made| made.restarts == self.backend.restarts());
        Some(alive?.found.differences.clone())
    }

    pub(super) fn show_comparison(self, comparison: Option<Comparison>) {
        let old = std::mem::replace(&mut *self.comparison.write(), comparison);
        old.into_iter()
            .for_each(|old| self.backend.send(ReleaseResult { job: old.found.differences }));
    }
}

fn open_setup(app: App, session: Session) {
    app.overlays.dialog(move |close| view! { <setup::Setup session close /> });
}

/// The button that starts a comparison, on the result of a job.
#[component]
pub fn CompareButton(session: Session) -> impl IntoView {
    let is_job = |app: &App| untrack(|| app.jobs.get(&session.job())).flatten().is_some();
    let app = use_context::<App>().filter(is_job);
    app.map(|app| {
        view! {
            <Button
                label="Compare"
                icon=icons::LuGitCompareArrows
                look=Look::Quiet
                title="Compare with another result"
                on_click=move || open_setup(app, session)
            />
        }
    })
}

/// What was found, beside the differences.
pub fn view(session: Session, differences: JobKey) -> Option<AnyView> {
    let (app, comparison) = (app(), session.comparison.get_untracked()?);
    let rows = expect_context::<Sessions>().of(differences.clone());
    let edit = move || open_setup(app, session);
    let view = view! {
        <div class="comparison">
            <section class="side-panel" aria-label="Comparison">
                <header class="toolbar">
                    <h2 class="spacer">"Comparison"</h2>
                    <IconButton icon=icons::LuSettings2 label="Edit comparison" on_click=edit />
                    <IconButton
                        icon=icons::LuX
                        label="Close comparison"
                        on_click=move || session.show_comparison(None)
                    />
                </header>
                {findings::view(rows, comparison)}
            </section>
            <ResultView job=differences on_rerun=edit />
        </div>
    };
    Some(view.into_any())
}
