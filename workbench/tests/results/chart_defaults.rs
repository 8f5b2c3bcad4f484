//! The chart that a result gets when the user has chosen nothing.

use std::collections::BTreeSet;

use futures::executor::block_on;
use jobdeck_core::time::days_of;

use super::*;
use crate::support::tables::*;

const HOUR: i64 = 3_600_000_000;

fn first_of(month: i64) -> i32 {
    days_of(2024 + month / 12, (month % 12) as i8 + 1, 1).unwrap() as i32
}

pub(super) fn months(indices: impl IntoIterator<Item = i64>) -> Data {
    dates(indices.into_iter().map(first_of)).named("month")
}

fn texts(values: impl IntoIterator<Item = String>) -> Data {
    strings(Vec::from_iter(values).iter().map(|text| &**text))
}

/// Two months of sixteen carriers, of which `C15` is the most often late.
pub(super) fn late_rates() -> Table {
    table(&[
        months((0..32).map(|row| row / 16)),
        texts((0..32).map(|row| format!("C{:02}", row % 16))).named("carrier"),
        decimals(2, (0..32).map(|row| 30 + row % 16)).named("late"),
    ])
}

fn plot(table: &Table) -> Plot {
    charted(table, &suggested(table)).plot
}

fn plot_as(kind: ChartKind, table: &Table) -> Plot {
    charted(table, &suggested(table).reshaped(kind, table.columns())).plot
}

pub(super) fn series_names(plot: &Plot) -> Vec<&str> {
    plot.series.iter().map(|series| &*series.name).collect()
}

/// The names along the axis, or its densest ticks.
pub(super) fn axis_texts(plot: &Plot) -> Vec<String> {
    let texts = |ticks: &[Tick]| ticks.iter().map(|tick| tick.text.replace('\n', " ")).collect();
    match &plot.axis {
        Axis::Category { names, .. } => names[0].clone(),
        Axis::Steps { ticks, .. } => texts(ticks),
        Axis::Time { ticks } => texts(&ticks[0]),
        Axis::Number { .. } => Vec::new(),
    }
}

/// The labels after which the first line stops.
fn gaps(plot: &Plot) -> Vec<&str> {
    plot.series[0].gaps.iter().map(|at| &*plot.labels[*at]).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn the_largest_series_of_grouped_rows_are_drawn_as_they_are() {
    let plot = plot(&late_rates());
    assert_eq!(series_names(&plot), ["C15", "C14", "C13", "C12", "C11", "C10", "C09", "C08"]);
    assert_eq!(points(&plot)[..2], ["C15 2024-01-01: 0.45", "C15 2024-02-01: 0.45"]);
    assert_eq!((plot.kind, &*plot.titles[1]), (ChartKind::Line, "late"));
    assert_eq!(plot.notes, ["Only the 8 largest of 16 series are shown."]);
}

#[wasm_bindgen_test(unsupported = test)]
fn grouped_rows_that_share_a_position_are_dots_until_an_aggregate_is_chosen() {
    let table = late_rates();
    let unsplit = ChartSpec { split: None, ..suggested(&table) };
    for spec in [
        unsplit.clone(),
        ChartSpec { kind: ChartKind::Bar, ..unsplit.clone() },
        ChartSpec { period: Some(Period::Year), ..suggested(&table) },
    ] {
        let Chart { plot, lacks_aggregate, .. } = charted(&table, &spec);
        let highest = plot.series.iter().flat_map(|it| &it.y).flatten().copied().reduce(f64::max);
        assert_eq!((plot.kind, highest, lacks_aggregate), (ChartKind::Scatter, Some(0.45), true));
    }
    let asked = charted(&table, &ChartSpec { aggregate: Some(Aggregate::Sum), ..unsplit }).plot;
    assert_eq!((&*points(&asked)[0], &*asked.titles[1]), ("late 2024-01-01: 6.00", "Sum of late"));
}

#[wasm_bindgen_test(unsupported = test)]
fn raw_rows_are_summed_and_raw_rates_averaged_unless_the_query_groups() {
    let drawn = |name, is_grouped| {
        let table = table(&[strings(["x", "y", "x"]), integers([1, 2, 5]).named(name)]);
        let context = ChartContext { is_grouped, ..ChartContext::default() };
        let chart = block_on(table.chart(&suggested(&table), &context, &mut Work::default()));
        points(&chart.unwrap().plot)
    };
    assert_eq!(drawn("n", false), ["n x: 6", "n y: 2"]);
    assert_eq!(drawn("lateRate", false), ["lateRate x: 3.0", "lateRate y: 2.0"]);
    assert_eq!(drawn("n", true), ["n x: 1", "n x: 5", "n y: 2"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_group_by_in_the_jobs_sql_stops_a_sum() {
    let page = World::new().page();
    for (sql, is_grouped) in [
        ("SELECT * FROM (SELECT n FROM t Group /* */ By n) -- fake: data=workload rows=300", true),
        ("SELECT 'GROUP BY' -- fake: data=workload rows=300", false),
    ] {
        let job = page.run(BigQuery, sql);
        page.ended(&job);
        let columns = page.call(GetResult { result: job.clone().into() }).unwrap().columns;
        let x = columns.iter().position(|column| column.kind == Kind::Boolean).unwrap();
        let spec = ChartRequest::Kind(ChartKind::Bar).spec(&columns).unwrap();
        let request = ChartRequest::Spec(ChartSpec { x, ..spec });
        let chart = page.call(DrawChart { result: job.into(), task: TASK, request, zoom: None });
        assert_eq!(chart.unwrap().lacks_aggregate, is_grouped, "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn keys_and_calendar_numbers_are_not_measured() {
    let chosen = |columns: &[Data]| {
        let spec = suggested(&table(columns));
        (spec.kind, spec.x, spec.y, spec.split)
    };
    let (months, segments) = (integers([1, 1, 2, 2]), strings(["a", "b", "a", "b"]));
    let revenue = floats([1.0, 2.0, 3.0, 4.0]).named("revenue");
    for name in ["\"month\"(d)", "month", "orderYear", "f0_", "_col0"] {
        let columns = [months.clone().named(name), segments.clone(), revenue.clone()];
        assert_eq!(chosen(&columns), (ChartKind::Line, 0, vec![2], Some(1)), "{name}");
    }
    for (name, is_measure) in [
        ("o_orderkey", false),
        ("customerId", false),
        ("flight_number", false),
        ("zip_code", false),
        ("year", false),
        ("count(DISTINCT user_id)", true),
        ("flights_per_day", true),
        ("number", true),
    ] {
        let columns = [dates(0..4), integers(0..4).named(name), revenue.clone()];
        assert_eq!(chosen(&columns).2, [if is_measure { 1 } else { 2 }], "{name}");
    }
    // Names that each have one row are bars, and not a line each.
    let names = strings(["a", "b", "c", "d"]);
    for second in [dates([3, 1, 2, 2]), strings(["A", "B", "C", "D"]), months.named("year")] {
        let columns = [names.clone(), second, revenue.clone()];
        assert_eq!(chosen(&columns), (ChartKind::Bar, 0, vec![2], None));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn categories_keep_the_querys_order() {
    let order = |names: &[&str]| {
        let rows = names.len() as i64;
        axis_texts(&plot(&table(&[strings(names.iter().copied()), integers(1..=rows)])))
    };
    assert_eq!(order(&["Nov", "Nov", "Dec", "Dec", "Jan", "Jan"]), ["Nov", "Dec", "Jan"]);
    assert_eq!(order(&["2024-02", "2024-01"]), ["2024-02", "2024-01"]);
    // Rows in no order go by the calendar, or else by height.
    assert_eq!(order(&["Feb", "Jan", "Mar", "Feb"]), ["Jan", "Feb", "Mar"]);
    assert_eq!(order(&["2024-02", "2024-01", "2024-02"]), ["2024-01", "2024-02"]);
    assert_eq!(order(&["a", "b", "a", "b"]), ["b", "a"]);

    // ORDER BY segment, quarter
    let quarters = strings(["Q1", "Q2", "Q1", "Q2"]);
    let by_segment = table(&[quarters, strings(["a", "a", "b", "b"]), integers(1..=4)]);
    assert_eq!(axis_texts(&plot(&by_segment)), ["Q1", "Q2"]);
    assert_eq!(series_names(&plot(&by_segment)), ["a", "b"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn missing_months_stop_a_line_and_leave_room_between_bars() {
    let present = [0, 1, 4, 5];
    let six = ["2024-01", "2024-02", "2024-03", "2024-04", "2024-05", "2024-06"];
    let starts = date_times(present.map(|month| i64::from(first_of(month)) * 24 * HOUR));
    for (x, last, names) in [
        (months(present), "2024-02-01", six),
        (starts, "2024-02-01 00:00:00", six),
        (strings(present.map(|month| six[month as usize])), "2024-02", six),
        (
            integers(present.map(|month| month + 1)).named("month"),
            "2",
            ["1", "2", "3", "4", "5", "6"],
        ),
        (
            dates(present.map(|month| first_of(month + 1) - 1)),
            "2024-02-29",
            ["2024-01-31", "2024-02-29", "", "", "2024-05-31", "2024-06-30"],
        ),
    ] {
        let table = table(&[x, integers([5; 4])]);
        assert_eq!(gaps(&plot_as(ChartKind::Line, &table)), [last]);
        let bars = plot_as(ChartKind::Bar, &table);
        assert_eq!(axis_texts(&bars), names);
        assert_eq!(bars.x, [0.0, 1.0, 4.0, 5.0]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_line_stops_exactly_where_a_step_is_missing() {
    let mut seed = 7_u64;
    for round in 0..60 {
        let mut is_present = |_: &i64| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            seed >> 61 != 0
        };
        let steps: Vec<_> = (round..round + 80).filter(&mut is_present).collect();
        let each = steps.iter().copied();
        let x = match round % 4 {
            0 => months(each),
            1 => dates(each.map(|week| 7 * week as i32)),
            2 => dates(each.map(|day| day as i32)),
            _ => instants(each.map(|hour| hour * HOUR)),
        };
        let plot = plot(&table(&[x, integers(steps.iter().copied())]));
        let expected =
            (1..steps.len()).filter(|at| steps[*at] > steps[at - 1] + 1).map(|at| at - 1);
        assert_eq!(plot.series[0].gaps, Vec::from_iter(expected), "round {round}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn irregular_times_are_joined_but_for_a_long_pause() {
    for rows in [100, 20_000] {
        let time =
            |row: i64| row * 1_000_003 + row % 7 * 99_991 + row / (rows / 2) * rows * 500_000;
        let plot =
            plot(&table(&[instants((0..rows).map(time)), integers((0..rows).map(|row| row % 5))]));
        assert_eq!((plot.kind, gaps(&plot).len()), (ChartKind::Line, 1), "{rows}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn ticks_are_no_finer_than_the_data() {
    let ticks = |x| axis_texts(&plot(&table(&[x, integers(0..3)])));
    assert_eq!(ticks(dates(0..3)), ["Jan 1 1970", "Jan 2", "Jan 3"]);
    assert_eq!(
        ticks(date_times((0..3).map(|day| day * 24 * HOUR))),
        ["Jan 1 1970", "Jan 2", "Jan 3"]
    );
    assert_eq!(ticks(months(11..14)), ["Dec 2024", "Jan 2025", "Feb"]);
    assert_eq!(ticks(months([0, 12, 24])), ["2024", "2025", "2026"]);

    let is_whole = |y| plot(&table(&[dates(0..2), y])).is_whole;
    assert_eq!([integers([0, 1]), floats([0.0, 0.5])].map(is_whole), [true, false]);
    assert!(plot(&table(&[strings(["a", "b"])])).is_whole);
}

#[wasm_bindgen_test(unsupported = test)]
fn ticks_follow_the_zones_clocks_when_they_change() {
    let midnight = days_of(2024, 3, 31).unwrap() * 24 * HOUR;
    let table = table(&[instants((0..3).map(|hour| midnight + hour * HOUR)), integers(0..3)]);
    let context = ChartContext { zone: Some("Europe/Berlin"), ..ChartContext::default() };
    let chart = block_on(table.chart(&suggested(&table), &context, &mut Work::default()));
    assert_eq!(axis_texts(&chart.unwrap().plot), ["01:00 Mar 31, 2024", "03:00", "04:00"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn names_can_be_told_apart_at_every_length() {
    let names = |name: fn(usize) -> String| {
        let Axis::Category { names, .. } = plot(&table(&[texts((0..50).map(name))])).axis else {
            panic!("texts are categories")
        };
        for set in &names {
            assert_eq!(BTreeSet::from_iter(set).len(), 50, "{set:?}");
        }
        names.last().unwrap()[7].clone()
    };
    assert_eq!(names(|n| format!("Customer account number {n:05}")), "Customer…00007");
    assert_eq!(names(|n| format!("{n} Main Street, Springfield")), "7 Main Street…");
    assert_eq!(
        names(|n| format!("Überseeisches Konto {n:02} der Niederlassung")),
        "Übe…07 der Ni…"
    );
    names(|n| format!("Region {} of the northern sales district {}", n / 10, n % 10));
    names(|n| format!("{}{}{}{}", "x".repeat(30), n / 10, "y".repeat(30), n % 10));
}

#[wasm_bindgen_test(unsupported = test)]
fn another_shape_keeps_the_axes_series_and_style() {
    let table = late_rates();
    let mut line = suggested(&table);
    line.style.title = "Late".into();
    for kind in [ChartKind::Bar, ChartKind::Area, ChartKind::Scatter] {
        let other = line.clone().reshaped(kind, table.columns());
        assert_eq!(other, ChartSpec { kind, ..line.clone() });
        assert_eq!(charted(&table, &other).plot.series.len(), 8);
    }
    let histogram = line.clone().reshaped(ChartKind::Histogram, table.columns());
    assert_eq!((histogram.x, histogram.split), (2, Some(1)));
    assert_eq!(histogram.reshaped(ChartKind::Line, table.columns()), line);
}
