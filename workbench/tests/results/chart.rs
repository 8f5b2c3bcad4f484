//! Choosing a chart, and making its points.

use futures::executor::block_on;

use super::*;
use crate::support::tables::*;

const DAY: i64 = 86_400_000_000;

#[wasm_bindgen_test(unsupported = test)]
fn the_columns_choose_the_chart() {
    use ChartKind::*;
    let (id, text, number, day) =
        (integers([1]).named("id"), strings(["a"]), floats([1.0]), dates([1]));
    for (columns, expected) in [
        (vec![&id, &number, &text, &day], (Line, 3, vec![1], None)),
        (vec![&day, &text, &number], (Line, 0, vec![2], None)),
        (vec![&text, &number, &day], (Bar, 0, vec![1], None)),
        (vec![&text], (Bar, 0, vec![], None)),
        (vec![&id, &number, &number], (Scatter, 1, vec![2], None)),
        (vec![&number], (Histogram, 0, vec![], None)),
    ] {
        let spec = suggested(&table(&Vec::from_iter(columns.into_iter().cloned())));
        assert_eq!((spec.kind, spec.x, spec.y, spec.split), expected);
    }
    assert!(ChartRequest::Kind(Scatter).spec(&[text.0]).is_err());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_spike_of_one_row_survives_in_a_line_and_a_scatter_plot() {
    let height = |row| match row {
        31_337 => 9_007_199_254_740_993,
        31_338 => -500,
        _ => row % 7,
    };
    let shuffled = || (0..60_000).map(|row| row * 7919 % 60_000);
    let table =
        table(&[instants(shuffled().map(|row| row * 1_000_000)), integers(shuffled().map(height))]);
    for kind in [ChartKind::Line, ChartKind::Scatter] {
        let Chart { plot, rows, .. } = charted(&table, &ChartSpec { kind, ..suggested(&table) });
        assert!(rows == 60_000 && plot.x.len() < 5000 && plot.x.is_sorted());
        assert!(points(&plot).contains(&"a 1970-01-01 08:42:17+00: 9007199254740993".into()));
        let dips = plot.series[0].y.contains(&Some(-500.0));
        assert!(dips || kind == ChartKind::Scatter);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn bars_aggregate_exactly_and_keep_null_apart() {
    let names = strings([Some(""), None, Some("<b>"), Some("<b>"), Some("<b>")]);
    let table =
        table(&[names, decimals(1, [Some(1), Some(2), Some(10_i128.pow(20)), Some(3), None])]);
    for (aggregate, tallest) in [
        (Aggregate::Sum, "10000000000000000000.3"),
        (Aggregate::Min, "0.3"),
        (Aggregate::Max, "10000000000000000000.0"),
        (Aggregate::Average, "5e+18"),
        (Aggregate::Count, "2"),
    ] {
        let chart = charted(&table, &ChartSpec { aggregate: Some(aggregate), ..suggested(&table) });
        assert_eq!(points(&chart.plot)[2], format!("a <b>: {tallest}"));
        assert_eq!((chart.rows, chart.plot.notes.len(), chart.plot.x.len()), (4, 1, 3));
    }
    assert_eq!(charted(&table, &suggested(&table)).plot.labels, ["\"\"", "NULL", "<b>"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn periods_follow_the_time_zone() {
    let table = table(&[instants([-1, 31 * DAY - 1, 31 * DAY, i64::MAX]), integers([1, 2, 4, 8])]);
    let by = |period, zone| {
        let spec = ChartSpec { period: Some(period), ..suggested(&table) };
        let context = ChartContext { zone, ..ChartContext::default() };
        points(&block_on(table.chart(&spec, &context, &mut Work::default())).unwrap().plot)
    };
    assert_eq!(by(Period::Month, None), ["a 1969-12: 1", "a 1970-01: 2", "a 1970-02: 4"]);
    assert_eq!(by(Period::Month, Some("Asia/Tokyo")), ["a 1970-01: 1", "a 1970-02: 6"]);
    assert_eq!(by(Period::Week, None), ["a 1969-12-29: 1", "a 1970-01-26: 6"]);
    assert_eq!(by(Period::Year, None), ["a 1969: 1", "a 1970: 6"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_histogram_has_round_edges() {
    let bins = |data| {
        let table = table(&[data]);
        points(&charted(&table, &suggested(&table)).plot)
    };
    assert_eq!(
        bins(floats([0.0, 0.29, 0.3, 0.3, 0.9, f64::NAN, f64::MAX])),
        [
            "rows 0 to under 0.1: 1",
            "rows 0.2 to under 0.3: 1",
            "rows 0.3 to under 0.4: 2",
            "rows 0.9 to under 1: 1"
        ]
    );
    assert_eq!(bins(integers([-1, 2, 2])), ["rows -1: 1", "rows 2: 2"]);
    assert_eq!(bins(floats([None])), [""; 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_chart_covers_all_rows_of_the_view() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 3000);
    let request = ChartRequest::Kind(ChartKind::Histogram);
    let rows = || {
        page.call(DrawChart { result: grid.id(), task: TASK, request: request.clone(), zoom: None })
            .unwrap()
            .rows
    };
    assert_eq!(rows(), 3000);
    grid.set_view(View { search: "row 299".into(), ..descending() }).unwrap();
    assert_eq!(rows(), 11);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_saved_chart_says_that_its_result_was_cut() {
    let world = World::new();
    let page = world.page();
    let grid = Grid::open(&page, Dremio, "SELECT -- fake: rows=600 limited");
    let request = ChartRequest::Kind(ChartKind::Histogram);
    let drawn =
        page.call(DrawChart { result: grid.id(), task: TASK, request, zoom: None }).unwrap();
    let plot: serde_json::Value = serde_json::from_str(&drawn.plot.unwrap()).unwrap();
    assert_eq!(plot["notes"], serde_json::json!([grid.state().truncation.unwrap()]));
}

#[wasm_bindgen_test(unsupported = test)]
fn aggregates_tell_apart_what_a_float_cannot() {
    let id = 1 << 53;
    let table = table(&[integers([id + 1, id, id, id + 1]), integers([id, id + 1, id, id + 1])]);
    for kind in [ChartKind::Line, ChartKind::Bar] {
        for (aggregate, height) in [(Aggregate::Min, id), (Aggregate::Max, id + 1)] {
            let spec = ChartSpec { kind, aggregate: Some(aggregate), ..suggested(&table) };
            let mut found = points(&charted(&table, &spec).plot);
            // On a line, both are at one place.
            found.sort_by_key(|point| (kind == ChartKind::Line).then(|| point.clone()));
            assert_eq!(found, [id, id + 1].map(|x| format!("a {x}: {height}")));
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_sum_and_an_average_are_of_the_rows_that_are_drawn() {
    let height = |numbers: Data, aggregate| {
        let table = table(&[strings(vec!["x"; numbers.1.len()]), numbers]);
        let spec = ChartSpec { aggregate: Some(aggregate), ..suggested(&table) };
        points(&charted(&table, &spec).plot)
    };
    assert_eq!(height(floats([1.0, f64::NAN, 1e300, 2.0]), Aggregate::Sum), ["a x: 3.0"]);
    assert_eq!(height(floats([1e20, 3.0, -1e20]), Aggregate::Average), ["a x: 1.0"]);
    assert_eq!(height(decimals(1, [1; 3]), Aggregate::Average), ["a x: 0.1"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn bars_of_dates_are_in_order_with_null_last() {
    let days = arrow_array::Date32Array::from(vec![None, Some(i32::MAX), Some(0), Some(-i32::MAX)]);
    let table = table(&[Data::new(Kind::Date, days)]);
    let spec = ChartRequest::Kind(ChartKind::Bar).spec(table.columns()).unwrap();
    assert_eq!(charted(&table, &spec).plot.labels, ["-infinity", "1970-01-01", "infinity", "NULL"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_wide_decimal_on_an_edge_is_in_the_bin_that_begins_there() {
    let table = table(&[decimals(37, (0..10).map(|tenths| tenths * 10_i128.pow(36)))]);
    assert_eq!(charted(&table, &suggested(&table)).plot.series[0].y, [Some(1.0); 10]);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_fields_of_structs_are_charted_as_columns() {
    let fields =
        vec![integers(1..4).named("id"), strings(["x"; 3]).named("city"), integers([1, 2, 4])];
    let inner = structs(fields, &[true, false, true]).named("home");
    let table = table(&[structs(vec![inner], &[true; 3]).named("user")]);
    let Chart { plot, rows, .. } = charted(&table, &suggested(&table));
    assert_eq!(plot.titles, ["user.home.city", "Sum of user.home.a"]);
    assert_eq!((points(&plot), rows), (vec!["user.home.a x: 5".into()], 2));
}
