//! Sorting, filtering, profiling and summing, by example.

use std::cell::Cell;

use arrow_buffer::i256;
use futures::{FutureExt, executor::block_on};
use jobdeck_core::{Result, result::*};
use wasm_bindgen_test::wasm_bindgen_test;

use super::first;
use crate::support::tables::*;

fn by(column: ColumnPath) -> View {
    View { sort: vec![SortKey { column, descending: false }], ..View::default() }
}

fn passing(data: Data, test: Test, zone: Option<&str>) -> Result<Vec<String>> {
    let filters = vec![Filter { column: first(), test, negated: false }];
    let view = View { filters, zone: zone.map(Into::into), ..View::default() };
    Ok(column_texts(&arranged(&table(&[data]), &view)?, &first()))
}

fn summary(columns: &[Data]) -> [String; 3] {
    let (table, work) = (table(columns), &mut Work::default());
    let summary =
        block_on(summarize(table.columns(), all_rows(&table), None, &Zone::UTC, work)).unwrap();
    [summary.sum, summary.min, summary.max].map(Option::unwrap_or_default)
}

#[wasm_bindgen_test(unsupported = test)]
fn intervals_sort_by_length() {
    let spans = of_kind(Kind::Interval, strings(["1 year", "10 days", "-01:00:00", "2 days"]));
    let sorted = arranged(&table(&[spans]), &by(first())).unwrap();
    assert_eq!(column_texts(&sorted, &first()), ["-01:00:00", "2 days", "10 days", "1 year"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_field_of_a_null_struct_is_null() {
    let field = first().field(0);
    let table = table(&[structs(vec![integers([3, 1, 2])], &[true, false, true])]);
    assert_eq!(
        column_texts(&arranged(&table, &by(field.clone())).unwrap(), &field),
        ["2", "3", "∅"]
    );
    assert!(arranged(&table, &by(field.field(0))).is_err());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_filter_tells_neighbouring_big_integers_apart() {
    let matching =
        |text: &str| passing(integers([9007199254740993]), Test::Equals(text.into()), None);
    assert_eq!(matching("9007199254740992").unwrap(), [""; 0]);
    assert_eq!(matching("9007199254740993.0000001").unwrap(), [""; 0]);
    assert_eq!(matching("1e999999").unwrap(), [""; 0]);
    assert_eq!(matching(" 9007199254740993.0").unwrap(), ["9007199254740993"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bare_date_is_that_whole_day_in_the_chosen_zone() {
    // Los Angeles put its clocks forward on this day, which began at 08:00 UTC and had 23 hours.
    let (start, hour) = (1741507200000000, 3_600_000_000);
    let data = instants([start - 1, start, start + 23 * hour - 1, start + 23 * hour]);
    let day = passing(data, Test::Equals("2025-03-09".into()), Some("America/Los_Angeles"));
    assert_eq!(day.unwrap(), ["2025-03-09 08:00:00+00", "2025-03-10 06:59:59.999999+00"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn instants_show_the_offset_of_the_chosen_zone() {
    for (zone, micros, text) in [
        ("Asia/Tokyo", 1735689600000000, "2025-01-01 09:00:00+09"),
        ("Asia/Kolkata", 1735689600000000, "2025-01-01 05:30:00+05:30"),
        ("America/Los_Angeles", 253402300799000000, "9999-12-31 15:59:59-08"),
        ("America/Los_Angeles", -62135596800000000, "0001-12-31 (BC) 16:07:02-07:52:58"),
    ] {
        let (zone, table) = (Zone::named(Some(zone)).unwrap(), table(&[instants([micros])]));
        let profile = block_on(table.profile(&first(), &zone, &mut Work::default())).unwrap();
        assert_eq!(profile.min.unwrap().text.unwrap(), text);
    }
    assert!(Zone::names().contains(&"Europe/Amsterdam".into()));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_value_that_does_not_fit_is_refused_with_an_example() {
    let error = passing(dates([0]), Test::Equals("2025-02-30".into()), None).unwrap_err();
    let message = "\"2025-02-30\" does not fit the column a. Write a date such as 2025-12-31.";
    assert_eq!(error.to_string(), message);
    let times = ["25", "24:01", "1+é", "10.30", "10:30.5", "1:2:3.1234567890123"];
    let times = times.map(|time| format!("2025-01-01 {time}"));
    for text in
        ["", "-", ".", "1e", "1,5", "é", "31-12-25"].into_iter().chain(times.iter().map(|t| &**t))
    {
        assert!(passing(integers([1]), Test::Equals(text.into()), None).is_err(), "{text}");
        assert!(passing(instants([1]), Test::Equals(text.into()), None).is_err(), "{text}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_open_range_leaves_out_nan_and_null() {
    let data = floats([Some(1.0), Some(f64::NAN), None, Some(f64::INFINITY)]);
    let test = Test::Range { min: Some("0".into()), max: None };
    assert_eq!(passing(data, test, None).unwrap(), ["1.0", "Infinity"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn contains_ignores_case_beyond_ascii() {
    let found = passing(strings(["ΟΔΟΣ", "οδος", "odos"]), Test::Contains("Δοσ".into()), None);
    assert_eq!(found.unwrap(), ["ΟΔΟΣ", "οδος"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn contains_ignores_case_where_that_changes_a_letters_length() {
    let texts =
        ["İstanbul", "ISTANBUL", "Diyarbakır", "STRAẞE", "300 \u{212a}", "İzmir 𐐀", "Ölüdeniz"];
    for (text, expected) in [
        ("istanbul", &texts[..2]),
        ("İSTANBUL", &texts[..2]),
        ("DİYARBAKIR", &texts[2..3]),
        ("straße", &texts[3..4]),
        ("0 k", &texts[4..5]),
        ("𐐨", &texts[5..6]),
        ("öLÜ", &texts[6..]),
        ("bulist", &[]),
    ] {
        assert_eq!(passing(strings(texts), Test::Contains(text.into()), None).unwrap(), expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn few_integers_get_a_bin_each() {
    let table = table(&[integers([1, 1, 2, 4])]);
    let profile = block_on(table.profile(&first(), &Zone::UTC, &mut Work::default())).unwrap();
    assert_eq!(Vec::from_iter(profile.histogram.iter().map(|bin| bin.count)), [2, 1, 0, 1]);
}

#[wasm_bindgen_test(unsupported = test)]
fn sums_are_exact() {
    let [sum, ..] =
        summary(&[wide_integers([i256::MAX, i256::MAX, i256::ONE, -i256::MAX, -i256::MAX])]);
    assert_eq!(sum, "1");
    assert_eq!(summary(&[floats([1e100, 0.1, -1e100])]), ["0.1", "-1e+100", "1e+100"]);
    assert_eq!(summary(&[floats([5e-324, 5e-324])])[0], "1e-323");
    assert_eq!(summary(&[floats([1.0, f64::NEG_INFINITY])]), ["-Infinity", "-Infinity", "1.0"]);
    assert_eq!(
        summary(&[integers([9007199254740993, 2]), decimals(2, [150, 300]), strings(["a", "b"])]),
        ["9007199254740999.50", "1.50", "9007199254740993"]
    );
    let mixed = summary(&[floats([9007199254740992.0]), integers([9007199254740993])]);
    assert_eq!(mixed[1..], ["9007199254740992.0", "9007199254740993"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn other_types_have_a_least_and_a_greatest_if_they_are_alike() {
    assert_eq!(summary(&[dates([1, 0]), dates([3, 2])]), ["", "1970-01-01", "1970-01-04"]);
    assert_eq!(summary(&[strings(["b", "c", "a"])]), ["", "a", "c"]);
    assert_eq!(summary(&[dates([1]), strings(["a"])]), ["", "", ""]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_sort_gives_way_and_is_still_right() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut values: Vec<i64> = (0..200_000).map(|_| random.i64(..) >> random.u32(..64)).collect();
    let (table, pauses) = (table(&[integers(values.clone())]), Cell::new(0));
    let mut work = Work::new(|_, _, _| {
        pauses.update(|count| count + 1);
        async {}.boxed_local()
    });
    let sorted = block_on(table.sorted(&by(first()).sort, &mut work)).unwrap();
    values.sort();
    assert!(pauses.get() > 0);
    assert!(column_texts(&sorted, &first()).into_iter().eq(values.iter().map(i64::to_string)));
}

#[wasm_bindgen_test(unsupported = test)]
fn infinity_lies_beyond_every_timestamp() {
    let picos = of_kind(Kind::DateTime { digits: 12 }, decimals(12, [10_i128.pow(21)]));
    let all = Test::Range { min: Some("-infinity".into()), max: Some("infinity".into()) };
    assert_eq!(passing(picos, all, None).unwrap(), ["2001-09-09 01:46:40"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_reads_the_values_of_a_struct_and_not_its_names() {
    let cities = strings([Some("Kansas City"), Some(r#"a "b" \c"#), None, Some("hidden")]);
    let table = table(&[structs(vec![cities.named("city")], &[true, true, true, false])]);
    let found = |search: &str| {
        arranged(&table, &View { search: search.into(), ..View::default() }).unwrap().row_count()
    };
    assert_eq!(["city", r#""b" \c"#, "null", "hidden"].map(found), [1, 1, 0, 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_reads_the_values_within_lists_and_maps() {
    let found = |data: &Data, search: &str| {
        let view = View { search: search.into(), ..View::default() };
        arranged(&table(std::slice::from_ref(data)), &view).unwrap().row_count()
    };
    let texts = strings([r"C:\temp", r#"say "hi""#]).named("city");
    let records = lists(structs(vec![texts.clone()], &[true; 2]), &[Some(2)]);
    for data in [lists(texts.clone(), &[Some(2)]), map(texts, integers([1, 2])), records.clone()] {
        assert_eq!([r"c:\TEMP", r#"say "hi""#, "city"].map(|it| found(&data, it)), [1, 1, 0]);
    }
    assert_eq!(found(&records, r#""city": "say"#), 1);
    assert_eq!(
        [r#""C:\\temp""#, r#""temp""#, r#""city""#].map(|it| found(&records, it)),
        [1, 0, 0]
    );
    assert_eq!(found(&lists(integers([1, 2]), &[Some(2)]), "[1, 2]"), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn values_that_are_held_as_text_sort_by_what_they_mean() {
    let zoned = [
        "2025-01-01 09:00:00 Asia/Tokyo",
        "2024-12-31 20:00:00 -05:00",
        "+10000-01-01 00:00:00 UTC",
    ];
    for (subtype, texts) in [
        (Subtype::ZonedTimestamp, zoned),
        (
            Subtype::ZonedTime { wraps: true },
            ["23:00:00-02:00", "02:00:00+00:00", "00:30:00+01:00"],
        ),
        (Subtype::IpAddress, ["10.0.0.9", "10.0.0.10", "2001:db8::1"]),
    ] {
        let data = spelled(subtype, texts.into_iter().rev());
        let sorted = arranged(&table(std::slice::from_ref(&data)), &by(first())).unwrap();
        assert_eq!(column_texts(&sorted, &first()), texts);
        let from_second = Test::Range { min: Some(texts[1].into()), max: None };
        assert_eq!(passing(data, from_second, None).unwrap(), [texts[2], texts[1]]);
    }
    let day = Test::Equals("2025-01-01".into());
    let data = spelled(Subtype::ZonedTimestamp, zoned);
    assert_eq!(passing(data, day, None).unwrap(), zoned[..2]);
}

#[wasm_bindgen_test(unsupported = test)]
fn decimals_of_any_size_sort_by_value() {
    let texts = "-Infinity -1E+400 -10 -9.5 -9.05 -9 -1E-7 0 1E-400 0.05 0.5 9 9.000001 10 1.2E+3 1201 Infinity NaN";
    let mut shuffled: Vec<_> = texts.split(' ').collect();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let sorted = arranged(&table(&[spelled(Subtype::BigDecimal, shuffled)]), &by(first())).unwrap();
    assert_eq!(column_texts(&sorted, &first()).join(" "), texts);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_nested_value_equals_those_that_are_spelt_otherwise() {
    let zeros = lists(floats([0.0, -0.0, 1.0]), &[Some(1); 3]);
    assert_eq!(passing(zeros, Test::Equals("[0.0]".into()), None).unwrap(), ["[0.0]", "[-0.0]"]);
}
