//! A comparison agrees with looking at every row for every row.

use std::collections::HashMap;

use arrow_array::{BooleanArray, Int16Array, Int64Array};
use jobdeck_core::result::*;
use proptest::{collection::vec, option, prelude::*, test_runner::RngSeed};

use crate::support::tables::*;

/// An id, a text, an amount in tenths, and a list. A side holds them in one of two sets of types.
type Row = (Option<i64>, Option<&'static str>, Option<i64>, Option<Vec<i64>>);

const NAMES: [&str; 4] = ["id", "text", "amount", "list"];

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = (
        option::weighted(0.95, prop_oneof![-2..12_i64, any::<i64>()]),
        option::of(prop::sample::select(vec![
            "",
            "a",
            "A",
            "long and alike 1",
            "long and alike 2",
            "longer, and alike 1",
            "longer, and alike 2",
        ])),
        option::of(prop::sample::select(vec![0, 1, 10, 15, -15, 1000])),
        option::of(vec(0..2_i64, 0..3)),
    );
    vec(row, 0..30)
}

/// The right side is the left one shuffled, with some rows left out, changed and added.
fn sides() -> impl Strategy<Value = (Vec<Row>, Vec<Row>)> {
    (rows(), rows(), vec(0..12_u8, 30), 0..4_usize).prop_flat_map(|(left, spare, fates, added)| {
        let fate = |(at, row): (usize, &Row)| {
            let (row, other) = (row.clone(), spare.get(at).unwrap_or(row).clone());
            match fates[at] {
                0 => None,
                1 => Some((row.0, other.1, row.2, row.3)),
                2 => Some((row.0, row.1, other.2, other.3)),
                _ => Some(row),
            }
        };
        let kept = left.iter().enumerate().filter_map(fate);
        let right = Just(Vec::from_iter(kept.chain(spare.iter().take(added).cloned())));
        (Just(left), prop_oneof![right.clone(), right.prop_shuffle()])
    })
}

fn columns(rows: &[Row], is_narrow: bool) -> Vec<Data> {
    let whole = |values: Vec<Option<i64>>| match is_narrow {
        true => integers(values),
        false => decimals(3, values.into_iter().map(|value| Some(i128::from(value?) * 1000))),
    };
    let amounts = match is_narrow {
        true => decimals(2, rows.iter().map(|row| Some(i128::from(row.2?) * 10))),
        false => floats(rows.iter().map(|row| Some(row.2? as f64 / 10.0))),
    };
    let items =
        whole(rows.iter().flat_map(|row| row.3.iter().flatten().copied().map(Some)).collect());
    let lengths: Vec<_> = rows.iter().map(|row| row.3.as_ref().map(Vec::len)).collect();
    let ids = whole(rows.iter().map(|row| row.0).collect());
    let all = [ids, strings(rows.iter().map(|row| row.1)), amounts, lists(items, &lengths)];
    all.into_iter().zip(NAMES).map(|(data, name)| data.named(name)).collect()
}

fn changes(a: &Row, b: &Row) -> [bool; 4] {
    [a.0 != b.0, a.1 != b.1, a.2 != b.2, a.3 != b.3]
}

/// Each difference as its kind and its two row numbers, and the changed cells of each column.
fn naive(sides: [&[Row]; 2], keys: usize) -> (Vec<String>, [u64; 4]) {
    let (mut found, mut cells) = (Vec::new(), [0; 4]);
    for (side, name) in ["left", "right"].into_iter().enumerate() {
        for (at, row) in sides[side].iter().enumerate() {
            let matching = |side: usize| -> Vec<usize> {
                let width = if keys == 0 { 4 } else { keys };
                let matches =
                    |at: &usize| !changes(row, &sides[side][*at])[..width].contains(&true);
                (0..sides[side].len()).filter(matches).collect()
            };
            let (own, other) = (matching(side), matching(1 - side));
            let place = [format!("{} ∅", at + 1), format!("∅ {}", at + 1)];
            let copies_so_far = own.iter().filter(|earlier| **earlier <= at).count();
            if keys > 0 && (own.len() > 1 || other.len() > 1) {
                found.push(format!("duplicate key ({name}) {}", place[side]));
            } else if copies_so_far > other.len() {
                found.push(format!("only {name} {}", place[side]));
            } else if side == 0 && *row != sides[1][other[0]] {
                found.push(format!("changed {} {}", at + 1, other[0] + 1));
                let changes = changes(row, &sides[1][other[0]]);
                cells.iter_mut().zip(changes).for_each(|(sum, change)| *sum += u64::from(change));
            }
        }
    }
    found.sort();
    (found, cells)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn it_finds_what_a_naive_comparison_finds(
        (left, right) in sides(),
        keys in 0..4_usize,
        types in any::<[bool; 2]>(),
    ) {
        let sides = [columns(&left, types[0]), columns(&right, types[1])];
        let Comparison { report, differences, .. } =
            compared(&sides[0], &sides[1], &NAMES[..keys], Tolerance::None);
        let last = differences.columns().len() - 1;
        let [kinds, lefts, rights] =
            [0, last - 1, last].map(|at| column_texts(&differences, &ColumnPath::top(at)));
        let mut found: Vec<_> =
            (0..kinds.len()).map(|at| format!("{} {} {}", kinds[at], lefts[at], rights[at])).collect();
        found.sort();

        let (expected, cells) = naive([&left, &right], keys);
        let count = |kind: &str| expected.iter().filter(|line| line.starts_with(kind)).count() as u64;
        prop_assert_eq!(&found, &expected);
        prop_assert_eq!(Vec::from_iter(report.columns.iter().map(|column| column.changed)), cells);
        prop_assert_eq!(report.only, [count("only left"), count("only right")]);
        let unsame = count("changed") + count("only right") + count("duplicate key (right)");
        prop_assert_eq!(report.same, right.len() as u64 - unsame);
        prop_assert_eq!(report.verdict() == Verdict::Equal, expected.is_empty());
    }
}

/// So many keys that dozens share a hash.
#[test]
fn it_agrees_with_a_hash_map_on_many_rows() {
    const KEYS: i64 = 300_000;
    let rng = &mut fastrand::Rng::with_seed(3);
    for has_text_keys in [false, true] {
        let mut side = || {
            let mut rows = Vec::new();
            for key in 0..KEYS {
                let copies = [0, 1, 1, 1, 1, 1, 2][rng.usize(..7)];
                rows.extend((0..copies).map(|_| (key * 7919, rng.u8(..20) == 0)));
            }
            rng.shuffle(&mut rows[100_000..]);
            rows
        };
        let sides = [side(), side()];
        let [left, right] = sides.each_ref().map(|rows| {
            let keys = rows.iter().map(|row| row.0);
            let key = if has_text_keys {
                let texts: Vec<_> = keys.map(|key| format!("customer-{key}")).collect();
                strings(texts.iter().map(String::as_str))
            } else {
                integers(keys)
            };
            let flags = BooleanArray::from_iter(rows.iter().map(|row| Some(row.1)));
            [key.named("id"), Data::new(Kind::Boolean, flags).named("flag")]
        });
        let report = compared(&left, &right, &["id"], Tolerance::None).report;

        let mut by_key = HashMap::<i64, [Vec<bool>; 2]>::new();
        for (side, rows) in sides.iter().enumerate() {
            for (key, flag) in rows {
                by_key.entry(*key).or_default()[side].push(*flag);
            }
        }
        let (mut changed, mut only, mut duplicate_keys) = (0, [0; 2], 0);
        for [left, right] in by_key.values() {
            match (&left[..], &right[..]) {
                ([a], [b]) => changed += u64::from(a != b),
                ([_], []) => only[0] += 1,
                ([], [_]) => only[1] += 1,
                _ => duplicate_keys += 1,
            }
        }
        assert_eq!((report.changed, report.only), (changed, only));
        assert_eq!(report.duplicate_keys, duplicate_keys);
    }
}

#[test]
fn stored_bytes_do_not_decide_what_is_the_same() {
    let masked = |values: [i64; 2], is_valid: [bool; 2]| {
        Data::new(Kind::Integer, Int64Array::new(values.to_vec().into(), Some(is_valid[..].into())))
    };
    let small = |values: [i16; 2]| Data::new(Kind::Integer, Int16Array::from(values.to_vec()));
    let json = |texts| of_kind(Kind::Json, strings(texts));
    for (left, right, same) in [
        (floats([0.0, f64::NAN]), floats([-0.0, -f64::NAN]), 2),
        (masked([1, 2], [false, true]), masked([7, 2], [false, true]), 2),
        (masked([1, 2], [true, true]), masked([1, 2], [true, false]), 1),
        (json(["[1, 2]", "1"]), json(["[1,2]", "1.0"]), 2),
        (json(["1", "2"]), strings(["1", "3"]), 1),
        (strings(["a", "a\0"]), strings(["a", "a\0\0"]), 1),
        (small([1, 256]), small([1, 512]), 1),
        (dates([1, 2]), dates([1, 3]), 1),
        (big_numerics(["1", "2"]), big_numerics(["1", "3"]), 1),
    ] {
        let sides = [left, right].map(|values| [integers([1, 2]).named("id"), values]);
        for key in ["id", "a"] {
            let report = compared(&sides[0], &sides[1], &[key], Tolerance::None).report;
            assert_eq!(report.same, same, "{key} of {:?}", sides[0][1]);
        }
    }
}
