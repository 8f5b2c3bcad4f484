//! Sort, filter and profile agree with the plainest way to do each.

use std::{cmp::Ordering, collections::BTreeMap};

use arrow_array::RecordBatch;
use futures::{TryStreamExt, executor::block_on};
use jobdeck_core::result::{Filter, Test, *};
use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

use crate::support::tables::*;

#[derive(Clone, Debug)]
struct Row {
    integer: Option<i64>,
    float: Option<f64>,
    text: Option<String>,
    decimal: Option<i128>,
    list: Option<Vec<Option<String>>>,
}

const COLUMNS: usize = 5;

fn text() -> impl Strategy<Value = String> {
    let prefix = prop_oneof![Just(0), Just(6), Just(7), Just(14), Just(600)];
    let tail = vec(prop::sample::select(vec!['a', 'A', 'b', '\0', 'é', 'É', '語', '😀']), 0..5);
    (prefix, tail).prop_map(|(prefix, tail)| "p".repeat(prefix) + &String::from_iter(tail))
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = (
        option::of(prop_oneof![-3..3_i64, any::<i64>()]),
        option::of(prop_oneof![Just(f64::NAN), Just(-0.0), -1.0..1.0, prop::num::f64::ANY]),
        option::of(text()),
        option::of(prop_oneof![-300..300_i128, any::<i128>().prop_map(|units| units / 2)]),
        option::of(vec(option::of(text()), 0..3)),
    );
    let row = row.prop_map(|(integer, float, text, decimal, list)| Row {
        integer,
        float,
        text,
        decimal,
        list,
    });
    let row = row.boxed();
    prop_oneof![vec(row.clone(), 1..8), vec(row, 150..300)]
}

/// The columns of `Row`, then each row's position.
fn table_of(rows: &[Row]) -> Table {
    let items =
        strings(rows.iter().flat_map(|row| row.list.iter().flatten().map(Option::as_deref)));
    let lengths: Vec<_> = rows.iter().map(|row| row.list.as_ref().map(Vec::len)).collect();
    table(&[
        integers(rows.iter().map(|row| row.integer)),
        floats(rows.iter().map(|row| row.float)),
        strings(rows.iter().map(|row| row.text.as_deref())),
        decimals(2, rows.iter().map(|row| row.decimal)),
        lists(items, &lengths),
        integers(0..rows.len() as i64),
    ])
}

fn positions(table: &Table, view: &View) -> Vec<usize> {
    let texts = column_texts(&arranged(table, view).unwrap(), &ColumnPath::top(COLUMNS));
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn compare(a: &Row, b: &Row, column: usize, descending: bool) -> Ordering {
    fn by<T>(a: &Option<T>, b: &Option<T>, flip: bool, cmp: fn(&T, &T) -> Ordering) -> Ordering {
        match (a, b) {
            (Some(a), Some(b)) if flip => cmp(b, a),
            (Some(a), Some(b)) => cmp(a, b),
            _ => a.is_none().cmp(&b.is_none()),
        }
    }
    match column {
        0 => by(&a.integer, &b.integer, descending, Ord::cmp),
        1 => by(&a.float, &b.float, descending, |a, b| {
            a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()))
        }),
        2 => by(&a.text, &b.text, descending, Ord::cmp),
        3 => by(&a.decimal, &b.decimal, descending, Ord::cmp),
        _ => by(&a.list, &b.list, descending, |a, b| {
            a.iter()
                .map(|item| (item.is_none(), item))
                .cmp(b.iter().map(|item| (item.is_none(), item)))
        }),
    }
}

fn filter(column: usize, test: Test, negated: bool) -> View {
    View {
        filters: vec![Filter { column: ColumnPath::top(column), test, negated }],
        ..View::default()
    }
}

/// Rows that are put aside in memory.
struct Aside(Vec<RecordBatch>);

impl Spill for Aside {
    fn create(&self) -> Box<dyn SpillFile> {
        Box::new(Self(Vec::new()))
    }
}

#[async_trait::async_trait(?Send)]
impl SpillFile for Aside {
    async fn push(&mut self, rows: &RecordBatch) -> jobdeck_core::Result<()> {
        self.0.push(rows.clone());
        Ok(())
    }

    async fn read(&self, number: usize) -> jobdeck_core::Result<RecordBatch> {
        Ok(self.0[number].clone())
    }
}

/// Asserts that a scan of `table`, a few rows at a time, gives what the table itself does.
fn check_scan(table: &Table, view: &View, column: &ColumnPath, part_bytes: usize) {
    let all = paths(table);
    let few = |start| table.batches(start..start + 3, &all).map(Result::unwrap);
    let batches = (0..table.row_count() as u64).step_by(3).flat_map(few);
    let rows = &Results::in_memory(table.columns().into(), batches, None);
    let scan =
        Scan { rows, hidden: HiddenFields::default(), spill: &Aside(Vec::new()), part_bytes };
    let work = &mut Work::default();
    let scanned = match block_on(scan.view(view, work)).unwrap() {
        ViewRows::Table(table) => table,
        ViewRows::Spilled(rows) => {
            let batches = block_on(rows.stream(0).try_collect()).unwrap();
            Table::new(rows.columns().clone(), batches).unwrap()
        }
    };
    let expected = arranged(table, view).unwrap();
    let last = all.last().unwrap();
    assert_eq!(column_texts(&scanned, last), column_texts(&expected, last), "{view:?}");
    let profile = block_on(expected.profile(column, &Zone::UTC, work));
    assert_eq!(block_on(scan.profile(column, view, work)), profile);
    let values = block_on(table.values(column, "", 7, None, work));
    assert_eq!(block_on(scan.values(column, "", 7, None, work)), values);
}

#[test]
fn a_scan_orders_values_that_are_held_as_text_by_their_type() {
    let labels = [("z".into(), 0), ("a".into(), 1), ("m".into(), 2)];
    let cycled = |texts: [&'static str; 3]| texts.into_iter().cycle().take(10);
    for data in [
        spelled(Subtype::Enum(BTreeMap::from(labels).into()), cycled(["a", "m", "z"])),
        spelled(Subtype::BigInteger, cycled(["9", "-10", "100000000000000000000000"])),
        spelled(Subtype::IpAddress, cycled(["10.0.0.1", "9.0.0.1", "::1"])),
        spelled(
            Subtype::ZonedTime { wraps: true },
            cycled(["12:00:00+02", "11:00:00+00", "10:00:00+00"]),
        ),
        of_kind(Kind::Interval, strings(cycled(["1 day", "24:00:00", "-1 month"]))),
    ] {
        let (table, column) = (table(&[data, integers(0..10)]), ColumnPath::top(0));
        for descending in [false, true] {
            let sort = vec![SortKey { column: column.clone(), descending }];
            check_scan(&table, &View { sort, ..View::default() }, &column, 1);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn sort_is_a_stable_sort(rows in rows(), keys in vec((0..COLUMNS, any::<bool>()), 1..4), narrow: bool) {
        let mut expected: Vec<usize> = (0..rows.len()).collect();
        expected.retain(|row| !narrow || rows[*row].integer.is_some());
        expected.sort_by(|a, b| {
            let orders = keys.iter().map(|key| compare(&rows[*a], &rows[*b], key.0, key.1));
            orders.fold(Ordering::Equal, Ordering::then)
        });
        let key = |&(column, descending)| SortKey { column: ColumnPath::top(column), descending };
        let view = if narrow { filter(0, Test::IsNull, true) } else { View::default() };
        let view = View { sort: keys.iter().map(key).collect(), ..view };
        prop_assert_eq!(positions(&table_of(&rows), &view), expected);
    }

    #[test]
    fn a_scan_agrees_with_a_table(
        rows in rows(),
        keys in vec((0..COLUMNS, any::<bool>()), 0..4),
        narrowing in 0..4,
        column in 0..COLUMNS,
        part_bytes in prop_oneof![Just(1), 1..200_000_usize],
    ) {
        let zero = Pick { text: Some("-0.0".into()), digest: None };
        let view = match narrowing {
            0 => View::default(),
            1 => filter(0, Test::IsNull, true),
            2 => filter(1, Test::OneOf(vec![zero]), keys.len() % 2 == 0),
            _ => View { search: "é".into(), ..View::default() },
        };
        let key = |&(column, descending)| SortKey { column: ColumnPath::top(column), descending };
        let view = View { sort: keys.iter().map(key).collect(), ..view };
        check_scan(&table_of(&rows), &view, &ColumnPath::top(column), part_bytes);
    }

    #[test]
    fn contains_and_search_look_at_the_text(
        rows in rows(),
        needle in prop::sample::select(vec!["a", "Ab", "É", "pé", "ap", "語", "1", "-", ".5", "e+", "nan", "null"]),
        column in 0..COLUMNS,
        negated: bool,
    ) {
        let table = table_of(&rows);
        let texts: Vec<_> = paths(&table).iter().map(|path| column_texts(&table, path)).collect();
        let has = |texts: &[String], row: usize| texts[row].to_lowercase().contains(&needle.to_lowercase());
        let expected = (0..rows.len()).filter(|row| has(&texts[column], *row) != negated);
        let view = filter(column, Test::Contains(needle.into()), negated);
        prop_assert_eq!(positions(&table, &view), Vec::from_iter(expected));

        let expected = (0..rows.len()).filter(|row| texts.iter().any(|texts| has(texts, *row)));
        let view = View { search: needle.into(), ..View::default() };
        prop_assert_eq!(positions(&table, &view), Vec::from_iter(expected));
    }

    #[test]
    fn a_range_reads_its_ends_exactly(rows in rows(), min in -3000..3000_i128, max in -3000..3000_i128) {
        let within = |row: &usize| rows[*row].decimal.is_some_and(|units| (min..=max).contains(&units.saturating_mul(10)));
        let test = Test::Range { min: Some(format!("{min}e-3")), max: Some((max as f64 / 1e3).to_string()) };
        let expected = Vec::from_iter((0..rows.len()).filter(within));
        prop_assert_eq!(positions(&table_of(&rows), &filter(3, test, false)), expected);
    }

    #[test]
    fn a_profile_counts_what_its_filters_select(rows in rows(), column in 0..COLUMNS) {
        let (table, path) = (table_of(&rows), ColumnPath::top(column));
        let mut counts = BTreeMap::<String, u64>::new();
        for text in column_texts(&table, &path) {
            *counts.entry(if text == "-0.0" { "0.0".into() } else { text }).or_default() += 1;
        }
        let profile = block_on(table.profile(&path, &Zone::UTC, &mut Work::default())).unwrap();
        prop_assert_eq!(profile.nulls, counts.remove("∅").unwrap_or(0));
        prop_assert_eq!(profile.distinct, counts.len() as u64);
        prop_assert_eq!(profile.top.first().map(|top| top.count), counts.values().max().copied());

        let selected = |test| positions(&table, &filter(column, test, false)).len() as u64;
        for top in profile.top {
            prop_assert_eq!(selected(Test::OneOf(vec![top.value])), top.count);
        }
        let binned: u64 = profile.histogram.iter().map(|bin| bin.count).sum();
        let finite = counts.iter().filter(|(text, _)| text.ends_with(|c: char| c.is_ascii_digit()));
        prop_assert_eq!(binned, finite.map(|(_, count)| count).sum::<u64>());
        for Bin { min, max, count } in profile.histogram.into_iter().filter(|bin| bin.count > 0) {
            prop_assert_eq!(selected(Test::Range { min: Some(min), max: Some(max) }), count);
        }
    }

    #[test]
    fn the_text_of_a_moment_selects_it(
        micros in prop_oneof![any::<i64>(), -4_000_000_000_000_000..4_000_000_000_000_000_i64],
        zone in prop::sample::select(vec!["UTC", "America/Los_Angeles", "Asia/Kolkata"]),
    ) {
        let table = table(&[instants([micros, micros ^ 1]), dates([micros as i32, micros as i32 ^ 1])]);
        for path in paths(&table) {
            let list = block_on(table.values(&path, "", 1, Some(zone), &mut Work::default())).unwrap();
            let test = Test::Equals(list.values[0].value.text.clone().unwrap());
            let view = filter(path.0[0] as usize, test, false);
            prop_assert_eq!(arranged(&table, &view).unwrap().row_count(), 1);
        }
    }
}
