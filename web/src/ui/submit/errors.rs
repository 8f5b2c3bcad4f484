//! The engine's error, at its token in the editor.

use std::ops::Range;

use jobdeck_core::{
    Error,
    job::{JobSpec, JobState, Outcome, Phase, Position, Problem},
    sql,
};
use leptos::prelude::*;

use crate::ui::{
    browser::dom,
    kit::{depend_on, restarting, sleep},
    state::{App, Job},
};

/// The underline moves with its text meanwhile.
const SETTLE_MILLIS: u32 = 150;

struct ErrorSpan {
    /// In the active tab's text.
    bytes: Range<usize>,
    message: String,
}

impl ErrorSpan {
    /// Finds what `problem` points at in `spec`, or else its statement. It began at the tab's byte `origin`.
    fn of(
        app: App,
        problem: &Problem,
        connection: &str,
        spec: &JobSpec,
        origin: usize,
    ) -> Option<Self> {
        let engine = app.connections.capabilities(connection);
        let bytes = match problem.position {
            Some(position) => jobdeck_core::job::locate(spec, engine, position)?,
            None => sql::statements(&spec.sql, engine.dialect).pop()?.code,
        };
        let bytes = app.tabs.active(|tab| {
            let written = tab.content.written_part(&spec.sql);
            let lead = spec.sql.len() - written.len();
            let bytes = bytes.start.checked_sub(lead)?..bytes.end - lead;
            sql::follow(written, bytes, &tab.content.sql, origin, engine.dialect)
        })?;
        Some(Self { bytes, message: problem.message.clone() })
    }

    fn of_job(app: App) -> Option<Self> {
        let job = failed_job(app)?;
        let JobState::Ended(Outcome::Failed(problem)) = job.state() else { return None };
        let origin = app.tabs.active(|tab| tab.content.excerpt.map_or(0, |excerpt| excerpt.before))
            + job.part_of.as_ref().map_or(0, |part| part.start);
        Self::of(app, problem, &job.connection, &job.spec, origin)
    }

    fn of_dry_run(app: App) -> Option<Self> {
        let Some((asked, Err(Error::Failed(problem)))) = &*app.editor.dry_run.read() else {
            return None;
        };
        // Only a statement of a script is marked as a whole.
        problem.position?;
        if asked.tab != *app.tabs.active_id.read() {
            return None;
        }
        Self::of(app, problem, &asked.connection, &asked.spec, asked.origin)
    }

    fn range(&self, app: App) -> Range<usize> {
        let offset = |byte| app.tabs.active(|tab| sql::editor_offset(&tab.content.sql, byte));
        offset(self.bytes.start)..offset(self.bytes.end)
    }
}

/// The active tab's job if the engine has placed its error, or the statement at which it stopped.
fn failed_job(app: App) -> Option<Job> {
    // The text has moved on from an earlier run.
    if app.results.earlier_run.read().is_some() {
        return None;
    }
    let job = app.jobs.get(&app.tabs.job.get()?)??;
    let JobState::Ended(Outcome::Failed(problem)) = job.state() else { return None };
    if problem.position.is_some() || (job.script.is_none() && job.spec.statements_before > 0) {
        return Some(job);
    }
    let last = app.jobs.get(app.results.all.read().last()?)??;
    let is_own = last.part_of.as_ref().is_some_and(|part| part.script == job.key);
    (is_own && last.state().phase() == Phase::Failed).then_some(last)
}

pub fn underline_errors(app: App) {
    let failed = Memo::new(move |_| failed_job(app).map(|job| job.key.clone()));
    let text = Memo::new(move |_| app.tabs.active(|tab| tab.content.sql.clone()));
    restarting(move || {
        depend_on(app.tabs.active_id);
        let refused = matches!(&*app.editor.dry_run.read(), Some((_, Err(Error::Failed(_)))));
        let has_error = failed.read().is_some() || refused;
        if has_error {
            depend_on(text);
        }
        let is_typing = has_error && app.tabs.typed_at.get_value().is_some();
        Some(async move {
            sleep(if is_typing { SETTLE_MILLIS } else { 0 }).await;
            untrack(|| {
                let of_job = ErrorSpan::of_job(app);
                let place = of_job.as_ref().map(|it| Position::of(&text.read(), it.bytes.start));
                app.editor.error_place.set(place.map(|place| (place.line, place.column)));
                let span = of_job.or_else(|| ErrorSpan::of_dry_run(app));
                let (range, message) =
                    span.map(|it| (it.range(app), it.message)).unwrap_or_default();
                app.editor.act(|editor| editor.underline(range, &message));
            });
        })
    });
}

pub fn go_to_error(app: App) {
    match untrack(|| {
        Some(ErrorSpan::of_job(app).or_else(|| ErrorSpan::of_dry_run(app))?.range(app))
    }) {
        Some(range) => {
            app.editor.act(|editor| editor.move_to(range.start));
            app.editor.focus.notify();
        }
        None => app.overlays.tell("No error points at a place in this text."),
    }
}

/// Puts the cursor on the error of a job that has just failed, unless the user has moved on. A
/// selection stays, or the next Run would take the whole tab.
pub fn land_on_error(app: App) {
    let is_waiting = app.tabs.typed_at.get_value().is_none()
        && app.editor.selection.read_untracked().is_empty()
        && !app.overlays.has_dialog();
    let Some(range) = untrack(|| Some(ErrorSpan::of_job(app).filter(|_| is_waiting)?.range(app)))
    else {
        return;
    };
    app.editor.act(|editor| editor.move_to(range.start));
    if dom::find(".pane:not(.editor):focus-within", "").is_none() {
        app.editor.focus.notify();
    }
}
