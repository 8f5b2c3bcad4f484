//! What is charted, and how.

use jobdeck_core::result::{Aggregate, BarOrder, ChartKind, ChartSpec, Column, Period, Stacking};
use leptos::prelude::*;

use super::Charting;
use crate::ui::kit::{Button, Look, SelectField, when};

const KINDS: [(ChartKind, &str); 5] = [
    (ChartKind::Line, "Line"),
    (ChartKind::Area, "Area"),
    (ChartKind::Bar, "Bar"),
    (ChartKind::Scatter, "Scatter"),
    (ChartKind::Histogram, "Histogram"),
];
const PERIODS: [(Period, &str); 5] = [
    (Period::Hour, "Hour"),
    (Period::Day, "Day"),
    (Period::Week, "Week"),
    (Period::Month, "Month"),
    (Period::Year, "Year"),
];
/// An aggregate, and whether each row is drawn.
const AGGREGATIONS: [((Option<Aggregate>, bool), &str); 7] = [
    ((None, false), "Automatic"),
    ((Some(Aggregate::Sum), false), "Sum"),
    ((Some(Aggregate::Average), false), "Average"),
    ((Some(Aggregate::Min), false), "Minimum"),
    ((Some(Aggregate::Max), false), "Maximum"),
    ((Some(Aggregate::Count), false), "Count"),
    ((None, true), "None"),
];
const STACKINGS: [(Stacking, &str); 2] =
    [(Stacking::Values, "Stacked"), (Stacking::Percent, "100%")];
const DIRECTIONS: [(bool, &str); 2] = [(false, "Vertical"), (true, "Horizontal")];
const ORDERS: [(BarOrder, &str); 3] = [
    (BarOrder::Result, "As in the query"),
    (BarOrder::Height, "Largest first"),
    (BarOrder::Label, "By label"),
];

/// Options by their numbers, and the one that is chosen. The control is hidden if it has none.
type Choice = (Vec<(Option<usize>, String)>, Option<usize>);

pub(super) fn view(charting: Charting) -> AnyView {
    let all = move || {
        view! {
            {charting.axes()}
            {charting.series()}
            <hr />
            {charting.looks()}
        }
    };
    view! {
        <div class="side-panel-body chart-controls">{when(move || charting.holds(|_| true), all)}</div>
    }
    .into_any()
}

impl Charting {
    fn axes(self) -> Vec<AnyView> {
        let kind = self.select(
            "Chart type",
            |spec, _| named(&KINDS, None, Some(spec.kind)),
            |spec, at, columns| *spec = spec.clone().reshaped(KINDS[at.unwrap_or(0)].0, columns),
        );
        let x = self.select(
            "X axis",
            |spec, columns| (columns_where(columns, &|c| spec.kind.takes_x(&c.kind)), Some(spec.x)),
            |spec, at, _| spec.x = at.unwrap_or(spec.x),
        );
        let period = self.select(
            "Group by",
            |spec, columns| match spec.kind.aggregates()
                && columns[spec.x].kind.is_date_or_timestamp()
            {
                true => named(&PERIODS, Some("Exact value"), spec.period),
                false => Choice::default(),
            },
            |spec, at, _| spec.period = at.map(|at| PERIODS[at].0),
        );
        let aggregate = self.select(
            "Aggregation",
            |spec, _| match spec.kind.aggregates() && !spec.y.is_empty() {
                true => {
                    let each_row = spec.aggregate.is_none() && spec.options.each_row;
                    named(&AGGREGATIONS, None, Some((spec.aggregate, each_row)))
                }
                false => Choice::default(),
            },
            |spec, at, _| (spec.aggregate, spec.options.each_row) = AGGREGATIONS[at.unwrap_or(0)].0,
        );
        let has_y = move || self.holds(|spec| spec.kind != ChartKind::Histogram);
        vec![kind, x, period, when(has_y, move || self.values()), aggregate]
    }

    fn series(self) -> Vec<AnyView> {
        let split = self.select(
            "Series by",
            |spec, columns| match spec.y.len() {
                0 | 1 => (
                    [vec![(None, "None".into())], columns_where(columns, &|_| true)].concat(),
                    spec.split,
                ),
                _ => Choice::default(),
            },
            |spec, split, _| {
                spec.split = split;
                spec.options.series.clear();
            },
        );
        let stacking = self.select(
            "Stacking",
            |spec, _| match spec.can_stack() {
                true => named(&STACKINGS, Some("None"), spec.options.stacking),
                false => Choice::default(),
            },
            |spec, at, _| spec.options.stacking = at.map(|at| STACKINGS[at].0),
        );
        let is_split = move || self.holds(|spec| spec.split.is_some());
        vec![split, when(is_split, move || self.shown_series()), stacking]
    }

    fn looks(self) -> Vec<AnyView> {
        let direction = self.select(
            "Direction",
            |spec, _| match spec.kind {
                ChartKind::Bar => named(&DIRECTIONS, Some("Automatic"), spec.style.horizontal),
                _ => Choice::default(),
            },
            |spec, at, _| spec.style.horizontal = at.map(|at| DIRECTIONS[at].0),
        );
        let order = self.select(
            "Order",
            |spec, columns| match spec.has_slots(&columns[spec.x].kind) {
                true => named(&ORDERS, Some("Automatic"), spec.options.order),
                false => Choice::default(),
            },
            |spec, at, _| spec.options.order = at.map(|at| ORDERS[at].0),
        );
        let log_scale = move || self.switch("Log scale", |spec| &mut spec.options.log_scale);
        vec![
            direction,
            order,
            self.switch("Value labels", |spec| &mut spec.style.value_labels),
            when(move || self.holds(|spec| spec.options.stacking.is_none()), log_scale),
            self.text("Title", "None", |spec| &mut spec.style.title),
            self.text("X title", "Automatic", |spec| &mut spec.style.axis_titles[0]),
            self.text("Y title", "Automatic", |spec| &mut spec.style.axis_titles[1]),
        ]
    }

    fn holds(self, test: impl FnOnce(&ChartSpec) -> bool) -> bool {
        self.spec.read().as_ref().is_some_and(test)
    }

    fn select(
        self,
        label: &'static str,
        choice: fn(&ChartSpec, &[Column]) -> Choice,
        choose: fn(&mut ChartSpec, Option<usize>, &[Column]),
    ) -> AnyView {
        let choice = Memo::new(move |_| {
            let columns = self.model.columns.read_value();
            self.spec.read().as_ref().map(|spec| choice(spec, &columns)).unwrap_or_default()
        });
        let key = |at: Option<usize>| at.map(|at| at.to_string()).unwrap_or_default();
        let options = move || {
            choice.get().0.into_iter().map(|(at, text)| (key(at), text)).collect::<Vec<_>>()
        };
        let (options, value) =
            (Signal::derive(options), Signal::derive(move || key(choice.read().1)));
        let on_change = move |key: String| {
            self.edit(|spec| choose(spec, key.parse().ok(), &self.model.columns.read_value()));
        };
        when(
            move || !choice.read().0.is_empty(),
            move || view! { <SelectField label options value on_change /> },
        )
    }

    fn switch(self, label: &str, part: fn(&mut ChartSpec) -> &mut bool) -> AnyView {
        let is_on = move || self.spec.get().is_some_and(|mut spec| *part(&mut spec));
        let toggle = move |is_on| self.edit(|spec| *part(spec) = is_on);
        check(label.into(), Signal::derive(is_on), Signal::stored(false), Callback::new(toggle))
    }

    fn text(
        self,
        label: &'static str,
        placeholder: &'static str,
        part: fn(&mut ChartSpec) -> &mut String,
    ) -> AnyView {
        let value =
            move || self.spec.get().map(|mut spec| part(&mut spec).clone()).unwrap_or_default();
        view! {
            <div class="field">
                <label aria-hidden="true">{label}</label>
                <input
                    type="text"
                    aria-label=label
                    placeholder=placeholder
                    prop:value=value
                    on:input=move |event| self.edit(|spec| *part(spec) = event_target_value(&event))
                />
            </div>
        }
        .into_any()
    }

    /// A box to tick for each column of numbers.
    fn values(self) -> impl IntoView {
        let of_column = move |(at, name): (Option<usize>, String)| {
            let at = at.unwrap_or_default();
            let toggle = move |is_on: bool| {
                self.edit(|spec| {
                    spec.y.retain(|y| *y != at);
                    spec.y.extend(is_on.then_some(at));
                });
            };
            let is_on = Signal::derive(move || self.holds(|spec| spec.y.contains(&at)));
            check(name, is_on, Signal::stored(false), Callback::new(toggle))
        };
        let numbers = columns_where(&self.model.columns.read_value(), &|c| c.kind.is_number());
        (!numbers.is_empty()).then(|| {
            check_list("Y axis", numbers.into_iter().map(of_column).collect_view().into_any())
        })
    }

    /// A box to tick for each of the largest values of the splitting column.
    fn shown_series(self) -> AnyView {
        let choices = Memo::new(move |last: Option<&Vec<(String, bool)>>| {
            self.drawn(|drawn| drawn.series_choices.clone()).or(last.cloned()).unwrap_or_default()
        });
        // The user's choice is ahead of the chart, unless the result has none of its values.
        let shown = Memo::new(move |_| {
            let choices = choices.read();
            let mut chosen = self.spec.get().map(|spec| spec.options.series).unwrap_or_default();
            chosen.retain(|name| choices.iter().any(|(other, _)| other == name));
            if chosen.is_empty() {
                chosen.extend(choices.iter().filter(|it| it.1).map(|(name, _)| name.clone()));
            }
            chosen
        });
        let of_value = move |name: String| {
            let value = StoredValue::new(name.clone());
            let is_on = Signal::derive(move || shown.read().contains(&value.read_value()));
            let is_locked = move || match is_on.get() {
                true => shown.read().len() == 1,
                false => shown.read().len() >= ChartSpec::MAX_SERIES,
            };
            let toggle = move |is_on: bool| {
                let mut series = shown.get_untracked();
                series.retain(|other| *other != *value.read_value());
                series.extend(is_on.then(|| value.get_value()));
                self.edit(|spec| spec.options.series = series);
            };
            check(name, is_on, Signal::derive(is_locked), Callback::new(toggle))
        };
        let names =
            Memo::new(move |_| Vec::from_iter(choices.get().into_iter().map(|(name, _)| name)));
        let boxes = move || names.get().into_iter().map(of_value).collect_view();
        let reset = move || {
            let on_click = move || self.edit(|spec| spec.options.series.clear());
            view! { <Button label="Show the largest" look=Look::Quiet on_click /> }
        };
        view! {
            {check_list("Shown", boxes.into_any())}
            {when(move || self.holds(|spec| !spec.options.series.is_empty()), reset)}
        }
        .into_any()
    }
}

fn check(
    name: String,
    is_on: Signal<bool>,
    disabled: Signal<bool>,
    toggle: Callback<bool>,
) -> AnyView {
    view! {
        <label class="check" title=name.clone()>
            <input
                type="checkbox"
                prop:checked=is_on
                disabled=disabled
                on:change=move |event| toggle.run(event_target_checked(&event))
            />
            <span class="truncate">{name.clone()}</span>
        </label>
    }
    .into_any()
}

fn check_list(label: &'static str, boxes: AnyView) -> AnyView {
    view! {
        <div class="field" role="group" aria-label=label>
            <label aria-hidden="true">{label}</label>
            <div class="chart-values">{boxes}</div>
        </div>
    }
    .into_any()
}

fn columns_where(
    columns: &[Column],
    test: &dyn Fn(&Column) -> bool,
) -> Vec<(Option<usize>, String)> {
    let suitable = columns.iter().enumerate().filter(|(_, column)| test(column));
    suitable.map(|(at, column)| (Some(at), column.name.clone())).collect()
}

/// The choice among `all`, after an option for none of them if that has a name.
fn named<T: PartialEq>(all: &[(T, &str)], none: Option<&str>, chosen: Option<T>) -> Choice {
    let options = all.iter().enumerate().map(|(at, (_, text))| (Some(at), *text));
    let options = none.map(|text| (None, text)).into_iter().chain(options);
    let chosen = all.iter().position(|(value, _)| Some(value) == chosen.as_ref());
    (options.map(|(at, text)| (at, text.into())).collect(), chosen)
}
