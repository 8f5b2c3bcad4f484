//! What went wrong with the shown job, or keeps it waiting.

use jobdeck_core::{
    Error,
    catalog::STORAGE_REASON,
    job::{JobState, Outcome, Phase, Problem, SESSION_REASON},
};
use jobdeck_workbench::protocol::{DownloadExtension, Recheck, Wake};
use leptos::prelude::*;

use crate::ui::{
    actions::{
        rerun,
        run::{resume, resume_point},
    },
    catalog::reopen_form,
    commands::{GO_TO_ERROR, LOCAL_STORAGE, SESSION_STATE, STORED_RESULTS},
    kit::{Alert, Button, Notes, Notice, Tone, format},
    local::{JobFiles, has_files},
    state::{App, Attempt, Job, TabOutput, app},
    submit::review_cost,
};

/// A load can bring thousands. The details pane has the raw job with all of them.
const MOST_WARNINGS: usize = 20;

/// What the button beside an error does.
#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    RetryNow,
    Recheck,
    ReviewCost,
    Rerun,
    EditForm,
    ShowStorage,
    ShowSession,
    ShowStoredResults,
    DownloadExtension,
}

#[component]
pub fn Notices(whole: Memo<TabOutput>, part: Memo<TabOutput>) -> impl IntoView {
    let app = app();
    // A script's error stays in sight, unless the chosen statement has one to act on.
    let shown = Memo::new(move |_| {
        let is_open = |job: Job| !matches!(job.state().phase(), Phase::Completed | Phase::Failed);
        let needs_care = part.read().job().is_some_and(is_open) && error_of(&part.read()).is_some();
        if needs_care { part.get() } else { whole.get() }
    });
    // Memos, so that an alert is announced once and not with every change to its job.
    let error = Memo::new(move |_| {
        let (problem, remedies) = error_of(&shown.read())?;
        let job = shown.read().job();
        let can_help = |remedy: &Remedy| {
            job.as_ref().is_some_and(|job| {
                let finds_jobs = || app.connections.capabilities(&job.connection).finds_jobs;
                !app.connections.is_removed(&job.connection)
                    && (*remedy != Remedy::Recheck || finds_jobs())
            })
        };
        Some((problem, remedies.iter().copied().filter(can_help).collect::<Vec<_>>()))
    });
    let warnings = Memo::new(move |_| {
        let note = whole.read().job().and_then(|job| job.script.clone()?.note);
        let stop = whole.read().job().and_then(|job| where_canceled(&job));
        note.into_iter().chain(warnings_of(&part.read())).chain(stop).collect::<Vec<_>>()
    });
    let files = Memo::new(move |_| {
        let job = part.read().job().filter(|job| has_files(job))?;
        Some((job.key.clone(), job.status.stats.files_written.clone()))
    });
    let place = move || {
        app.editor.error_place.get().map(|(line, column)| {
            view! {
                <Button
                    label=format!("Line {line}, column {column}")
                    title=format!("{} ({})", GO_TO_ERROR.label, GO_TO_ERROR.shortcut())
                    on_click=move || GO_TO_ERROR.run(app)
                />
            }
        })
    };
    let restarts_transaction = Memo::new(move |_| resume_point(app).map(|point| point.is_begin));
    let resume_button = move || {
        restarts_transaction.get().map(|is_begin| {
            let (label, title) = match is_begin {
                true => ("Run from BEGIN", "Nothing was committed, so the transaction restarts"),
                false => (
                    "Run from here",
                    "Runs the statement that failed, and the rest of what was submitted",
                ),
            };
            view! { <Button label title on_click=move || resume(app) /> }
        })
    };
    let alert = move |(error, remedies): (Problem, Vec<Remedy>)| {
        let buttons =
            move || remedies.iter().map(|remedy| button(app, shown, *remedy)).collect_view();
        view! { <Alert error>{place} {resume_button} {buttons()}</Alert> }
    };
    let is_load = Memo::new(move |_| part.read().job().is_some_and(|job| job.load.is_some()));
    let warnings = move || {
        let warning = |text: String| view! { <Notice tone=Tone::Warning text /> };
        match is_load.get() {
            true => view! { <Notes notes=warnings.get() /> }.into_any(),
            false => warnings.get().into_iter().map(warning).collect_view().into_any(),
        }
    };
    view! {
        <div class="job-notices">
            {move || error.get().map(alert)}
            {warnings}
            {move || files.get().map(|(job, paths)| view! { <JobFiles job paths /> })}
        </div>
    }
}

fn error_of(shown: &TabOutput) -> Option<(Problem, &'static [Remedy])> {
    if let TabOutput::Attempt(Attempt::Refused(problem)) = shown {
        return Some((problem.clone(), &[]));
    }
    let job = shown.job()?;
    Some(match job.state().clone() {
        JobState::Ended(Outcome::Failed(problem)) if problem.missing_extension.is_some() => {
            (problem, &[Remedy::DownloadExtension])
        }
        JobState::Ended(Outcome::Failed(problem)) if problem.over_byte_cap => {
            (problem, &[Remedy::ReviewCost])
        }
        JobState::Ended(Outcome::Failed(problem))
            if problem.reason.as_deref() == Some(STORAGE_REASON) =>
        {
            (problem, &[Remedy::ShowStorage, Remedy::ShowStoredResults])
        }
        JobState::Ended(Outcome::Failed(problem))
            if problem.reason.as_deref() == Some(SESSION_REASON) =>
        {
            (problem, &[Remedy::ShowSession])
        }
        JobState::Ended(Outcome::Failed(problem)) if job.spec.form.is_some() => {
            (problem, &[Remedy::EditForm, Remedy::Rerun])
        }
        JobState::Ended(Outcome::Failed(problem))
            if problem.transient || job.spec.sql.is_empty() =>
        {
            (problem, &[Remedy::Rerun])
        }
        JobState::Ended(Outcome::Failed(problem)) => (problem, &[]),
        JobState::Ended(Outcome::Unknown(problem)) if job.is_stepwise() => (problem, &[]),
        JobState::Ended(Outcome::Unknown(problem)) => (problem, &[Remedy::Recheck, Remedy::Rerun]),
        JobState::Ended(_) => return None,
        // The banner above the panes asks for a sign-in.
        _ => (
            job.blocked_by.clone().filter(|cause| *cause != Error::SignInNeeded)?.into(),
            &[Remedy::RetryNow],
        ),
    })
}

/// How far a script had come, which the result of one of its statements does not tell.
fn where_canceled(job: &Job) -> Option<String> {
    match job.state() {
        JobState::Ended(Outcome::Canceled(place)) if job.is_stepwise() => place.clone(),
        _ => None,
    }
}

fn warnings_of(shown: &TabOutput) -> Vec<String> {
    let Some(job) = shown.job() else { return Vec::new() };
    let warnings = &job.status.warnings;
    let lost_race = job.cancel_requested && *job.state() == JobState::Ended(Outcome::Succeeded);
    let subject = if job.part_of.is_some() { "This statement" } else { "The job" };
    let too_late = || format!("{subject} completed before the request to cancel it took effect.");
    let left_out = warnings.len().saturating_sub(MOST_WARNINGS) as u64;
    (lost_race.then(too_late).into_iter())
        .chain(
            job.cancel_refused
                .iter()
                .filter(|_| !matches!(job.state(), JobState::Ended(Outcome::Canceled(_))))
                .map(|why| format!("The engine did not cancel the job. {why}")),
        )
        .chain(warnings.iter().take(MOST_WARNINGS).map(|warning| warning.message.clone()))
        .chain(
            (left_out > 0).then(|| format!("And {}.", format::counted(left_out, "more warning"))),
        )
        .collect()
}

fn button(app: App, shown: Memo<TabOutput>, remedy: Remedy) -> impl IntoView {
    let label = match remedy {
        Remedy::RetryNow => "Retry now",
        Remedy::Recheck => "Recheck",
        Remedy::ReviewCost => "Review cost…",
        Remedy::Rerun => "Submit again…",
        Remedy::EditForm => "Back to the form…",
        Remedy::ShowStorage => LOCAL_STORAGE.label,
        Remedy::ShowSession => SESSION_STATE.label,
        Remedy::DownloadExtension => "Download from DuckDB",
        Remedy::ShowStoredResults => STORED_RESULTS.label,
    };
    let apply = move || {
        let Some(job) = shown.read_untracked().job() else { return };
        match remedy {
            Remedy::RetryNow => app.perform(Wake {}),
            Remedy::Recheck => app.perform(Recheck { job: job.key.clone() }),
            Remedy::ReviewCost => review_cost(app, &job),
            Remedy::Rerun => rerun(app),
            Remedy::EditForm => reopen_form(app, &job),
            Remedy::ShowStorage => LOCAL_STORAGE.run(app),
            Remedy::ShowSession => SESSION_STATE.run(app),
            Remedy::DownloadExtension => download_extension(app, &job),
            Remedy::ShowStoredResults => STORED_RESULTS.run(app),
        }
    };
    view! { <Button label on_click=apply /> }
}

/// The job is not submitted again unasked, since statements before the one that failed have run.
fn download_extension(app: App, job: &Job) {
    let JobState::Ended(Outcome::Failed(problem)) = job.state() else { return };
    let Some(name) = problem.missing_extension.clone() else { return };
    app.overlays.tell(format!("Downloading the {name} extension…"));
    app.tasks.spawn(async move {
        match app.backend.call(DownloadExtension { name: name.clone() }).await {
            Ok(()) => app.overlays.tell(format!("Local now has {name}. Submit the SQL again.")),
            Err(error) => app.overlays.report(error),
        }
    });
}
