//! A column's overview is its profile in short, and a profile has a mean and quartiles.

use fastrand::Rng;
use futures::executor::block_on;
use jobdeck_core::result::*;
use wasm_bindgen_test::wasm_bindgen_test;

use super::first;
use crate::support::tables::*;

fn random_column(rng: &mut Rng) -> Data {
    let rows = 0..rng.choice([0, 1, 30, 30, 30, 3000, 20_000]).unwrap();
    let spread = rng.choice([1, 7, 5000, i64::MAX]).unwrap();
    let kind = rng.u8(..6);
    let mut numbers = rows.map(|_| (rng.u8(..8) > 0).then(|| rng.i64(-spread..=spread)));
    match kind {
        0 => integers(numbers),
        1 => floats(numbers.map(|n| {
            Some(
                [f64::NAN, f64::NEG_INFINITY, -0.0]
                    .get(n? as usize)
                    .copied()
                    .unwrap_or(n? as f64 / 7.0),
            )
        })),
        2 => decimals(2, numbers.map(|n| n.map(i128::from))),
        3 => dates(numbers.flatten().map(|n| if n == 1 { i32::MAX } else { (n % 100_000) as i32 })),
        4 => instants(numbers.flatten()),
        _ => {
            let texts: Vec<_> = numbers
                .by_ref()
                .map(|n| Some("é\0".repeat(n? as usize % 5) + &n?.to_string()))
                .collect();
            strings(texts.iter().map(Option::as_deref))
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_overview_agrees_with_the_profile() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..150 {
        let filter =
            Filter { column: first(), test: Test::Contains("1".into()), negated: rng.bool() };
        let view =
            View { filters: Vec::from_iter(rng.bool().then_some(filter)), ..super::descending() };
        let rows = arranged(&table(&[random_column(rng)]), &view).unwrap();
        let work = &mut Work::default();
        let profile = block_on(rows.profile(&first(), &Zone::UTC, work)).unwrap();
        assert_eq!(block_on(rows.overview(&first(), &Zone::UTC, work)).unwrap(), profile.into());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_mean_and_the_quartiles_are_exact() {
    let figures = |data| {
        let profile =
            block_on(table(&[data]).profile(&first(), &Zone::UTC, &mut Work::default())).unwrap();
        profile
            .mean
            .into_iter()
            .chain(profile.quartiles.into_iter().flatten())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(figures(integers([Some(4), None, Some(1), Some(2), Some(10)])), "4.25 1.75 3 5.5");
    assert_eq!(
        figures(integers([i64::MAX, i64::MAX - 1])),
        [".5", ".25", ".5", ".75"].map(|it| format!("{}{it}", i64::MAX - 1)).join(" ")
    );
    assert_eq!(figures(decimals(2, [-100, -100, 0])), "-0.666666667 -1.00 -1.00 -0.5");
    assert_eq!(figures(floats([0.1, 0.1, 0.1])), "0.1 0.1 0.1 0.1");
    assert_eq!(figures(dates([0, 1, 2, 3])), "1970-01-01 1970-01-02 1970-01-03");
    assert_eq!(figures(strings(["a"])) + &figures(integers([None])), "");
}
