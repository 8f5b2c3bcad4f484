//! A column's profile. Each figure that stands for some rows filters to them.

use jobdeck_core::result::{Bin, Filter, Pick, Profile, Test, ValueCount};
use jobdeck_workbench::{grid::ColumnId, protocol::ProfileColumn};
use leptos::prelude::*;

use super::awaited;
use crate::ui::{
    kit::{
        Icon,
        format::{count, counted},
    },
    result::{
        kinds,
        model::{ResultModel, TaskKind},
    },
};

#[component]
pub fn ProfileCard(model: ResultModel, id: ColumnId) -> impl IntoView {
    let column = model.column(id);
    let answer = RwSignal::new(None);
    let call = |task| ProfileColumn { result: model.id(), task, column: column.path.clone() };
    let task = model.ask(TaskKind::Profile, call, answer);
    let keep = Callback::new(move |test| {
        model.add_filter(Filter { column: model.column(id).path, test, negated: false });
        model.leave_popup();
    });
    view! {
        <div class="stack result-profile" tabindex="-1" autofocus>
            <header>
                <Icon icon=kinds::icon(&column.column.kind) />
                <strong class="truncate">{column.name()}</strong>
                <small class="truncate mono">{column.column.type_name}</small>
            </header>
            {move || awaited(model, task, answer.get(), |profile| facts(model, profile, keep))}
        </div>
    }
}

fn facts(model: ResultModel, profile: Profile, keep: Callback<Test>) -> AnyView {
    let Profile { rows, nulls, distinct, min, max, mean, quartiles, top, histogram: bins } =
        profile;
    let state = model.state.get_untracked();
    let scope = match model.view.read().narrows() {
        true if state.is_incomplete => " of an incomplete result that pass the filters",
        true => " that pass the filters",
        false if state.is_incomplete => " of an incomplete result",
        false if state.truncation.is_some() => " that the engine returned",
        false => "",
    };
    let shown = |pick: &Pick| kinds::value(pick.text.as_deref(), pick.digest.is_some());
    let bound = |name, pick: Option<Pick>| {
        pick.map(|pick| view! { <dt>{name}</dt><dd>{shown(&pick)}</dd> })
    };
    let figure = |(name, text): (&'static str, String)| {
        view! { <dt>{name}</dt><dd>{kinds::value(Some(&text), false)}</dd> }
    };
    let most = top.first().map_or(1, |top| top.count);
    let common = move |ValueCount { value, count: times }| {
        view! {
            <button
                type="button"
                class="result-common"
                style=("--share", share(times, most))
                on:click={
                    let value = value.clone();
                    move |_| keep.run(Test::OneOf(vec![value.clone()]))
                }
            >
                {shown(&value)}
                " "
                <small>{count(times)}</small>
            </button>
        }
    };
    view! {
        <p class="muted">{format!("Covers all {}{scope}.", counted(rows, "row"))}</p>
        <dl>
            <dt>"Nulls"</dt>
            <dd>
                {format!("{} ({})", count(nulls), share(nulls, rows))}
                {(nulls > 0).then(|| view! {
                    <button type="button" class="result-link" on:click=move |_| keep.run(Test::IsNull)>"Show nulls"</button>
                })}
            </dd>
            <dt>"Distinct"</dt>
            <dd>{count(distinct)}</dd>
            {bound("Min", min)}
            {["25%", "Median", "75%"].into_iter().zip(quartiles.into_iter().flatten()).map(figure).collect_view()}
            {bound("Max", max)}
            {mean.map(|mean| figure(("Mean", mean)))}
        </dl>
        {(!bins.is_empty()).then(|| histogram(bins, keep))}
        {(most > 1).then(|| view! {
            <div role="group" aria-label="Top values">
                <h3>"Top values"</h3>
                {top.into_iter().map(common).collect_view()}
            </div>
        })}
    }
    .into_any()
}

fn histogram(bins: Vec<Bin>, keep: Callback<Test>) -> impl IntoView {
    let most = bins.iter().map(|bin| bin.count).max().unwrap_or(1);
    let ends = [bins.first().map(|bin| bin.min.clone()), bins.last().map(|bin| bin.max.clone())];
    let bar = move |Bin { min, max, count }| {
        let label = format!("{min} to {max}: {}", counted(count, "row"));
        view! {
            <button
                type="button"
                title=label.clone()
                aria-label=label
                disabled=count == 0
                style=("--share", share(count, most))
                on:click=move |_| keep.run(Test::Range { min: Some(min.clone()), max: Some(max.clone()) })
            />
        }
    };
    view! {
        <div class="result-histogram" role="group" aria-label="Histogram">
            <div>{bins.into_iter().map(bar).collect_view()}</div>
            <p>{ends.map(|end| view! { <small class="truncate">{end}</small> })}</p>
        </div>
    }
}

/// A percentage that reads 0 or 100 only if it is.
pub fn share(part: u64, whole: u64) -> String {
    let percent = part as f64 * 100.0 / whole.max(1) as f64;
    let percent = if part == 0 || part == whole { percent } else { percent.clamp(0.1, 99.9) };
    format!("{}%", format!("{percent:.1}").trim_end_matches(".0"))
}
