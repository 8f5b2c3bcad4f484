//! Comparing tables through the library, and results through the workbench.

use arrow_array::{BooleanArray, Float32Array, Int32Array, TimestampMillisecondArray};
use serde_json::json;

use super::*;
use crate::support::tables::*;

/// Whether each row is the same on both sides. As keys, the values must give the same answer.
#[track_caller]
fn sameness(left: Data, right: Data) -> Vec<bool> {
    let ids = integers(0..left.1.len() as i64).named("id");
    let (left, right) = ([ids.clone(), left], [ids.clone(), right]);
    let [by_key, whole] = [&["id"][..], &[]].map(|keys| {
        let differences = compared(&left, &right, keys, Tolerance::None).differences;
        let listed = column_texts(&differences, &ColumnPath::top(2));
        ids.texts().iter().flatten().map(|id| !listed.contains(id)).collect::<Vec<_>>()
    });
    assert_eq!(by_key, whole);
    by_key
}

#[wasm_bindgen_test(unsupported = test)]
fn numbers_compare_by_value_and_to_the_last_digit() {
    let nine = decimals(9, [1_500_000_000, 1_500_000_001, 0, -10_000_000]);
    assert_eq!(sameness(decimals(2, [150, 150, 0, -1]), nine), [true, false, true, true]);
    let ids = [(1 << 53) + 1, (1 << 53) + 1, i64::MIN, 1200];
    let exact = [(1 << 53) + 1, 1 << 53, i64::MIN.into(), 1200_i128].map(|id| id * 100);
    assert_eq!(sameness(integers(ids), decimals(2, exact)), [true, false, true, true]);
    let rounded = floats([0.1, 1e22, 2_f64.powi(53), 0.1 + 0.2, -0.0]);
    let exact = decimals(1, [1, 10_i128.pow(23), ((1 << 53) + 1) * 10, 3, 0]);
    assert_eq!(sameness(rounded, exact), [true, true, false, false, true]);
    let singles = Data::new(Kind::Float, Float32Array::from(vec![0.1, f32::NAN, f32::INFINITY]));
    assert_eq!(sameness(singles, floats([0.1, -f64::NAN, f64::NEG_INFINITY])), [true, true, false]);
    assert_eq!(sameness(strings(["1"]), integers([1])), [false]);
    let unbounded = spelled(Subtype::BigDecimal, ["1.2E+3", "1.50", "NaN", "-Infinity"]);
    assert_eq!(sameness(unbounded, decimals(1, [12000, 15, 0, 0])), [true, true, false, false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_type_is_the_same_in_any_case_and_however_it_is_decoded() {
    let narrow = Data::new(Kind::Integer, Int32Array::from(vec![1])).typed("INTEGER");
    let comparison = compared(&[integers([1]).typed("integer")], &[narrow], &[], Tolerance::None);
    assert_eq!(comparison.report.columns[0].types, None);
}

#[wasm_bindgen_test(unsupported = test)]
fn null_is_only_null() {
    let right = strings([None, Some(""), Some("NULL")]);
    assert_eq!(sameness(strings([None, None, None]), right), [true, false, false]);
    let list = |lengths: &[Option<usize>]| lists(integers([None]), lengths);
    let (left, right) = (list(&[None, Some(0), Some(1)]), list(&[Some(0), Some(0), Some(1)]));
    assert_eq!(sameness(left, right), [false, true, true]);
}

#[wasm_bindgen_test(unsupported = test)]
fn one_change_is_found_anywhere_in_rows_that_are_otherwise_alike() {
    const ROWS: usize = 300;
    /// Each change leaves the column's bytes as they were, or one bit apart.
    fn side(first: usize, changed: usize) -> [Data; 5] {
        let rows = || first..ROWS;
        let text = |row| match row {
            _ if row == changed => "aba",
            _ if row == changed + 1 => "b",
            _ => "ab",
        };
        let flags: BooleanArray = rows().map(|row| Some(row == changed)).collect();
        [
            integers(rows().map(|row| row as i64)).named("id"),
            integers(rows().map(|row| i64::from(row == changed))).named("number"),
            integers(rows().map(|row| (row != changed).then_some(0))).named("null"),
            Data::new(Kind::Boolean, flags).named("flag"),
            strings(rows().map(text)).named("text"),
        ]
    }
    // Three more rows put the left side's batches and bits out of step with the right's.
    let left = side(0, ROWS);
    for changed in 3..ROWS - 1 {
        let report = compared(&left, &side(3, changed), &["id"], Tolerance::None).report;
        let cells: Vec<_> = report.columns.iter().map(|column| column.changed).collect();
        assert_eq!((report.changed, &cells[..]), (2, &[0, 1, 1, 1, 2][..]), "row {changed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn times_compare_whatever_their_unit() {
    let millis = TimestampMillisecondArray::from(vec![1, 1, i64::MAX]);
    let left = Data::new(Kind::DateTime { digits: 3 }, millis);
    assert_eq!(sameness(left, instants([1000, 1001, i64::MAX])), [true, false, true]);
    assert_eq!(
        sameness(dates([1, 1]), date_times([86_400_000_000, 86_400_000_001])),
        [true, false]
    );
    let interval = |text| of_kind(Kind::Interval, strings([text]));
    assert_eq!(sameness(interval("1-2 0 0:0:0"), interval("1 year 2 months")), [true]);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_instant_is_the_same_in_every_zone() {
    let zoned = |texts: &[&str]| spelled(Subtype::ZonedTimestamp, texts.iter().copied());
    let berlin = zoned(&[
        "1970-01-01 01:00:00.000 Europe/Berlin",
        "1969-12-31 18:30:00.000001 -05:30",
        "1970-01-01 00:00:00.000 Europe/Berlin",
        "-0001-12-31 00:00:00 UTC",
    ]);
    let utc = instants([0, 1, 0, -62167305600000000]);
    assert_eq!(sameness(berlin.clone(), utc.clone()), [true, true, false, true]);
    let lengths = [Some(2), Some(1), Some(1)];
    assert_eq!(sameness(lists(berlin, &lengths), lists(utc, &lengths)), [true, false, true]);

    // Berlin's clocks showed this time at 00:30 UTC and again at 01:30.
    let twice = zoned(&["2020-10-25 02:30:00 Europe/Berlin"; 3]);
    let others =
        ["2020-10-25 00:30:00 UTC", "2020-10-25 01:30:00 UTC", "2020-10-25 02:30:00 Europe/Berlin"];
    assert_eq!(sameness(twice, zoned(&others)), [false, false, true]);

    let times = |wraps, texts: [&str; 2]| spelled(Subtype::ZonedTime { wraps }, texts);
    let left = times(true, ["00:30:00.000+01:00", "12:00:00.000+01:00"]);
    assert_eq!(sameness(left, times(false, ["23:30:00+00", "12:00:00+00"])), [true, false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_kept_as_text_equals_that_text_and_no_other() {
    for data in [
        of_kind(Kind::DateTime { digits: 12 }, decimals(12, [1, 2])),
        of_kind(Kind::Instant { digits: 12 }, decimals(12, [1, 2])),
        of_kind(Kind::Json, strings([r#"{"a": 1}"#, "2"])),
        big_numerics(["1", "2"]),
        spelled(Subtype::ZonedTimestamp, ["2020-01-01 00:00:00 UTC", "2021-01-01 00:00:00 UTC"]),
    ] {
        let first = data.texts().remove(0);
        let kept = strings([first.as_deref(); 2]);
        let containers: [fn(Data) -> Data; 3] = [
            |data| data,
            |data| lists(data, &[Some(1); 2]),
            |data| lists(structs(vec![data], &[true; 2]), &[Some(1); 2]),
        ];
        for within in containers {
            assert_eq!(sameness(within(data.clone()), within(kept.clone())), [true, false]);
            assert_eq!(sameness(within(kept.clone()), within(data.clone())), [true, false]);
        }
    }
    let bounds = structs(vec![dates([0]).named("start"), dates([1]).named("end")], &[true]);
    let range = of_kind(Kind::Range(dates([]).0.into()), bounds.clone());
    assert_eq!(sameness(range, bounds), [true]);
}

#[wasm_bindgen_test(unsupported = test)]
fn nested_values_compare_part_by_part() {
    let json = |texts: [&str; 4]| of_kind(Kind::Json, strings(texts));
    let left = json([r#"{"a": 1.50, "b": ["\u0041"]}"#, "9007199254740993", "[1, 2]", "null"]);
    let right = json([r#"{"b":["A"],"a":15e-1}"#, "9007199254740992", "[2, 1]", r#""null""#]);
    assert_eq!(sameness(left, right), [true, false, false, false]);
    let left = json([r#"{"a": 1, "a": 2}"#, r#"{"a": 1, "a": 2}"#, "[]", r#"["a", 1]"#]);
    let right = json([r#"{"a": 2}"#, r#"{"a": 2, "a": 1}"#, "{}", r#"{"a": 1}"#]);
    assert_eq!(sameness(left, right), [false; 4]);
    let left = structs(vec![integers([1, 1]).named("x"), strings(["a", "a"])], &[true; 2]);
    let right = structs(vec![strings(["a", "b"]), decimals(1, [10, 10]).named("X")], &[true; 2]);
    assert_eq!(sameness(left, right), [true, false]);
    let entries = |keys: [&str; 2], values: [i64; 2]| map(strings(keys), integers(values));
    assert_eq!(sameness(entries(["a", "b"], [1, 2]), entries(["b", "a"], [2, 1])), [true]);
    assert_eq!(sameness(entries(["a", "b"], [1, 2]), entries(["b", "a"], [1, 2])), [false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_tolerance_spares_only_floats() {
    let side = |prices: [f64; 3], units: i128| {
        [integers(0..3).named("id"), floats(prices), decimals(9, [units; 3]).named("exact")]
    };
    let (left, right) =
        (side([1.0, 1e9, f64::MAX], 1), side([1.0001, 1e9 + 1.0, f64::INFINITY], 2));
    let changed = |tolerance| {
        let columns = compared(&left, &right, &["id"], tolerance).report.columns;
        columns.iter().map(|column| column.changed).collect::<Vec<_>>()
    };
    assert_eq!(changed(Tolerance::None), [0, 3, 3]);
    assert_eq!(changed(Tolerance::Absolute(0.001)), [0, 2, 3]);
    assert_eq!(changed(Tolerance::Relative(0.001)), [0, 1, 3]);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_differences_are_a_table_in_each_sides_own_types() {
    let narrow = Data::new(Kind::Integer, Int32Array::from(vec![1, 2, 3, 5, 5]));
    let left = [narrow.named("id"), strings([None; 5]).named("note"), strings(["x"; 5])];
    let notes = strings([None, None, Some(""), None]).named("NOTE");
    let right = [notes, integers([5, 4, 2, 1]).named("ID")];
    let Comparison { report, differences, .. } = compared(&left, &right, &["Id"], Tolerance::None);
    assert_eq!(
        exported_text(&differences, ExportFormat::ExactCsv).lines().collect::<Vec<_>>(),
        [
            "difference,changed columns,id (left),id (right),note (left),note (right),left row,right row",
            r#"changed,"[""note""]",2,2,,"",2,3"#,
            "only left,,3,,,,3,",
            "only right,,,4,,,,2",
            "duplicate key (left),,5,,,,4,",
            "duplicate key (left),,5,,,,5,",
            "duplicate key (right),,,5,,,,1",
        ]
    );
    assert_eq!(report.columns[0].types, Some(["Int32".into(), "Int64".into()]));
    assert_eq!(report.unpaired, [vec!["a"], vec![]]);
}

#[wasm_bindgen_test(unsupported = test)]
fn only_what_was_wholly_compared_is_equal() {
    let verdict = |left: &[Data], right: &[Data], keys| {
        compared(left, right, keys, Tolerance::None).report.verdict()
    };
    let (twice, none) = (&[integers([1, 1])], &[integers(0..0)]);
    assert_eq!(verdict(twice, twice, &[]), Verdict::Equal);
    assert_eq!(verdict(none, none, &["a"]), Verdict::Equal);
    assert_eq!(verdict(twice, twice, &["a"]), Verdict::Ambiguous);
    assert_eq!(verdict(twice, &[integers([1])], &["a"]), Verdict::Different);
    assert_eq!(verdict(none, twice, &[]), Verdict::Different);
    let wider = [integers([1, 1]), integers([2, 2])];
    assert_eq!(verdict(twice, &wider, &[]), Verdict::EqualInPairedColumns);
}

#[wasm_bindgen_test(unsupported = test)]
fn columns_that_are_spelt_alike_are_paired_first() {
    let columns = |names: &[&str]| {
        Vec::from_iter(names.iter().map(|name| Column::new(*name, "", Kind::Text)))
    };
    let pairing = Pairing::by_name(
        &columns(&["a", "A", "b", "b", "c"]),
        &columns(&["B", "A", "B", "a"]),
        &[],
    );
    assert_eq!(
        Vec::from_iter(pairing.pairs.iter().map(|pair| pair.columns)),
        [[0, 3], [1, 1], [2, 0], [3, 2]]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn the_fields_of_a_side_without_rows_are_null() {
    let (none, one) = (structs(vec![integers(0..0)], &[]), structs(vec![strings(["x"])], &[true]));
    let differences = compared(&[none], &[one], &[], Tolerance::None).differences;
    let texts = [2, 3].map(|at| column_texts(&differences, &ColumnPath::top(at).field(0)));
    assert_eq!(texts, [["∅"], ["x"]]);
}

#[wasm_bindgen_test(unsupported = test)]
fn ten_thousand_columns_are_compared() {
    let side = |last: i64| {
        let column =
            |at| integers([at, if at == 9_999 { last } else { 0 }]).named(&format!("c{at}"));
        Vec::from_iter((1..10_000).map(column))
    };
    let (left, mut right) = (side(1), side(2));
    right.reverse();
    let report = compared(&left, &right, &["c1"], Tolerance::None).report;
    assert_eq!((report.same, report.changed, report.columns[9_998].changed), (1, 1, 1));
}

fn request(page: &Page, left: &Grid, right: &Grid) -> Compare {
    let jobs = [left.id(), right.id()];
    let mut pairing = page.call(PairColumns { results: jobs.clone() }).unwrap().pairing;
    pairing.pairs[0].key = true;
    Compare { results: jobs, task: TASK, pairing }
}

#[wasm_bindgen_test(unsupported = test)]
fn differences_are_shown_sorted_and_exported_like_any_result() {
    let world = World::new();
    let page = world.page();
    let left = Grid::numbers(&page, Dremio, 1200);
    let right = Grid::open(&page, BigQuery, "SELECT -- fake: rows=1200 first=1");
    let Compared { report, differences } = page.call(request(&page, &left, &right)).unwrap();
    assert_eq!((report.same, report.only), (1199, [1, 1]));
    assert!(report.columns.iter().all(|column| column.types.is_none()), "BIGINT is INT64");

    let grid = Grid { page: &page, id: differences };
    assert_eq!(page.call(GetResult { result: grid.id() }).unwrap().state.total_rows, Some(2));
    let export = page.call(grid.export(ExportFormat::ExactCsv, ExportScope::All)).unwrap();
    let csv = String::from_utf8(world.site.file(&export.address)).unwrap();
    assert_eq!(csv.lines().last(), Some("only right,,1200,row 1200,,1200"));
    grid.set_view(descending()).unwrap();
    assert_eq!(grid.cells(ALL), ["only right", "only left"]);
    let window = grid.window(ALL, first()).unwrap();
    assert_eq!([0, 1].map(|row| window.tint(row, 0)), [Some(Tint::Right), Some(Tint::Left)]);

    page.call(ReleaseResult { result: grid.id() }).unwrap();
    assert!(matches!(page.call(GetResult { result: grid.id() }), Err(Error::ResultsGone(_))));
}

#[wasm_bindgen_test(unsupported = test)]
fn only_the_fields_that_changed_stand_out() {
    let world = World::new();
    let page = world.page();
    let side = |sql: &str, fields: [(&str, &str); 2]| {
        let names = fields.map(|(name, _)| json!({"name": name, "type": "STRING"}));
        let schema = json!([{"name": "n", "type": "INTEGER"}, {"name": "r", "type": "RECORD", "fields": names}]);
        let record = json!({"f": fields.map(|(_, value)| json!({"v": value}))});
        Grid::literal(&world, &page, sql, &schema, &json!([{"f": [{"v": "1"}, {"v": record}]}]))
    };
    let (left, right) =
        (side("l", [("a", "same"), ("b", "old")]), side("r", [("B", "new"), ("A", "same")]));
    let grid =
        Grid { page: &page, id: page.call(request(&page, &left, &right)).unwrap().differences };
    let tint = |path: [u32; 2]| grid.window(ALL, ColumnPath(path.into())).unwrap().tint(0, 0);
    assert_eq!(
        [[3, 0], [3, 1], [4, 0], [4, 1]].map(tint),
        [None, Some(Tint::Left), Some(Tint::Right), None]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_side_that_its_engine_cut_is_not_equal() {
    let world = World::new();
    let page = world.page();
    let left = Grid::open(&page, Dremio, "SELECT -- fake: rows=600 limited");
    let right = Grid::numbers(&page, BigQuery, 600);
    let Compared { report, differences } = page.call(request(&page, &left, &right)).unwrap();
    assert_eq!((report.same, report.verdict()), (600, Verdict::Incomplete));
    let export =
        Export { result: differences, ..left.export(ExportFormat::Parquet, ExportScope::All) };
    assert!(page.call(export).unwrap().notes[0].starts_with("The left side may be incomplete."));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_side_that_does_not_load_to_its_end_is_not_compared() {
    let world = slow_world();
    let page = world.page();
    let (left, right) = (Grid::numbers(&page, BigQuery, 5), Grid::numbers(&page, Dremio, 50_000));
    let call = request(&page, &left, &right);
    let canceled = page.send(call.clone());
    world.advance(10);
    page.call(CancelTask { task: TASK }).unwrap();
    assert_eq!(world.until(|| page.reply::<Compare>(canceled)), Err(Error::Canceled));

    page.bench.set_memory_limit(1 << 18);
    let error = page.call(call).unwrap_err().to_string();
    assert!(error.starts_with("The right side could not be loaded"), "{error}");
}
