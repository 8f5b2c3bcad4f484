//! The active tab's earlier runs: showing one, or what has changed since.

use jobdeck_core::{Result, job::Phase};
use jobdeck_workbench::{
    id::JobKey,
    protocol::{EarlierRun, GetStatements},
};
use leptos::{html, prelude::*};

use crate::ui::{
    browser::dom,
    kit::{
        Anchor, Button, Icon, Look, Notice, PhaseIcon, Popover, aria, format, icons, keyed,
        phase_word, when,
    },
    result::ResultModels,
    state::{App, Job, app},
};

/// How much of a run's SQL the list holds. It shows the first lines of that.
const SQL_CHARS: usize = 600;

#[component]
pub fn EarlierRunsButton() -> impl IntoView {
    let app = app();
    let runs = Memo::new(move |_| app.tabs.active(|tab| tab.content.earlier_runs.clone()));
    let button = NodeRef::<html::Button>::new();
    let open = RwSignal::new(None::<Anchor>);
    let toggle = move |_| match open.get_untracked() {
        Some(_) => open.set(None),
        None => open.set(button.get_untracked().map(|button| Anchor::of(&button))),
    };
    let close = Callback::new(move |()| open.set(None));
    view! {
        <button
            node_ref=button
            type="button"
            class="button quiet square"
            title="Earlier queries"
            aria-label="Earlier queries"
            aria-haspopup="dialog"
            aria-expanded=move || aria(open.read().is_some())
            disabled=move || runs.read().is_empty()
            on:click=toggle
        >
            <Icon icon=icons::LuHistory />
        </button>
        {keyed(move || open.get(), move |anchor| view! { <RunList runs=runs.get_untracked() anchor close /> })}
    }
}

#[component]
fn RunList(runs: Vec<EarlierRun>, anchor: Anchor, close: Callback<()>) -> impl IntoView {
    let app = app();
    let keys: Vec<_> = runs.iter().map(|run| run.job.clone()).collect();
    for key in &keys {
        app.jobs.load(key.clone());
    }
    let are_all_deleted = move || keys.iter().all(|key| app.jobs.get(key) == Some(None));
    let item = move |run: EarlierRun| {
        let key = run.job.clone();
        let job = Memo::new(move |_| app.jobs.get(&key).flatten());
        keyed(
            move || job.read().is_some().then_some(()),
            move |()| view! { <RunItem run=run.clone() job close /> },
        )
    };
    view! {
        <Popover anchor label="Earlier queries" on_close=close>
            <ul class="earlier-runs">{runs.into_iter().map(item).collect_view()}</ul>
            {when(are_all_deleted, || view! { <p class="muted">"They were deleted from the history."</p> })}
        </Popover>
    }
}

#[component]
fn RunItem(run: EarlierRun, job: Memo<Option<Job>>, close: Callback<()>) -> impl IntoView {
    let app = app();
    let is_shown = app.results.earlier_run.get_untracked().as_ref() == Some(&run);
    let run = StoredValue::new(run);
    let show = move |_| {
        close.run(());
        app.results.show_run(Some(run.get_value()));
    };
    let content = move || {
        let job = job.get()?;
        let phase = job.state().phase();
        let summary = job.summary();
        let outcome = match summary.rows {
            Some(rows) if phase == Phase::Completed => format::counted(rows, "row"),
            _ => phase_word(phase).into(),
        };
        let sql: String = job.spec.sql.trim().chars().take(SQL_CHARS).collect();
        let sql = if sql.is_empty() { summary.title } else { sql };
        let mut facts = vec![format::moment(job.submitted_at), outcome];
        for parameter in &job.spec.parameters {
            facts.push(format!(
                "@{} = {}",
                parameter.name,
                parameter.value.as_deref().unwrap_or("NULL")
            ));
        }
        Some(view! {
            <small><PhaseIcon phase /><span class="truncate">{facts.join(" · ")}</span></small>
            <code title=sql.clone()>{sql.clone()}</code>
        })
    };
    view! {
        <li>
            <button type="button" class="earlier-run" aria-current=is_shown.then_some("true") on:click=show>
                {content}
            </button>
            <ChangesButton run=run.get_value() look=Look::Quiet on_press=close />
        </li>
    }
}

/// Says that the output is not the tab's latest, while that is so.
#[component]
pub fn EarlierRunNotice() -> impl IntoView {
    let app = app();
    // The button that has the focus is about to go.
    let keep_focus = || dom::focus_selector("button[aria-label='Earlier queries']");
    move || {
        let run = app.results.earlier_run.get()?;
        let job = untrack(|| app.jobs.get(&run.job)).flatten();
        let text: String = match job {
            Some(job) => {
                format!("An earlier result, of {}.", format::short_moment(job.submitted_at))
            }
            None => "An earlier result.".into(),
        };
        let text = Signal::derive(move || {
            let latest = app.tabs.job.get().and_then(|key| app.jobs.get(&key)?);
            match latest.map(|job| job.state().phase()).filter(|phase| *phase != Phase::Completed) {
                Some(phase) => format!("{text} The latest: {}.", phase_word(phase).to_lowercase()),
                None => text.clone(),
            }
        });
        let back = move || {
            keep_focus();
            app.results.show_run(None);
        };
        Some(view! {
            <div class="earlier-run-notice">
                <Notice text>
                    <ChangesButton run look=Look::Plain on_press=keep_focus />
                    <Button label="Back to the latest" on_click=back />
                </Notice>
            </div>
        })
    }
}

/// Compares an earlier run's result with the latest run's.
#[component]
fn ChangesButton(
    run: EarlierRun,
    look: Look,
    #[prop(into)] on_press: Callback<()>,
) -> impl IntoView {
    let (app, models) = (app(), expect_context::<ResultModels>());
    let run = StoredValue::new(run);
    let has_completed = move |key: &JobKey| {
        app.jobs.get(key).flatten().is_some_and(|job| job.state().phase() == Phase::Completed)
    };
    let is_possible = move || {
        let latest = app.tabs.job.get().and_then(|key| app.jobs.get(&key)?);
        has_completed(&run.read_value().job)
            && latest.is_some_and(|job| job.has_rows() || has_completed(&job.key))
    };
    let compare = move || {
        let run = run.get_value();
        on_press.run(());
        app.tasks.spawn(async move {
            if let Err(error) = show_changes(app, models, run).await {
                app.overlays.report(error);
            }
        });
    };
    view! {
        <Button
            label="Changes"
            icon=icons::LuGitCompareArrows
            look
            title="What has changed from this result to the latest"
            disabled=Signal::derive(move || !is_possible())
            on_click=compare
        />
    }
}

/// Of scripts with as many results as each other, those in the place on screen are compared.
/// Otherwise the last ones are.
async fn show_changes(app: App, models: ResultModels, run: EarlierRun) -> Result<()> {
    let place = untrack(|| app.results.index());
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    let Some(job) = tab.job else { return Ok(()) };
    let old = results_of(app, run).await?;
    let new = results_of(app, EarlierRun { job, earlier_jobs: tab.earlier_jobs }).await?;
    let [old, new] = match place {
        Some(place) if old.len() == new.len() && place < new.len() => [&old[place], &new[place]],
        _ => [&old[old.len() - 1], &new[new.len() - 1]],
    };
    app.tabs.annotate(&tab.id, |tab| {
        tab.shown_run = None;
        tab.chosen_result = Some(new.clone());
    });
    models.compare(app, old.clone(), new.clone()).await
}

/// The jobs of a run's results in order, of which there is at least one.
async fn results_of(app: App, run: EarlierRun) -> Result<Vec<JobKey>> {
    let statements = app.backend.call(GetStatements { job: run.job.clone() }).await?;
    let mut keys = run.earlier_jobs;
    if statements.is_empty() {
        keys.push(run.job);
    }
    keys.extend(statements.into_iter().map(|statement| statement.key));
    Ok(keys)
}
