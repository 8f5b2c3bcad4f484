//! Pivots: their figures, their totals wherever they go, and the rows behind a cell. The check
//! against SQL is in `web/tests/worker/local_oracle`.

use arrow_buffer::i256;
use fastrand::Rng;
use futures::{StreamExt, executor::block_on, stream};
use jobdeck_core::{Error, Result, result::*};
use jobdeck_workbench::{
    grid::{Layout, SavedView},
    protocol::*,
};
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

use super::{ALL, Grid, TASK};
use crate::support::{Server, World, tables::*};

fn by(position: usize) -> PivotField {
    PivotField { column: ColumnPath::top(position), part: None }
}

fn of(function: PivotFunction, position: usize) -> PivotValue {
    PivotValue { column: Some(ColumnPath::top(position)), function, share: None }
}

fn spec<const R: usize, const C: usize, const V: usize>(
    rows: [PivotField; R],
    columns: [PivotField; C],
    values: [PivotValue; V],
) -> PivotSpec {
    PivotSpec {
        rows: rows.into(),
        columns: columns.into(),
        values: values.into(),
        ..PivotSpec::default()
    }
}

fn pivot_in(zone: &Zone, rows: &Table, spec: &PivotSpec) -> Result<Pivot> {
    let paths = spec.paths();
    let columns = rows.hidden().columns(rows.columns(), &paths)?;
    let batches = stream::iter(rows.unsorted_batches(&paths));
    block_on(Pivot::of(spec, &columns, batches, None, zone, &mut Work::default()))
}

/// Each column as its name and its cells.
fn pivoted(columns: &[Data], spec: &PivotSpec) -> Vec<String> {
    let pivot = pivot_in(&Zone::UTC, &table(columns), spec).unwrap();
    let table = pivot.table();
    let line = |(column, path): (&Column, ColumnPath)| {
        format!("{}: {}", column.name, column_texts(table, &path).join(" "))
    };
    table.columns().iter().zip(paths(table)).map(line).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn headings_sort_by_value_and_cannot_be_mistaken() {
    let rows = [
        integers([Some(10), Some(2), None, Some(2)]),
        strings([Some("Total"), Some(""), None, Some("NULL")]),
    ];
    assert_eq!(
        pivoted(&rows, &spec([by(0)], [by(1)], [])),
        [
            "a: 2 10 ∅ ∅",
            "'': 1 0 0 1",
            "'NULL': 1 0 0 1",
            "'Total': 0 1 0 1",
            "NULL: 0 0 1 1",
            "Total: 2 1 1 4"
        ]
    );
    let across = pivoted(&rows, &spec([], [by(0)], [of(PivotFunction::Max, 1)]));
    assert_eq!(across, ["2: NULL", "10: Total", "NULL: ∅", "Total: Total"]);
    assert_eq!(pivoted(&[integers([0; 0])], &spec([by(0)], [by(0)], [])), ["a: ∅", "Total: 0"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn no_exact_figure_loses_a_digit() {
    use PivotFunction::*;
    let figures = spec([], [], [Sum, Average, Median].map(|function| of(function, 0)));
    assert_eq!(
        pivoted(&[integers([i64::MAX, i64::MAX, 2, 1])], &figures),
        [
            "Sum of a: 18446744073709551617",
            "Average of a: 4611686018427387904.25",
            "Median of a: 4611686018427387904.5"
        ]
    );
    let nines = 10_i128.pow(38) - 1;
    assert_eq!(
        pivoted(&[decimals(2, [1, nines, nines, nines])], &figures),
        [
            "Sum of a: 2999999999999999999999999999999999999.98",
            "Average of a: 749999999999999999999999999999999999.995",
            "Median of a: 999999999999999999999999999999999999.99"
        ]
    );
    let too_wide = pivot_in(&Zone::UTC, &table(&[wide_integers([i256::MAX; 2])]), &figures);
    assert!(too_wide.err().unwrap().to_string().contains("more than 76 digits"));
}

/// The footer adds floats in another way, and also rounds only once.
#[wasm_bindgen_test(unsupported = test)]
fn floats_of_all_sizes_are_summed_exactly() {
    let rng = &mut Rng::with_seed(11);
    for _ in 0..150 {
        let spread = rng.choice([0, 8, 24, 300]).unwrap();
        let float = |_| match rng.u16(..2000) {
            0 => f64::INFINITY,
            1..100 => 0.0,
            _ => (rng.f64() - 0.4) * 10_f64.powi(rng.i32(-spread..=spread)),
        };
        let values = floats((0..200).map(float).collect::<Vec<_>>());
        let rows = table(std::slice::from_ref(&values));
        let work = &mut Work::default();
        let right =
            block_on(summarize(rows.columns(), all_rows(&rows), None, &Zone::UTC, work)).unwrap();
        let figures = [PivotFunction::Sum, PivotFunction::Average].map(|function| of(function, 0));
        let ours =
            pivoted(&[values, integers((0..200).map(|row| row % 3))], &spec([by(1)], [], figures));
        let totals = [&ours[1], &ours[2]].map(|column| column.rsplit(' ').next().map(String::from));
        assert_eq!(totals, [right.sum, right.average]);
    }
    // The first value sets the unit, and the sum of the others overflows 128 bits of it.
    let values = std::iter::once(1.0).chain(std::iter::repeat_n(8_388_609.0, 20_000));
    let sum = pivoted(&[floats(values)], &spec([], [], [of(PivotFunction::Sum, 0)]));
    assert_eq!(sum, ["Sum of a: 167772180001.0"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn instants_fall_into_the_periods_of_the_views_zone() {
    // 2024-12-31 20:00 UTC, which in Tokyo is the next year.
    let rows = table(&[instants([1_735_675_200_000_000, i64::MAX])]);
    let tokyo = Zone::named(Some("Asia/Tokyo")).unwrap();
    let headings = |zone, part| {
        let field = PivotField { part: Some(part), ..by(0) };
        let pivot = pivot_in(zone, &rows, &spec([], [field], [])).unwrap();
        pivot.table().columns().iter().map(|column| &*column.name).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(headings(&Zone::UTC, DatePart::Quarter), "Q4 2024, infinity, Total");
    assert_eq!(headings(&tokyo, DatePart::Month), "Jan 2025, infinity, Total");
    assert_eq!(headings(&tokyo, DatePart::HourOfDay), "5, NULL, Total");
}

#[wasm_bindgen_test(unsupported = test)]
fn too_many_columns_are_refused_before_the_rest_is_read() {
    let rows = table(&[integers(0..2000).named("sku")]);
    let batches = all_rows(&rows).chain(stream::iter([Err(Error::Canceled)]));
    let wide = spec([], [by(0)], []);
    let refusal =
        block_on(Pivot::of(&wide, rows.columns(), batches, None, &Zone::UTC, &mut Work::default()));
    let text = refusal.err().unwrap().to_string();
    assert!(text.contains("more than 1,000 columns. Move sku to the rows"), "{text}");

    let texts = table(&[strings(["a"])]);
    let by_month = PivotField { part: Some(DatePart::Month), ..by(0) };
    for unfit in
        [spec([], [], [of(PivotFunction::Sum, 0)]), spec([by_month], [], []), spec([by(1)], [], [])]
    {
        assert!(matches!(pivot_in(&Zone::UTC, &texts, &unfit), Err(Error::Invalid(_))));
    }
}

impl Grid<'_> {
    fn pivot(&self, spec: PivotSpec) -> Self {
        let made = self.page.call(MakePivot { result: self.id(), task: TASK, spec }).unwrap();
        Self { page: self.page, id: made.table }
    }

    fn behind(&self, pivot: &Self, row: u64, column: usize) -> Result<(Self, String)> {
        let column = ColumnPath::top(column);
        let call = OpenPivotCell { result: self.id(), task: TASK, pivot: pivot.id(), row, column };
        let PivotCell { rows, conditions } = self.page.call(call)?;
        Ok((Self { page: self.page, id: rows }, conditions.join(", ")))
    }

    fn csv(&self, world: &World) -> String {
        let columns = self.page.call(GetResult { result: self.id() }).unwrap().columns;
        let scope = ExportScope::View((0..columns.len()).map(ColumnPath::top).collect());
        let file = self.page.call(self.export(ExportFormat::ExactCsv, scope)).unwrap();
        String::from_utf8(world.site.file(&file.address)).unwrap()
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn totals_are_labelled_stay_in_place_and_open_their_rows() {
    let world = World::new();
    let page = world.page();
    let schema = ["year", "month", "n"].map(|name| json!({"name": name, "type": "INTEGER"}));
    let rows = [
        [Some("2024"), Some("10"), Some("1")],
        [Some("2024"), Some("2"), Some("2")],
        [None, None, Some("5")],
        [None, Some("2"), Some("9")],
    ];
    let rows = rows.map(|row| json!({"f": row.map(|value| json!({"v": value}))}));
    let source = Grid::literal(&world, &page, "q", &json!(schema), &json!(rows));
    let pivot = source.pivot(spec([by(0), by(1)], [], [of(PivotFunction::Sum, 2)]));
    assert_eq!(
        pivot.csv(&world),
        "year,month,Sum of n\n2024,2,2\n2024,10,1\n2024,Subtotal,3\n,2,9\n,,5\n,Subtotal,14\nTotal,,17\n"
    );

    let sort = vec![SortKey { column: ColumnPath::top(2), descending: true }];
    pivot.set_view(View { sort, ..View::default() }).unwrap();
    assert_eq!(
        pivot.csv(&world),
        "year,month,Sum of n\n,2,9\n,,5\n,Subtotal,14\n2024,2,2\n2024,10,1\n2024,Subtotal,3\nTotal,,17\n"
    );
    assert_eq!(pivot.cells(ALL), ["Null", "Null", "Null", "2024", "2024", "2024", "Total"]);
    let copy = CopyCells {
        result: pivot.id(),
        task: TASK,
        rows: 5..7,
        columns: vec![ColumnPath::top(1), ColumnPath::top(2)],
        format: CopyFormat::Cells,
    };
    assert_eq!(page.call(copy).unwrap().text, "Subtotal\t3\n\t17");
    let profile = ProfileColumn { result: pivot.id(), task: TASK, column: ColumnPath::top(2) };
    assert_eq!(page.call(profile).unwrap().rows, 4, "totals are left out");
    let kept = page.call(PreviewKeep { result: pivot.id() }).unwrap().columns;
    assert_eq!(
        Vec::from_iter(kept.iter().map(|it| &*it.name)),
        ["year", "month", "Sum of n", "total_over"]
    );
    for format in ExportFormat::ALL {
        assert_eq!(page.call(pivot.export(format, ExportScope::All)).unwrap().rows, 7);
    }

    let behind = |row| {
        let (rows, conditions) = source.behind(&pivot, row, 2).unwrap();
        format!("{conditions}: {}", rows.csv(&world).lines().skip(1).collect::<Vec<_>>().join(" "))
    };
    assert_eq!(behind(1), "year = NULL, month = NULL: ,,5");
    assert_eq!(behind(2), "year = NULL: ,,5 ,2,9");
    assert_eq!(behind(6), ": 2024,10,1 2024,2,2 ,,5 ,2,9");
    assert!(source.behind(&pivot, 7, 0).is_err() && source.behind(&pivot, 0, 3).is_err());
    source.set_view(View { search: "2024".into(), ..View::default() }).unwrap();
    assert!(source.behind(&pivot, 0, 0).is_err(), "these are no longer the rows that were pivoted");
    assert_eq!(source.pivot(spec([], [], [of(PivotFunction::Sum, 2)])).cells(ALL), ["3"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_row_called_total_is_told_from_the_total_and_a_chart_names_the_measure() {
    let world = World::new();
    let page = world.page();
    let schema = json!([{"name": "region", "type": "STRING"}, {"name": "n", "type": "INTEGER"}]);
    let rows = [["North", "1"], ["Total", "2"]].map(|[a, b]| json!({"f": [{"v": a}, {"v": b}]}));
    let source = Grid::literal(&world, &page, "q", &schema, &json!(rows));
    let sum = || [of(PivotFunction::Sum, 1)];
    assert_eq!(
        source.pivot(spec([by(0)], [], sum())).csv(&world),
        "region,Sum of n\nNorth,1\nTotal,2\nTotal (all rows),3\n"
    );

    let figures_only = ExportScope::View(vec![ColumnPath::top(1)]);
    let export =
        source.pivot(spec([by(0)], [], sum())).export(ExportFormat::ExactCsv, figures_only);
    let file = world.site.file(&page.call(export).unwrap().address);
    assert_eq!(file, b"Sum of n,total_over\n1,\n2,\n3,region\n");

    let result = source.pivot(spec([by(0)], [by(1)], sum())).id();
    let chart = DrawChart { result, task: TASK, request: ChartRequest::Any, zoom: None };
    let plot = page.call(chart).unwrap().plot.unwrap();
    assert!(plot.contains(r#""titles":["region","Sum of n"]"#), "{plot}");
}

#[wasm_bindgen_test(unsupported = test)]
fn an_export_names_the_time_zone_of_its_periods() {
    let world = World::new();
    let page = world.page();
    let schema = json!([{"name": "at", "type": "TIMESTAMP"}]);
    let source = Grid::literal(&world, &page, "q", &schema, &json!([{"f": [{"v": "0"}]}]));
    let view = View { zone: Some("Asia/Tokyo".into()), ..View::default() };
    page.call(SetView { result: source.id(), task: TASK, view }).unwrap();
    let notes = |part| {
        let pivot = source.pivot(spec([PivotField { part, ..by(0) }], [], []));
        page.call(pivot.export(ExportFormat::ExactCsv, ExportScope::All)).unwrap().notes
    };
    assert_eq!(notes(Some(DatePart::Hour)), ["Its periods are in the time zone Asia/Tokyo."]);
    assert_eq!(notes(None), [""; 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_larger_than_memory_gives_the_same_pivot_and_overview() {
    let answers = |memory: u64| {
        let world = World::new();
        let page = world.page();
        page.bench.set_memory_limit(memory);
        let source =
            Grid::open(&page, Server::BigQuery, "SELECT -- fake: data=workload rows=30000");
        let by_month = PivotField { part: Some(DatePart::Month), ..by(9) };
        let spec = spec([by(6)], [by_month], PivotFunction::ALL.map(|function| of(function, 3)));
        let mut answers = Vec::new();
        for search in ["", "a"] {
            source.set_view(View { search: search.into(), ..super::descending() }).unwrap();
            let pivot = source.pivot(spec.clone());
            answers.push(pivot.csv(&world));
            let (rows, conditions) = source.behind(&pivot, 2, 9).unwrap();
            let mut lines: Vec<_> = rows.csv(&world).lines().map(String::from).collect();
            lines.sort();
            assert_eq!(
                (&*conditions, lines.len() > 100),
                ("country = Germany, created_at (month) = Feb 2024", true)
            );
            answers.extend(lines);
        }
        let overviews = GetOverviews {
            result: source.id(),
            task: TASK,
            columns: [3, 8].map(ColumnPath::top).into(),
        };
        let has_spilled =
            world.disk.files.borrow().keys().any(|(folder, _)| folder.contains("scratch"));
        (has_spilled, answers, page.call(overviews).unwrap())
    };
    let (roomy, cramped) = (answers(1 << 30), answers(2_500_000));
    assert!(!roomy.0 && cramped.0);
    assert!(roomy.1 == cramped.1 && roomy.2 == cramped.2);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_saved_view_keeps_the_pivot_and_the_formats_by_name() {
    let layout = |columns: &[(&str, Kind)]| {
        Layout::new(
            &Vec::from_iter(
                columns.iter().map(|(name, kind)| Column::new(*name, "", kind.clone())),
            ),
            7.0,
        )
    };
    let mut before = layout(&[("city", Kind::Text), ("total", Kind::Float)]);
    let percent =
        ColumnFormat::Number(NumberFormat { unit: Unit::Percent, ..NumberFormat::default() });
    let ids = before.find("");
    before.set_format(&ids, Some(&percent));
    let saved = SavedView::capture(&before, &View::default(), &ChartRequest::default(), false)
        .with_pivot(&before, &spec([by(0)], [], [of(PivotFunction::Sum, 1)]), true);
    let saved: SavedView = serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();

    let mut moved = layout(&[("total", Kind::Integer), ("city", Kind::Text)]);
    saved.arrange(&mut moved);
    assert_eq!(moved.formats(), [(ColumnPath::top(0), percent)]);
    assert_eq!(
        saved.pivot_for(&moved),
        Some((spec([by(1)], [], [of(PivotFunction::Sum, 0)]), true))
    );
    for mut unfit in
        [layout(&[("city", Kind::Text), ("total", Kind::Text)]), layout(&[("city", Kind::Text)])]
    {
        saved.arrange(&mut unfit);
        assert_eq!((saved.pivot_for(&unfit), unfit.formats()), (None, Vec::new()));
    }
}
