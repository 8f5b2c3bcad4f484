//! What the user can choose about a chart's points.

use futures::executor::block_on;

use super::{chart_defaults::*, *};
use crate::support::tables::*;

fn with(table: &Table, edit: impl FnOnce(&mut ChartSpec)) -> Chart {
    let mut spec = suggested(table);
    edit(&mut spec);
    charted(table, &spec)
}

fn zoomed(table: &Table, x: [f64; 2], y: Option<[f64; 2]>) -> Chart {
    let context = ChartContext { zoom: Some(Zoom { x, y }), ..ChartContext::default() };
    block_on(table.chart(&suggested(table), &context, &mut Work::default())).unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn the_user_chooses_the_series_and_one_alone_keeps_its_legend() {
    let table = late_rates();
    let Chart { plot, rows, series_choices, .. } =
        with(&table, |spec| spec.options.series = vec!["C03".into(), "gone".into()]);
    assert_eq!((series_names(&plot), plot.has_legend, rows), (vec!["C03"], true, 2));
    assert_eq!(plot.notes, ["Only 1 of 16 series is shown."]);
    assert_eq!(series_choices[11..13], [("C04".into(), false), ("C03".into(), true)]);
    assert_eq!(with(&table, |spec| spec.options.series = vec!["gone".into()]).plot.series.len(), 8);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_others_are_aggregated_as_asked() {
    let plot = with(&late_rates(), |spec| spec.aggregate = Some(Aggregate::Average)).plot;
    assert_eq!(points(&plot)[14], "9 others 2024-01-01: 0.34");
    assert_eq!((&*plot.titles[1], plot.notes.len()), ("Average of late", 0));
}

#[wasm_bindgen_test(unsupported = test)]
fn shares_are_of_all_series_and_keep_their_values() {
    let plot = with(&late_rates(), |spec| {
        spec.kind = ChartKind::Bar;
        spec.options.stacking = Some(Stacking::Percent);
    })
    .plot;
    let shares = Vec::from_iter(plot.series.iter().map(|series| series.y[0].unwrap()));
    assert!(
        (shares[0] - 0.45 / 6.0).abs() < 1e-12 && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-12
    );
    assert_eq!((&*points(&plot)[0], plot.is_whole), ("C15 2024-01-01: 0.45", false));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_stack_of_areas_keeps_whole_stacks() {
    let height = |step: i64| integers((0..9000).map(move |day| day * step % 101));
    let table = table(&[dates(0..9000), height(7), height(13)]);
    let plot = with(&table, |spec| {
        spec.kind = ChartKind::Area;
        spec.y = vec![1, 2];
        spec.options.stacking = Some(Stacking::Values);
    })
    .plot;
    assert!(plot.x.len() < 4100);
    assert!(plot.series.iter().all(|it| it.y.iter().all(Option::is_some) && it.gaps.is_empty()));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_log_scale_says_what_it_leaves_out() {
    let table = table(&[months(0..4), integers([10, 0, -5, 1000])]);
    let plot = with(&table, |spec| spec.options.log_scale = true).plot;
    assert_eq!(points(&plot), ["a 2024-01-01: 10", "a 2024-04-01: 1000"]);
    assert!(plot.notes[0].starts_with("Values of zero or less"));
}

#[wasm_bindgen_test(unsupported = test)]
fn bars_take_the_order_that_is_chosen() {
    let table = table(&[strings(["b", "C", "a"]), integers([1, 3, 2])]);
    let names =
        |order| axis_texts(&with(&table, |spec| spec.options.order = Some(order)).plot).concat();
    assert_eq!(
        [BarOrder::Result, BarOrder::Height, BarOrder::Label].map(names),
        ["bCa", "Cab", "abC"]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_zoom_brings_every_point_of_its_part() {
    let line = table(&[instants((0..50_000).map(|row| row * 1_000_000)), integers(0..50_000)]);
    let Chart { plot, rows, .. } = zoomed(&line, [999.5, 1100.0], None);
    assert_eq!((plot.x, rows), (Vec::from_iter((1000..=1100).map(f64::from)), 101));
    assert_eq!(plot.notes, ["Zoomed in on a part."]);

    let dots = table(&[floats((0..10).map(f64::from)), integers(0..10)]);
    assert_eq!(zoomed(&dots, [2.0, 8.0], Some([0.0, 3.5])).plot.x, [2.0, 3.0]);

    let bars = table(&[strings(["a", "b", "c", "d"]), integers(1..=4)]);
    let plot = zoomed(&bars, [1.0, 2.0], None).plot;
    assert_eq!((axis_texts(&plot).concat(), plot.x), ("bc".into(), vec![1.0, 2.0]));
    for table in [line, dots, bars] {
        assert!(zoomed(&table, [1e9, 1e300], None).plot.x.is_empty());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_tick_takes_its_columns_format_and_is_never_rounded() {
    let money = NumberFormat {
        unit: Unit::Currency("$".into()),
        separators: Separators::Comma,
        decimals: Some(0),
        is_compact: true,
    };
    let tick = |text| ColumnFormat::Number(money.clone()).tick(text).unwrap();
    assert_eq!(["1500000", "1000010", "0.5"].map(tick), ["$1.5M", "$1,000,010", "$0.5"]);
}
