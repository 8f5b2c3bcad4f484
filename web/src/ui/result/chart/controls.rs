//! What is charted, and how.

use jobdeck_core::result::{Aggregate, ChartKind, ChartRequest, ChartSpec, Column, Period};
use leptos::prelude::*;

use crate::ui::{
    kit::{SelectField, when},
    result::model::ResultModel,
};

const KINDS: [(ChartKind, &str); 4] = [
    (ChartKind::Line, "Line"),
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
const AGGREGATES: [(Aggregate, &str); 5] = [
    (Aggregate::Sum, "Sum"),
    (Aggregate::Average, "Average"),
    (Aggregate::Min, "Minimum"),
    (Aggregate::Max, "Maximum"),
    (Aggregate::Count, "Count"),
];

/// Options by their numbers, and the one that is chosen. The control is hidden if it has none.
type Choice = (Vec<(Option<usize>, String)>, Option<usize>);

#[derive(Clone, Copy)]
struct Controls {
    model: ResultModel,
    spec: Memo<Option<ChartSpec>>,
}

pub fn view(model: ResultModel, spec: Memo<Option<ChartSpec>>) -> AnyView {
    let controls = Controls { model, spec };
    let kind = controls.select(
        "Chart type",
        |spec, _| named(&KINDS, None, Some(spec.kind)),
        |spec, at| ChartRequest::Kind(at.map_or(spec.kind, |at| KINDS[at].0)),
    );
    let x = controls.select(
        "X axis",
        |spec, columns| (columns_where(columns, &|c| spec.kind.takes_x(&c.kind)), Some(spec.x)),
        |spec, at| ChartRequest::Spec(ChartSpec { x: at.unwrap_or(spec.x), ..spec }),
    );
    let period = controls.select(
        "Group by",
        |spec, columns| match spec.kind.aggregates() && columns[spec.x].kind.is_date_or_timestamp()
        {
            true => named(&PERIODS, Some("Exact value"), spec.period),
            false => Choice::default(),
        },
        |spec, at| ChartRequest::Spec(ChartSpec { period: at.map(|at| PERIODS[at].0), ..spec }),
    );
    let aggregate = controls.select(
        "Aggregation",
        |spec, _| {
            let may_skip = spec.kind == ChartKind::Line && spec.period.is_none();
            match spec.kind.aggregates() && !spec.y.is_empty() {
                true => named(&AGGREGATES, may_skip.then_some("None"), spec.aggregate),
                false => Choice::default(),
            }
        },
        |spec, at| {
            ChartRequest::Spec(ChartSpec { aggregate: at.map(|at| AGGREGATES[at].0), ..spec })
        },
    );
    let split = controls.select(
        "Series by",
        |spec, columns| match spec.y.len() {
            0 | 1 => (
                [vec![(None, "None".into())], columns_where(columns, &|_| true)].concat(),
                spec.split,
            ),
            _ => Choice::default(),
        },
        |spec, split| ChartRequest::Spec(ChartSpec { split, ..spec }),
    );
    let has_y = move || spec.read().as_ref().is_some_and(|spec| spec.kind != ChartKind::Histogram);
    view! {
        <div class="side-panel-body chart-controls">
            {[kind, x, period, when(has_y, move || controls.values()), aggregate, split]}
        </div>
    }
    .into_any()
}

impl Controls {
    fn select(
        self,
        label: &'static str,
        choice: fn(&ChartSpec, &[Column]) -> Choice,
        choose: fn(ChartSpec, Option<usize>) -> ChartRequest,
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
            let request = self.spec.get().map(|spec| choose(spec, key.parse().ok()));
            self.model.chart.set(request.unwrap_or_default());
        };
        when(
            move || !choice.read().0.is_empty(),
            move || view! { <SelectField label options value on_change /> },
        )
    }

    /// A box to tick for each column of numbers.
    fn values(self) -> impl IntoView {
        let check = move |(at, name): (Option<usize>, String)| {
            let at = at.unwrap_or_default();
            let toggle = move |event: web_sys::Event| {
                let Some(mut spec) = self.spec.get() else { return };
                spec.y.retain(|y| *y != at);
                spec.y.extend(event_target_checked(&event).then_some(at));
                self.model.chart.set(ChartRequest::Spec(spec));
            };
            let is_drawn =
                move || self.spec.read().as_ref().is_some_and(|spec| spec.y.contains(&at));
            view! {
                <label class="check">
                    <input type="checkbox" prop:checked=is_drawn on:change=toggle />
                    <span class="truncate">{name}</span>
                </label>
            }
        };
        let numbers = columns_where(&self.model.columns.read_value(), &|c| c.kind.is_number());
        (!numbers.is_empty()).then(|| {
            view! {
                <div class="field" role="group" aria-label="Y axis">
                    <label aria-hidden="true">"Y axis"</label>
                    <div class="chart-values">{numbers.into_iter().map(check).collect_view()}</div>
                </div>
            }
        })
    }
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
