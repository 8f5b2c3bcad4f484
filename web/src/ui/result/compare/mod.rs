//! Comparing a result with another. The differences take the place of its rows, as a result of
//! their own.

mod findings;
mod pairs;
mod setup;

use jobdeck_core::{job::JobSummary, result::Pairing};
use jobdeck_workbench::{
    id::{JobKey, ResultId},
    protocol::{Compared, ReleaseResult},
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

/// A result that can be compared.
#[derive(Clone, PartialEq)]
struct Candidate {
    id: ResultId,
    connection: String,
    /// When it ran, and the start of its SQL.
    about: String,
}

impl Candidate {
    fn of_job(job: JobKey, connection: String, summary: &JobSummary) -> Self {
        let at = summary.submitted_at.map(format::short_moment).unwrap_or_default();
        Self { id: job.into(), connection, about: format!("{at} · {}", summary.title) }
    }

    /// The result on screen, unless it is itself the outcome of a comparison.
    fn of(app: App, id: &ResultId) -> Option<Self> {
        match id {
            ResultId::Job(key) => {
                let job = untrack(|| app.jobs.get(key)).flatten()?;
                Some(Self::of_job(key.clone(), job.connection.clone(), &job.summary()))
            }
            ResultId::Preview { connection, path, .. } => {
                let about = format!("Preview of {}", path.join("."));
                Some(Self { id: id.clone(), connection: connection.clone(), about })
            }
            ResultId::Differences(_) => None,
        }
    }

    fn text(&self) -> String {
        format!("{} · {}", self.connection, self.about)
    }
}

impl Session {
    /// The differences that are shown in place of its rows.
    pub(super) fn differences(self) -> Option<ResultId> {
        let comparison = self.comparison.read();
        let alive = comparison.as_ref().filter(|made| made.restarts == self.backend.restarts());
        Some(alive?.found.differences.clone())
    }

    pub(super) fn show_comparison(self, comparison: Option<Comparison>) {
        let old = std::mem::replace(&mut *self.comparison.write(), comparison);
        if let Some(old) = old {
            self.backend.send(ReleaseResult { result: old.found.differences });
        }
    }
}

fn open_setup(app: App, session: Session) {
    app.overlays.dialog(move |close| view! { <setup::Setup session close /> });
}

/// The button that starts a comparison.
#[component]
pub fn CompareButton(session: Session) -> impl IntoView {
    let app = use_context::<App>().filter(|&app| Candidate::of(app, &session.id()).is_some());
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
pub fn view(session: Session, differences: ResultId) -> Option<AnyView> {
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
            <ResultView id=differences on_rerun=edit />
        </div>
    };
    Some(view.into_any())
}
