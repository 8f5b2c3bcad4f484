//! The dialog that chooses what to compare, and how.

use jobdeck_core::{
    Error, Result,
    job::Phase,
    protocol::{Compare, HistoryFilter, PairColumns, PairedColumns, SearchHistory},
    result::{Column, Pair, Pairing, Tolerance},
};
use leptos::prelude::*;

use super::{Candidate, Comparison, SIDES, invalid};
use crate::ui::{
    kit::{
        Button, Dialog, Empty, Loading, Look, SelectField, Tasks, TextField, alert_for, icons,
        keyed, restarting, when,
    },
    result::{Session, work::WorkBar},
    state::app,
};

/// How many of the latest jobs are offered.
const OFFERED: u32 = 100;

#[derive(Clone, Copy)]
struct Form {
    session: Session,
    /// The job of the session.
    own: StoredValue<Option<Candidate>>,
    candidates: RwSignal<Option<Vec<Candidate>>>,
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
pub fn Setup(session: Session, close: Callback<()>) -> impl IntoView {
    let form = Form::new(session);
    Tasks::here().spawn(async move { form.report(form.find_candidates().await) });
    restarting(move || {
        let sides = form.sides.get()?;
        Some(async move { form.report(form.pair_columns(sides).await) })
    });
    on_cleanup(move || form.task.get_untracked().into_iter().for_each(|task| session.stop(task)));

    let is_alone = move || form.candidates.read().is_some() && form.sides.read().is_none();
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
            })}
            {when(is_waiting, || view! { <Loading text="Reading the columns…" /> })}
            {move || form.columns.get().map(|columns| form.pairing(columns))}
            {alert_for(move || form.error.get())}
            <div class="actions">
                {keyed(move || form.task.get(), move |task| view! { <WorkBar session task /> })}
                <Button label="Compare" look=Look::Primary disabled=Signal::derive(is_stuck) />
            </div>
        </Dialog>
    }
}

impl Form {
    /// Starts from the comparison that is on show, if there is one.
    fn new(session: Session) -> Self {
        let before = session.comparison.get_untracked();
        let (leeway, amount) = match before.as_ref().map(|before| before.pairing.tolerance) {
            Some(Tolerance::Absolute(amount)) => ("absolute", amount.to_string()),
            Some(Tolerance::Relative(amount)) => ("relative", amount.to_string()),
            _ => ("", "1e-9".into()),
        };
        let own = untrack(|| app().jobs.get(&session.job())).flatten();
        let own =
            own.map(|job| Candidate::new(job.key.clone(), job.connection.clone(), &job.summary()));
        Self {
            session,
            own: StoredValue::new(own),
            candidates: RwSignal::default(),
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

    /// Offers the latest jobs. The older of the two that it proposes goes on the left.
    async fn find_candidates(self) -> Result<()> {
        let search = SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: OFFERED };
        let entries = self.session.backend.call(search).await?.entries.into_iter();
        let entries =
            entries.filter(|e| matches!(e.summary.phase, Phase::Completed | Phase::Running));
        let own = self.own.get_value();
        let others = entries.filter(|entry| Some(&entry.job) != own.as_ref().map(|own| &own.job));
        let others = others.map(|e| Candidate::new(e.job, e.connection, &e.summary));
        let candidates: Vec<_> = own.clone().into_iter().chain(others).collect();
        if let [own, other, ..] = &candidates[..]
            && self.sides.read_untracked().is_none()
        {
            let sides = if own.job < other.job { [other, own] } else { [own, other] };
            self.sides.set(Some(sides.map(Candidate::clone)));
        }
        self.candidates.set(Some(candidates));
        Ok(())
    }

    async fn pair_columns(self, sides: [Candidate; 2]) -> Result<()> {
        self.columns.set(None);
        self.error.set(None);
        let call = PairColumns { jobs: sides.clone().map(|side| side.job) };
        let PairedColumns { columns, pairing } = self.session.backend.call(call).await?;
        let before = self.session.comparison.get_untracked().filter(|made| made.sides == sides);
        self.pairs.set(before.map_or(pairing, |before| before.pairing).pairs);
        self.columns.set(Some(columns));
        Ok(())
    }

    fn has_key(self) -> bool {
        self.pairs.read().iter().any(|pair| pair.key)
    }

    fn submit(self, close: Callback<()>) {
        let (Some(sides), session) = (self.sides.get(), self.session) else { return };
        let tolerance = match (&*self.leeway.get(), self.amount.get().trim().parse::<f64>()) {
            (leeway, _) if leeway.is_empty() || !self.has_key() => Tolerance::None,
            ("absolute", Ok(amount)) if amount.is_finite() => Tolerance::Absolute(amount),
            (_, Ok(amount)) if amount.is_finite() => Tolerance::Relative(amount),
            _ => {
                return self.report(Err(invalid("Write the tolerance as a number, such as 1e-9.")));
            }
        };
        let pairing = Pairing { pairs: self.pairs.get(), tolerance };
        let (jobs, asked) = (sides.clone().map(|side| side.job), pairing.clone());
        self.error.set(None);
        let call = |task| Compare { jobs, task, pairing: asked };
        let task = session.start("Comparing", call, move |reply| match reply {
            Ok(found) => {
                let restarts = untrack(|| session.backend.restarts());
                close.try_run(());
                session.show_comparison(Some(Comparison { sides, pairing, found, restarts }));
            }
            // Unless the dialog was closed meanwhile.
            Err(error) if self.task.try_set(None).is_none() => self.report(Err(error)),
            Err(_) => {}
        });
        self.task.set(Some(task));
    }

    fn side(self, at: usize) -> AnyView {
        let candidates = move || self.candidates.get().unwrap_or_default().into_iter();
        let options =
            move || candidates().map(|c| (c.job.to_string(), c.text())).collect::<Vec<_>>();
        let value = move || self.sides.get().map(|s| s[at].job.to_string()).unwrap_or_default();
        let choose = move |job: String| {
            let chosen = candidates().find(|candidate| candidate.job.to_string() == job);
            if let Some((sides, chosen)) = self.sides.write().as_mut().zip(chosen) {
                match sides[1 - at] == chosen {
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

    fn pairing(self, [left, right]: [Vec<Column>; 2]) -> AnyView {
        let right = StoredValue::new(right);
        let rows = left.into_iter().enumerate().map(|(at, column)| self.pair(at, column, right));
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
            <div class="compare-pairs" role="group" aria-label="Columns">
                <div aria-hidden="true"><span>"Key"</span><span>"Left column"</span><span>"Right column"</span></div>
                {rows.collect_view()}
            </div>
            <p class="muted">{hint}</p>
            {when(move || self.has_key(), tolerance)}
        }
        .into_any()
    }

    /// The line of the left column `at`.
    fn pair(self, at: usize, column: Column, right: StoredValue<Vec<Column>>) -> AnyView {
        let pair =
            Memo::new(move |_| self.pairs.read().iter().find(|p| p.columns[0] == at).copied());
        let set = move |new: Option<Pair>| {
            let is_displaced = |old: &Pair| {
                old.columns[0] == at || new.is_some_and(|new| new.columns[1] == old.columns[1])
            };
            let mut pairs = self.pairs.write();
            pairs.retain(|old| !is_displaced(old));
            let place = pairs.partition_point(|old| old.columns[0] < at);
            new.into_iter().for_each(|new| pairs.insert(place, new));
        };
        let is_key = move || pair.get().is_some_and(|pair| pair.key);
        let remap = move |event: web_sys::Event| {
            let other = event_target_value(&event).parse().ok();
            set(other.map(|other| Pair { columns: [at, other], key: is_key() }));
        };
        // Hundreds of columns would otherwise make a list of hundreds for each.
        let is_used = RwSignal::new(false);
        let options = move || {
            let chosen = pair.get().map(|pair| pair.columns[1]);
            let option = |(other, column): (usize, &Column)| {
                let text = format!("{}  ·  {}", column.name, column.type_name);
                let is_chosen = chosen == Some(other);
                (is_chosen || is_used.get())
                    .then(|| view! { <option value=other prop:selected=is_chosen>{text}</option> })
            };
            right.read_value().iter().enumerate().map(option).collect_view()
        };
        view! {
            <div>
                <input
                    type="checkbox"
                    aria-label=format!("Key {}", column.name)
                    disabled=move || pair.get().is_none()
                    prop:checked=is_key
                    on:change=move |_| set(pair.get().map(|pair| Pair { key: !pair.key, ..pair }))
                />
                <span class="truncate">{column.name.clone()} " " <small>{column.type_name}</small></span>
                <select
                    aria-label=format!("Counterpart of {}", column.name)
                    on:pointerenter=move |_| is_used.set(true)
                    on:focus=move |_| is_used.set(true)
                    on:change=remap
                >
                    <option value="" prop:selected=move || pair.get().is_none()>"Not compared"</option>
                    {options}
                </select>
            </div>
        }
        .into_any()
    }
}
