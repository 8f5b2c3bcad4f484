//! A tab's view follows columns by name from one result to the next.

use jobdeck_core::result::*;
use jobdeck_workbench::grid::{ColumnId, Layout, Misfit, SavedView};
use wasm_bindgen_test::wasm_bindgen_test;

/// Columns of integers. `name:text` holds text, and `name:x,y` is a STRUCT.
fn columns(names: &str) -> Vec<Column> {
    let column = |word: &str| match word.split_once(':') {
        None => Column::new(word, "BIGINT", Kind::Integer),
        Some((name, "text")) => Column::new(name, "VARCHAR", Kind::Text),
        Some((name, "instant")) => Column::new(name, "TIMESTAMPTZ", Kind::Instant { digits: 6 }),
        Some((name, "float")) => Column::new(name, "DOUBLE", Kind::Float),
        Some((name, fields)) => {
            Column::new(name, "STRUCT", Kind::Struct(columns(&fields.replace(',', " "))))
        }
    };
    names.split(' ').map(column).collect()
}

fn layout(names: &str) -> Layout {
    Layout::new(&columns(names), 7.0)
}

fn id(layout: &Layout, position: usize) -> ColumnId {
    layout.id_of(&ColumnPath::top(position)).unwrap()
}

fn shown(layout: &Layout) -> String {
    layout.shown().iter().map(|&id| layout.column(id).name()).collect::<Vec<_>>().join(" ")
}

fn capture(layout: &Layout, view: &View) -> SavedView {
    SavedView::capture(layout, view, &ChartRequest::Any, false)
}

fn arranged(saved: &SavedView, names: &str) -> Layout {
    let mut layout = layout(names);
    saved.arrange(&mut layout);
    layout
}

fn at_least_nine(path: &[u32]) -> Filter {
    let test = Test::Range { min: Some("9".into()), max: None };
    Filter { column: ColumnPath(path.into()), test, negated: false }
}

fn view(filters: &[Filter], sort: &[usize]) -> View {
    let key = |&position| SortKey { column: ColumnPath::top(position), descending: true };
    View { filters: filters.into(), sort: sort.iter().map(key).collect(), ..View::default() }
}

fn misfits(saved: &SavedView, names: &str) -> Vec<(String, Misfit)> {
    let misfits = saved.misfits(&layout(names)).into_iter();
    misfits.map(|(filter, misfit)| (filter.column.to_string(), misfit)).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn filters_and_sorts_find_their_columns_wherever_they_are() {
    let saved = capture(&layout("a b s:x,y b"), &view(&[at_least_nine(&[2, 1])], &[3, 0]));
    let moved = layout("s:y,z b new b a");
    assert_eq!(saved.view_for(&moved), view(&[at_least_nine(&[0, 0])], &[3, 4]));
    assert_eq!(saved.misfits(&moved), []);
    // Neither the other `b` nor a column that is merely called `s.y` takes their place.
    assert_eq!(saved.view_for(&layout("b s.y a")), view(&[], &[2]));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_filter_is_either_applied_or_reported() {
    let contains = Filter { test: Test::Contains("1".into()), ..at_least_nine(&[1]) };
    let saved = capture(&layout("a b"), &view(&[at_least_nine(&[0]), contains], &[]));
    for (names, expected) in [
        ("b a:float", vec![]),
        ("a:text b:text", vec![("a".into(), Misfit::OtherType)]),
        ("a", vec![("b".into(), Misfit::NoColumn)]),
    ] {
        assert_eq!(misfits(&saved, names), expected, "{names}");
        assert_eq!(saved.view_for(&layout(names)).filters.len(), 2 - expected.len(), "{names}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn what_does_not_fit_outlasts_changes_to_the_rest() {
    let mut first = layout("a b c");
    first.set_hidden(id(&first, 2), true);
    let mut saved = capture(&first, &view(&[at_least_nine(&[0]), at_least_nine(&[1])], &[0]));

    let mut second = arranged(&saved, "b d e");
    let before = capture(&second, &saved.view_for(&second));
    second.set_hidden(id(&second, 2), true);
    saved.update(&before, &capture(&second, &view(&[at_least_nine(&[1])], &[])));

    let third = arranged(&saved, "a b c d e");
    assert_eq!(shown(&third), "a b d");
    assert_eq!(saved.view_for(&third), view(&[at_least_nine(&[3]), at_least_nine(&[0])], &[0]));
}

#[wasm_bindgen_test(unsupported = test)]
fn columns_keep_their_order_and_new_ones_their_place() {
    let mut first = layout("a b c d");
    first.move_to(id(&first, 2), 0);
    first.set_hidden(id(&first, 3), true);
    first.resize(id(&first, 0), Some(300.0));
    let saved = capture(&first, &View::default());
    assert_eq!(shown(&arranged(&saved, "a new b c d last")), "c new a b last");
    assert_eq!(arranged(&saved, "z a").width(1), 300.0);
    assert_eq!(shown(&arranged(&saved, "d")), "d", "some column is always shown");
}

#[wasm_bindgen_test(unsupported = test)]
fn any_arrangement_comes_back_as_it_was_and_resets() {
    const NAMES: &str = "a s:x,y,x b a t:u,v c";
    let looks = |layout: &Layout| {
        let column =
            |(place, &id): (usize, &ColumnId)| (id, layout.column(id).pinned, layout.width(place));
        let shown: Vec<_> = layout.shown().iter().enumerate().map(column).collect();
        (shown, layout.hidden(), layout.hidden_fields(), layout.collapsed())
    };
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut edited = layout(NAMES);
        for _ in 0..random.usize(..15) {
            let count = edited.shown().len();
            let id = edited.shown()[random.usize(..count)];
            match random.u8(..6) {
                0 => edited.move_to(id, random.usize(..count)),
                1 => edited.set_pinned(id, random.bool()),
                2 => edited.set_hidden(id, true),
                3 => edited.resize(id, Some(random.f64() * 2000.0 - 100.0)),
                4 => edited.expand(id),
                _ => edited.collapse(edited.column(id).parent.unwrap_or(id)),
            }
        }
        let stored = serde_json::to_string(&capture(&edited, &View::default())).unwrap();
        let restored = arranged(&serde_json::from_str(&stored).unwrap(), NAMES);
        assert_eq!(looks(&restored), looks(&edited), "seed {seed}");

        SavedView::default().arrange(&mut edited);
        assert_eq!(looks(&edited), looks(&layout(NAMES)), "seed {seed}");
        assert!(capture(&edited, &View::default()).is_empty(), "seed {seed}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_chart_follows_its_columns_or_gives_way_to_the_grid() {
    let bars = ChartRequest::Kind(ChartKind::Bar);
    let saved = SavedView::capture(&layout("city:text total"), &View::default(), &bars, true);
    let (ChartRequest::Spec(spec), true) =
        saved.chart_for(&layout("s:x,y total other:text city:text"))
    else {
        panic!("the chart is gone")
    };
    assert_eq!((spec.kind, spec.x, spec.y), (ChartKind::Bar, 4, vec![2]));
    for names in ["city:text amount", "city:text total:text"] {
        assert_eq!(saved.chart_for(&layout(names)), (ChartRequest::Any, false), "{names}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_chart_is_stored_with_its_options_and_style() {
    let layout = layout("city:text kind:text total");
    let spec: jobdeck_core::result::ChartSpec = serde_json::from_str(
        r#"{"kind": "Bar", "x": 0, "period": null, "y": [2], "aggregate": null, "split": 1,
            "options": {"series": ["a"], "order": "Height", "stacking": "Percent"},
            "style": {"title": "Sales", "axis_titles": ["", "EUR"], "horizontal": true}}"#,
    )
    .unwrap();
    let request = ChartRequest::Spec(spec);
    let stored =
        serde_json::to_string(&SavedView::capture(&layout, &View::default(), &request, true));
    let saved: SavedView = serde_json::from_str(&stored.unwrap()).unwrap();
    assert_eq!(saved.chart_for(&layout), (request, true));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_stored_form_stays_readable() {
    let stored = r#"{
        "sort": [{"column": {"name": ["b"], "occurrence": 1}, "descending": true}],
        "filters": [{"column": {"name": ["s", "x"]}, "test": {"Range": {"min": "9", "max": null}},
                     "negated": false, "compared_as": "number"}],
        "search": "7",
        "columns": [{"column": {"name": ["s"]}, "width": 200, "pinned": true, "collapsed": true},
                    {"column": {"name": ["b"]}, "hidden": true}],
        "order": [{"name": ["a"]}, {"name": ["b"], "occurrence": 1}],
        "chart": {"shown": true, "kind": "Bar", "x": {"name": ["a"]}, "period": null,
                  "y": [{"name": ["b"]}], "aggregate": "Sum", "split": null}
    }"#;
    let saved: SavedView = serde_json::from_str(stored).unwrap();
    let layout = arranged(&saved, "b b a s:x,y");
    assert_eq!((&*shown(&layout), layout.width(0)), ("s a b", 200.0));
    let expected = View { search: "7".into(), ..view(&[at_least_nine(&[3, 0])], &[1]) };
    assert_eq!(saved.view_for(&layout), expected);
    assert!(saved.chart_for(&layout).1);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_filter_on_an_instant_keeps_the_zone_that_it_was_written_in() {
    let layout = layout("n at:instant");
    let in_tokyo =
        |column| View { zone: Some("Asia/Tokyo".into()), ..view(&[at_least_nine(&[column])], &[]) };
    assert_eq!(capture(&layout, &in_tokyo(0)).filter_zone(), None);
    assert_eq!(capture(&layout, &in_tokyo(1)).filter_zone().as_deref(), Some("Asia/Tokyo"));

    let mut source = SavedView::default();
    source.set_view_of_pivot(&capture(&layout, &in_tokyo(1)));
    assert_eq!(source.filter_zone().as_deref(), Some("Asia/Tokyo"));
    source.move_pivot_to("UTC");
    assert_eq!(source.view_of_pivot().zone_for(&layout).as_deref(), Some("UTC"));

    let mut saved = capture(&layout, &in_tokyo(1));
    let renamed = self::layout("n created:instant");
    let (plain, in_utc) =
        (SavedView::default(), capture(&renamed, &View { zone: None, ..in_tokyo(1) }));
    saved.update(&plain, &in_utc);
    assert_eq!(saved.misfits(&layout)[1].1, Misfit::OtherZone);
    assert_eq!(saved.zone_for(&layout), None);
    saved.update(&in_utc, &plain);
    assert_eq!(saved.zone_for(&layout).as_deref(), Some("Asia/Tokyo"));
    assert_eq!(
        (saved.filter_zone().as_deref(), saved.misfits(&layout)),
        (Some("Asia/Tokyo"), vec![])
    );
}
