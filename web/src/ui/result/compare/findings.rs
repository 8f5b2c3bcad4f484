//! The verdict and the counts. A click on a count shows only those differences.

use jobdeck_core::result::{ColumnReport, Difference, Filter, Pairing, Report, Verdict};
use leptos::prelude::*;

use super::SIDES;
use crate::ui::{
    kit::{
        Notice, Tone, aria,
        format::{count, counted},
    },
    result::model::{Comparison, ResultModel},
};

pub fn view(rows: ResultModel, Comparison { sides, pairing, found, .. }: Comparison) -> AnyView {
    let report = found.report;
    let (tone, text) = verdict(&report, &pairing);
    let tally = move |class, name: &str, number, filter| tally(rows, class, name, number, filter);

    let mut kinds = Vec::new();
    if pairing.has_key() {
        kinds.push(tally("changed", "Changed", report.changed, Some(Difference::Changed.filter())));
    }
    kinds.push(tally("left", "Only left", report.only[0], Some(Difference::OnlyLeft.filter())));
    kinds.push(tally("right", "Only right", report.only[1], Some(Difference::OnlyRight.filter())));
    if pairing.has_key() {
        let filter = Some(Difference::duplicates_filter());
        kinds.push(tally("duplicate", "Duplicate keys", report.duplicate_keys, filter));
    }
    kinds.push(tally("", "Same", report.same, None));

    let changed = report.columns.iter().filter(|column| column.changed > 0);
    let changed = changed.map(|c| tally("changed", &c.name, c.changed, Some(c.filter())));
    let retyped = |ColumnReport { name, types, .. }: &ColumnReport| {
        types.as_ref().map(|[left, right]| line(name, format!("{left} → {right}")))
    };
    let unpaired = SIDES.iter().zip(&report.unpaired).filter(|(_, names)| !names.is_empty());
    let side = |at: usize| {
        let name = format!("{} · {}", SIDES[at], counted(report.rows[at], "row"));
        line(&name, sides[at].text())
    };
    let keys = pairing.pairs.iter().zip(&report.columns).filter(|(pair, _)| pair.key);
    let keys: Vec<_> = keys.map(|(_, column)| &*column.name).collect();
    let matched =
        line("Key", if keys.is_empty() { "None: whole rows".into() } else { keys.join(", ") });
    let groups = [
        ("Rows", kinds),
        ("Changed cells", changed.collect()),
        ("Different types", report.columns.iter().filter_map(retyped).collect()),
        ("Not compared", unpaired.map(|(side, names)| line(side, names.join(", "))).collect()),
        ("Compared", vec![side(0), side(1), matched]),
    ];
    let group = |(title, items): (&'static str, Vec<AnyView>)| {
        (!items.is_empty())
            .then(|| view! { <div role="group" aria-label=title><h3>{title}</h3>{items}</div> })
    };
    view! {
        <div class="side-panel-body">
            <div role="status" aria-label="Verdict"><Notice text tone /></div>
            {groups.into_iter().map(group).collect_view()}
        </div>
    }
    .into_any()
}

fn verdict(report: &Report, pairing: &Pairing) -> (Tone, String) {
    let tone = match report.verdict() {
        Verdict::Equal => Tone::Success,
        Verdict::EqualInPairedColumns => Tone::Info,
        Verdict::Different | Verdict::Ambiguous | Verdict::Incomplete => Tone::Warning,
    };
    (tone, report.verdict_text(pairing))
}

fn tally(
    rows: ResultModel,
    class: &'static str,
    name: &str,
    number: u64,
    filter: Option<Filter>,
) -> AnyView {
    let filters = StoredValue::new(Vec::from_iter(filter.filter(|_| number > 0)));
    let is_off = filters.read_value().is_empty();
    let is_on = move || !is_off && rows.wanted.read().filters == *filters.read_value();
    let toggle = move |_| {
        let filters = if is_on() { Vec::new() } else { filters.get_value() };
        rows.edit_view(|view| view.filters = filters);
    };
    view! {
        <button
            type="button"
            class=format!("tally {class}")
            disabled=is_off
            aria-pressed=move || aria(is_on())
            on:click=toggle
        >
            <span class="truncate">{name.to_owned()}</span>
            " "
            <b>{count(number)}</b>
        </button>
    }
    .into_any()
}

fn line(name: &str, text: String) -> AnyView {
    view! { <p class="finding">{name.to_owned()} " " <small title=text.clone()>{text.clone()}</small></p> }
        .into_any()
}
