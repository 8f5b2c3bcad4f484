//! The pane under the editor: the active tab's job, what went wrong with it, and its rows.

mod announce;
mod earlier_runs;
mod notices;
mod result_tabs;
mod status_bar;
mod welcome;

use jobdeck_core::{
    Error,
    job::{JobState, Outcome},
    sql,
};
use jobdeck_workbench::id::{JobKey, ResultId};
use leptos::prelude::*;

pub use self::{
    announce::{EndedOutOfSight, announce_long_jobs},
    welcome::EXAMPLE,
};
use self::{notices::Notices, result_tabs::ResultTabs, status_bar::StatusBar, welcome::Welcome};
use super::{
    actions::rerun,
    browser::dom,
    kit::{Empty, Loading, icons, keyed, when},
    plan::PlanView,
    result::{ResultModels, ResultView},
    state::{Job, TabOutput, app},
};

#[component]
pub fn Output() -> impl IntoView {
    let app = app();
    let (whole, shown) = (app.job_output(), app.result_output());
    let has_tabs = move || {
        let several = |job: Job| job.is_stepwise() || app.results.all.read().len() > 1;
        whole.read().job().is_some_and(several)
    };
    let planned = Memo::new(move |_| {
        let job = shown.read().job().filter(|_| app.results.is_plan_shown.get())?;
        // A job that has failed without a handle has only its error to show.
        (job.handle().is_some() || !job.state().has_ended()).then_some(job)
    });
    let rows = Memo::new(move |_| {
        let job = shown.read().job().filter(|job| job.has_rows() && planned.read().is_none())?;
        // The tab's view is for the rows of its query.
        let is_explain = sql::explained(&job.spec.sql).is_some();
        Some((
            ResultId::Job(job.key.clone()),
            (!is_explain).then(|| app.results.view_slot(app.jobs)),
            app.backend.restarts(),
        ))
    });
    let is_welcome = Memo::new(move |_| {
        *whole.read() == TabOutput::Nothing && app.tabs.active(|tab| tab.content.sql == EXAMPLE)
    });
    let without_rows = Memo::new(move |_| {
        (planned.read().is_none() && rows.read().is_none() && !is_welcome.get())
            .then(|| shown.get())
    });
    let on_rerun = Callback::new(move |()| rerun(app));
    // A comparison under a run that is no longer the latest would pass for one with the latest.
    let models = expect_context::<ResultModels>();
    let latest = Memo::new(move |_| (app.tabs.active_id.get(), app.tabs.job.get()));
    let end_comparisons = move |(tab, _): &(String, _),
                                before: Option<&(String, Option<JobKey>)>,
                                _| {
        if let Some((_, Some(replaced))) = before.filter(|(earlier_tab, _)| earlier_tab == tab) {
            models.end_comparisons_of(replaced);
        }
    };
    Effect::watch(move || latest.get(), end_comparisons, false);
    view! {
        {when(move || whole.read().phase().is_some(), move || view! { <StatusBar shown=whole /> })}
        <earlier_runs::EarlierRunNotice />
        <Notices whole part=shown />
        {when(has_tabs, move || view! { <ResultTabs shown /> })}
        <div class="output-body">
            {keyed(move || rows.get(), move |(id, view_slot, _)| view! { <ResultView id view_slot on_rerun /> })}
            {keyed(move || Some(planned.get()?.key.clone()), move |key| view! { <PlanView key job=planned /> })}
            {when(move || is_welcome.get(), Welcome)}
            {move || without_rows.read().as_ref().map(placeholder)}
        </div>
    }
}

fn placeholder(shown: &TabOutput) -> AnyView {
    let empty = |icon, title: &str, hint: &str| view! { <Empty icon title hint /> }.into_any();
    match shown {
        TabOutput::Nothing => {
            let key = dom::command_key();
            let hint = format!("Press {key}+Enter to submit the selection, or the whole tab.");
            empty(icons::LuTable2, "Rows appear here", &hint)
        }
        TabOutput::Deleted => {
            view! {
                <Empty icon=icons::LuTrash2 title="This job is not in the history" hint="It was deleted.">
                    <earlier_runs::EarlierRunsButton />
                </Empty>
            }
            .into_any()
        }
        TabOutput::Loading => view! { <Loading text="Finding the job…" /> }.into_any(),
        TabOutput::Attempt(_) => ().into_any(),
        TabOutput::Job(job) => match job.state() {
            JobState::Ended(Outcome::Canceled(reason)) => {
                let reason = reason.as_deref().unwrap_or("It left no rows.");
                empty(icons::LuBan, "The job was stopped", reason)
            }
            JobState::Ended(_) => ().into_any(),
            _ if job.blocked_by == Some(Error::SignInNeeded) => {
                empty(icons::LuKeyRound, "Waiting for a sign-in", "Sign in to go on with this job.")
            }
            _ => {
                let hint = "You can keep working meanwhile, also in other tabs.";
                view! { <p class="empty delayed">{hint}</p> }.into_any()
            }
        },
    }
}
