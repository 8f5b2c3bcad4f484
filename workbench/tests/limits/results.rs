//! Results, charts and comparisons.

use arrow_array::{BooleanArray, RecordBatch};
use futures::{executor::block_on, stream};
use jobdeck_core::{Error, Result, result::*, sql::Dialect};
use jobdeck_workbench::protocol::*;

use crate::{
    results::{Grid, TASK, descending, first, slow_world},
    support::{Page, Server::Dremio, Site, tables::*},
};

const MIB: usize = 1 << 20;

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let error = outcome.err().expect("it is refused").to_string();
    assert!(error.contains(words), "{error}");
}

/// A table of one batch for each list of columns. Their values can be shared, and so be huge.
fn stacked(batches: impl Iterator<Item = Vec<Data>>) -> Table {
    let batches = Vec::from_iter(batches);
    let batch = |columns: &Vec<Data>| {
        RecordBatch::try_from_iter(columns.iter().map(|data| ("", data.1.clone()))).unwrap()
    };
    let columns = batches[0].iter().map(|data| data.0.clone()).collect();
    Table::new(columns, batches.iter().map(batch).collect()).unwrap()
}

/// At `limit` rows a call sets out to load them, until a small memory stops it. One more is refused.
#[track_caller]
fn try_row_limit(limit: u64, words: &str, call: impl Fn(&Page, &Grid) -> Result<()>) {
    for (rows, words) in [(limit, "rows do not fit"), (limit + 1, words)] {
        let world = slow_world();
        let page = Page::without_result_storage(&world);
        page.bench.set_memory_limit(1 << 16);
        assert_refused(call(&page, &Grid::numbers(&page, Dremio, rows)), words);
    }
}

#[test]
fn rows_to_sort_profile_or_pick_from() {
    let (limit, words) = (25_000_000, "At most 25 million rows");
    try_row_limit(limit, words, |_, grid| grid.set_view(descending()).map(drop));
    try_row_limit(limit, words, |page, grid| {
        page.call(ProfileColumn { result: grid.id(), task: TASK, column: first() }).map(drop)
    });
    try_row_limit(limit, words, |page, grid| {
        let search = String::new();
        page.call(ListValues { result: grid.id(), task: TASK, column: first(), search, limit: 1 })
            .map(drop)
    });
}

#[test]
fn sort_keys() {
    // The key of each row has eight bytes beside the text.
    let text = strings([&*"x".repeat(MIB - 8)]);
    let sorted = |rows| {
        let row = |id: i64| vec![structs(vec![integers([1000 + id]), text.clone()], &[true])];
        arranged(&stacked((0..rows).map(row)), &descending())
    };
    assert_eq!(column_texts(&sorted(512).unwrap(), &first().field(0))[0], "1511");
    assert_refused(sorted(513), "too large to sort");
}

#[test]
#[ignore = "takes over ten seconds in a debug build"]
fn slow_rows_that_match() {
    let flags = |rows| vec![Data::new(Kind::Boolean, BooleanArray::from(vec![true; rows]))];
    let view = View {
        filters: vec![Filter { column: first(), test: Test::IsNull, negated: true }],
        ..View::default()
    };
    let matching = |more| {
        arranged(&stacked(std::iter::repeat_n(flags(1_000_000), 100).chain([flags(more)])), &view)
    };
    assert_eq!(matching(0).unwrap().row_count(), 100_000_000);
    assert_refused(matching(1), "More than 100 million rows match");
}

#[test]
fn values_in_a_profile() {
    let texts = [200, 201].map(|length| "é".repeat(length));
    let profile = |data| {
        block_on(table(&[data]).profile(&first(), &Zone::UTC, &mut Work::default())).unwrap()
    };
    let Profile { min, max, .. } = profile(strings(texts.iter().map(|text| &**text)));
    let shown =
        [min, max].map(Option::unwrap).map(|pick| (pick.text.unwrap(), pick.digest.is_some()));
    assert_eq!(shown, [(texts[0].clone(), false), (texts[0].clone(), true)]);
    assert_eq!([10, 11].map(|count| profile(integers(0..count)).top.len()), [10, 10]);
    assert_eq!([20, 21].map(|count| profile(integers(0..count)).histogram.len()), [20, 11]);
}

#[test]
fn cells_in_a_window() {
    let world = slow_world();
    let page = world.page();
    let grid = Grid::numbers(&page, Dremio, 200_000);
    assert_eq!(grid.window(0..100_000, first()).unwrap().rows, 0..100_000);
    assert_refused(grid.window(0..100_001, first()), "at most 100000 cells");
}

#[test]
fn a_copy() {
    let words = "At most 2,000,000 cells or 64 MiB";
    let claiming = |rows| {
        let (columns, work) = (vec![integers([1]).0; 2], &mut Work::default());
        let format = CopyFormat::Json;
        block_on(copy(
            format,
            &columns,
            stream::empty(),
            Some(rows),
            &Zone::UTC,
            Dialect::Dremio,
            work,
        ))
    };
    assert_eq!(claiming(1_000_000), Err(Error::RowsMissing { at: 0, total: 1_000_000 }));
    assert_refused(claiming(1_000_001), words);

    let cell = |bytes| {
        copied_for(Dialect::Dremio, &table(&[strings([&*"x".repeat(bytes)])]), CopyFormat::Cells)
    };
    assert_eq!(cell(64 * MIB).unwrap().text.len(), 64 * MIB);
    assert_refused(cell(64 * MIB + 1), words);
}

#[test]
fn an_excel_export() {
    let claiming = |rows| {
        let (columns, site, work) = ([integers([1]).0], Site::default(), &mut Work::default());
        block_on(export(ExportFormat::Excel, &columns, stream::empty(), Some(rows), &site, work))
    };
    assert_eq!(claiming(1_048_575), Err(Error::RowsMissing { at: 0, total: 1_048_575 }));
    assert_refused(claiming(1_048_576), "at most 1,048,575 rows");

    let excel = |columns: &[Data]| exported(&table(columns), ExportFormat::Excel);
    assert!(excel(&vec![integers([1]); 16_384]).is_ok());
    assert_refused(excel(&vec![integers([1]); 16_385]), "at most 16,384 columns");
    // Excel counts in UTF-16.
    let cell = |end| excel(&[strings(["x", &("😀".repeat(16_383) + end)])]);
    assert!(cell("x").is_ok());
    assert_refused(cell("xx"), "32,767 characters, and a has more in row 2");
}

#[test]
fn rows_of_a_chart() {
    try_row_limit(20_000_000, "At most 20 million rows", |page, grid| {
        page.call(DrawChart {
            result: grid.id(),
            task: TASK,
            request: ChartRequest::Any,
            zoom: None,
        })
        .map(drop)
    });
}

#[test]
#[ignore = "takes over ten seconds in a debug build"]
fn slow_groups_of_a_chart() {
    let chart = |days| {
        let table = table(&[dates(0..days)]);
        block_on(table.chart(&suggested(&table), &ChartContext::default(), &mut Work::default()))
    };
    assert_eq!(chart(2_000_000).unwrap().rows, 2_000_000);
    assert_refused(chart(2_000_001), "more than 2 million different values");
}

#[test]
fn series() {
    let last = |count: usize| {
        let names = Vec::from_iter((0..count).map(|name| name.to_string()));
        let table = table(&[
            dates(vec![0; count]),
            strings(names.iter().map(|name| &**name)),
            integers(0..count as i64),
        ]);
        let spec = ChartSpec {
            x: 0,
            split: Some(1),
            aggregate: Some(Aggregate::Sum),
            ..suggested(&table)
        };
        let Chart { plot, series_choices, .. } = charted(&table, &spec);
        (points(&plot).remove(7), series_choices.len())
    };
    assert_eq!(last(8), ("7 1970-01-01: 7".into(), 8));
    assert_eq!(last(9), ("2 others 1970-01-01: 1".into(), 9));
    assert_eq!(last(501).1, 500);

    let table = table(&vec![integers([1]); 10]);
    let spec = |count| {
        ChartRequest::Spec(ChartSpec { y: Vec::from_iter(1..=count), ..suggested(&table) })
            .spec(table.columns())
    };
    assert_eq!(charted(&table, &spec(8).unwrap()).plot.series.len(), 8);
    assert_refused(spec(9), "at most 8 series");
}

#[test]
fn bars() {
    for (limit, is_text) in [(50, true), (1500, false)] {
        for count in [limit, limit + 1] {
            let names = Vec::from_iter((0..count).map(|name| name.to_string()));
            let x = if is_text {
                strings(names.iter().map(|name| &**name))
            } else {
                integers(0..count)
            };
            let table = table(&[x, integers(0..count)]);
            let spec = ChartRequest::Kind(ChartKind::Bar).spec(table.columns()).unwrap();
            let Chart { plot, .. } = charted(&table, &spec);
            let note = format!("Only the {limit} tallest of {count} bars are shown.");
            assert_eq!(plot.labels, names[(count - limit) as usize..]);
            assert_eq!(plot.notes, Vec::from_iter((count > limit).then_some(note)));
        }
    }
}

#[test]
fn numbers_dates_and_labels_of_a_chart() {
    let chart = |data| {
        let table = table(&[data]);
        charted(&table, &suggested(&table))
    };
    let far = 1e30_f64.next_up();
    let last = 250_000_000_000_000_000;
    for data in [
        floats([-far, -1e30, 1e30, far]),
        date_times([-last - 1_000_000, -last, last, last + 1_000_000]),
    ] {
        let Chart { rows, plot, .. } = chart(data);
        assert_eq!((rows, plot.notes.len()), (2, 1));
    }
    let [whole, long] = [100, 101].map(|length| "é".repeat(length));
    assert_eq!(chart(strings([&*whole, &*long])).plot.labels, [whole.clone(), whole + "…"]);
}

#[test]
fn rows_of_a_side() {
    try_row_limit(10_000_000, "At most 10 million rows a side", |page, grid| {
        let pairs = vec![Pair { columns: [0, 0], key: false }];
        let pairing = Pairing { pairs, ..Pairing::default() };
        page.call(Compare { results: [grid.id(), grid.id()], task: TASK, pairing }).map(drop)
    });
}

#[test]
fn the_list_of_differences() {
    let row = vec![integers([1]).named("id"), strings([&*"x".repeat(MIB)])];
    let listed = |rows| {
        let none = table(&[integers(0..0).named("id"), strings([""; 0])]);
        let sides = [stacked(std::iter::repeat_n(row.clone(), rows)), none].map(Side::from);
        let pairing = Pairing::by_name(sides[0].table.columns(), sides[1].table.columns(), &["id"]);
        let Comparison { report, differences, truncation: cap, .. } =
            block_on(compare(&sides, &pairing, &mut Work::default())).unwrap();
        assert_eq!(report.duplicate_rows, [rows as u64, 0]);
        (differences.row_count(), cap)
    };
    assert_eq!(listed(512), (512, None));
    // These would not fit one Arrow array.
    let note = "Only the first 512 of 3000 differences fit here. The counts cover all.";
    assert_eq!(listed(3000), (512, Some(note.into())));
}

#[test]
fn nesting_of_json() {
    let verdict = |depth: usize| {
        let side = |number| {
            let json = ["[".repeat(depth), number, "]".repeat(depth)].concat();
            [of_kind(Kind::Json, strings([&*json]))]
        };
        compared(&side("1".into()), &side("1.0".into()), &[], Tolerance::None).report.verdict()
    };
    assert_eq!(
        [64, 65, 10_000].map(verdict),
        [Verdict::Equal, Verdict::Different, Verdict::Different]
    );
}
