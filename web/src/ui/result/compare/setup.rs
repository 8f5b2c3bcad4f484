//! The dialog that chooses what to compare, and how.

use jobdeck_core::{
    Error, Result,
    result::{Column, Pair, Pairing, Tolerance},
    sql::{self, Effect},
};
use jobdeck_workbench::protocol::{FindResults, HistoryEntry, PairColumns, PairedColumns};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::{SIDES, pairs};
use crate::ui::{
    kit::{
        Button, Dialog, Empty, Loading, Look, SearchBox, SelectField, TextField, alert_for,
        format::counted, icons, keyed, restarting, when,
    },
    result::{
        model::{Candidate, ResultModel},
        task_bar::TaskBar,
    },
    state::{App, app},
};

/// How many of the jobs that match the search are offered.
const OFFERED: u32 = 100;

#[derive(Clone, Copy)]
struct Form {
    model: ResultModel,
    /// The result on screen.
    own: StoredValue<Option<Candidate>>,
    /// The jobs that the search has found, newest first.
    others: RwSignal<Option<Vec<Candidate>>>,
    sides: RwSignal<Option<[Candidate; 2]>>,
    columns: RwSignal<Option<[Vec<Column>; 2]>>,
    pairs: RwSignal<Vec<Pair>>,
    /// Empty, `absolute` or `relative`.
    leeway: RwSignal<String>,
    amount: RwSignal<String>,
    error: RwSignal<Option<Error>>,
    task: RwSignal<Option<u32>>,
}

#[component]
pub fn Setup(model: ResultModel, close: Callback<()>) -> impl IntoView {
    let app = app();
    let form = Form::new(model);
    let search = RwSignal::new(String::new());
    restarting(move || {
        let text = search.get();
        Some(async move {
            if let Err(error) = form.find_candidates(app, text).await {
                form.report(Err(error));
            }
        })
    });
    restarting(move || {
        let sides = form.sides.get()?;
        Some(async move { form.report(form.pair_columns(sides).await) })
    });
    on_cleanup(move || {
        if let Some(task) = form.task.get_untracked() {
            model.stop(task);
        }
    });

    let offer =
        move || match (form.others.read().as_ref().map_or(0, Vec::len), search.read().is_empty()) {
            (0, false) => "No other job matches".into(),
            (found, false) => {
                format!("{} in the lists above", counted(found as u64, "matching job"))
            }
            (_, true) => String::new(),
        };
    let is_alone = move || form.others.read().is_some() && form.sides.read().is_none();
    let is_waiting =
        move || !is_alone() && form.columns.read().is_none() && form.error.read().is_none();
    let is_stuck = move || form.columns.read().is_none() || form.task.read().is_some();
    view! {
        <Dialog title="Compare two results" wide=true on_close=close on_submit=move || form.submit(close)>
            {when(is_alone, || view! {
                <Empty
                    icon=icons::LuGitCompareArrows
                    title="There is nothing to compare with yet"
                    hint="Run the other query first, on any connection and in any tab."
                />
            })}
            {when(move || form.sides.read().is_some(), move || view! {
                <div class="side-by-side compare-sides">{form.side(0)} {form.side(1)}</div>
                <div class="compare-search">
                    <SearchBox
                        label="Find an earlier job"
                        placeholder="Find an earlier job by SQL or id"
                        on:input=move |event| search.set(event_target_value(&event))
                        // Enter would compare the sides that were chosen before.
                        on:keydown=|event: KeyboardEvent| if event.key() == "Enter" { event.prevent_default() }
                    />
                    <small class="muted" aria-live="polite">{offer}</small>
                </div>
            })}
            {when(is_waiting, || view! { <Loading text="Reading the columns…" /> })}
            {move || form.columns.get().map(|columns| form.pairing(columns))}
            {alert_for(move || form.error.get())}
            <div class="actions">
                {keyed(move || form.task.get(), move |task| view! { <TaskBar model task /> })}
                <Button label="Compare" look=Look::Primary disabled=Signal::derive(is_stuck) />
            </div>
        </Dialog>
    }
}

impl Form {
    /// Starts from the comparison that is on show, if there is one.
    fn new(model: ResultModel) -> Self {
        let before = model.comparison.get_untracked();
        let (leeway, amount) = match before.as_ref().map(|before| before.pairing.tolerance) {
            Some(Tolerance::Absolute(amount)) => ("absolute", amount.to_string()),
            Some(Tolerance::Relative(amount)) => ("relative", amount.to_string()),
            _ => ("", "1e-9".into()),
        };
        let own = Candidate::of(app(), &model.id());
        Self {
            model,
            own: StoredValue::new(own),
            others: RwSignal::default(),
            sides: RwSignal::new(before.map(|before| before.sides)),
            columns: RwSignal::default(),
            pairs: RwSignal::default(),
            leeway: RwSignal::new(leeway.into()),
            amount: RwSignal::new(amount),
            error: RwSignal::default(),
            task: RwSignal::default(),
        }
    }

    fn report(self, outcome: Result<()>) {
        self.error.set(outcome.err().filter(|error| *error != Error::Canceled));
    }

    /// Offers the latest results that match `text`. At first it proposes one of them beside the
    /// model's own, with the older on the left.
    async fn find_candidates(self, app: App, text: String) -> Result<()> {
        let own_id = self.model.id();
        let mut entries = app.backend.call(FindResults { text, limit: OFFERED }).await?;
        entries.retain(|entry| Some(&entry.job) != own_id.job());
        let candidate = |entry: &HistoryEntry| {
            Candidate::of_job(app, entry.job.clone(), &entry.connection, &entry.summary)
        };

        // The latest query wins, and one among the results on screen wins over the rest.
        let rank = |entry: &&HistoryEntry| {
            let dialect = untrack(|| app.connections.capabilities(&entry.connection).dialect);
            let is_query = sql::effect(&entry.summary.title, dialect) == Effect::Reads;
            (!is_query, !app.results.all.read_untracked().contains(&entry.job))
        };
        if let (Some(own), Some(entry)) = (self.own.get_value(), entries.iter().min_by_key(rank))
            && self.sides.read_untracked().is_none()
        {
            let is_older = own_id.job().is_some_and(|own| entry.job.is_before(own));
            self.sides.set(Some(if is_older {
                [candidate(entry), own]
            } else {
                [own, candidate(entry)]
            }));
        }
        let others = entries.iter().map(candidate).collect();
        self.others.set(Some(others));
        Ok(())
    }

    async fn pair_columns(self, sides: [Candidate; 2]) -> Result<()> {
        self.columns.set(None);
        self.error.set(None);
        let call = PairColumns { results: sides.clone().map(|side| side.id) };
        let PairedColumns { columns, pairing } = self.model.backend.call(call).await?;
        let before = self.model.comparison.get_untracked().filter(|made| made.sides == sides);
        self.pairs.set(before.map_or(pairing, |before| before.pairing).pairs);
        self.columns.set(Some(columns));
        Ok(())
    }

    fn has_key(self) -> bool {
        self.pairs.read().iter().any(|pair| pair.key)
    }

    fn submit(self, close: Callback<()>) {
        let (Some(sides), model) = (self.sides.get(), self.model) else { return };
        let tolerance = match (&*self.leeway.get(), self.amount.get().trim().parse::<f64>()) {
            (leeway, _) if leeway.is_empty() || !self.has_key() => Tolerance::None,
            ("absolute", Ok(amount)) if amount.is_finite() => Tolerance::Absolute(amount),
            (_, Ok(amount)) if amount.is_finite() => Tolerance::Relative(amount),
            _ => {
                let how = "Write the tolerance as a number, such as 1e-9.";
                return self.report(Err(Error::Invalid(how.into())));
            }
        };
        let pairing = Pairing { pairs: self.pairs.get(), tolerance };
        self.error.set(None);
        let task = model.compare(sides, pairing, move |outcome| match outcome {
            Ok(()) => _ = close.try_run(()),
            // Unless the dialog was closed meanwhile.
            Err(error) if self.task.try_set(None).is_none() => self.report(Err(error)),
            Err(_) => {}
        });
        self.task.set(Some(task));
    }

    fn side(self, at: usize) -> AnyView {
        // What is chosen stays on offer, whatever the search finds.
        let candidates = move || {
            let mut all = self.others.get().unwrap_or_default();
            for fixed in self.sides.get().into_iter().flatten().chain(self.own.get_value()) {
                if all.iter().all(|other| other.id != fixed.id) {
                    all.insert(0, fixed);
                }
            }
            all.into_iter()
        };
        let options =
            move || candidates().map(|c| (c.id.to_string(), c.text())).collect::<Vec<_>>();
        let value = move || self.sides.get().map(|s| s[at].id.to_string()).unwrap_or_default();
        let choose = move |job: String| {
            let chosen = candidates().find(|candidate| candidate.id.to_string() == job);
            if let Some((sides, chosen)) = self.sides.write().as_mut().zip(chosen) {
                match sides[1 - at].id == chosen.id {
                    true => sides.swap(0, 1),
                    false => sides[at] = chosen,
                }
            }
        };
        view! {
            <SelectField
                label=SIDES[at]
                options=Signal::derive(options)
                value=Signal::derive(value)
                on_change=choose
            />
        }
        .into_any()
    }

    fn pairing(self, columns: [Vec<Column>; 2]) -> AnyView {
        let hint = move || match self.has_key() {
            true => "Rows with the same key are compared cell by cell.",
            false => {
                "With no key, whole rows are compared in any order. Tick a key to see changed cells."
            }
        };
        let leeways = [
            ("", "Exactly"),
            ("absolute", "Within an absolute tolerance"),
            ("relative", "Within a relative tolerance"),
        ];
        let tolerance = move || {
            view! {
                <div class="side-by-side">
                    <SelectField
                        label="Compare floats"
                        options=leeways.map(|(key, text)| (key.to_owned(), text.to_owned())).to_vec()
                        value=self.leeway
                        on_change=move |leeway: String| self.leeway.set(leeway)
                    />
                    {when(move || !self.leeway.read().is_empty(), move || view! {
                        <TextField label="Tolerance" value=self.amount />
                    })}
                </div>
            }
        };
        view! {
            {pairs::view(self.pairs, columns)}
            <p class="muted">{hint}</p>
            {when(move || self.has_key(), tolerance)}
        }
        .into_any()
    }
}
