//! How values are spelled.

use arrow_array::*;
use arrow_buffer::i256;
use jobdeck_core::result::{Column, Kind, cell_text};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::tables::*;

#[track_caller]
fn check(data: Data, expected: &[&str]) {
    assert_eq!(data.texts().into_iter().flatten().collect::<Vec<_>>(), expected);
}

#[wasm_bindgen_test(unsupported = test)]
fn known_faults_have_the_right_text() {
    for case in cases::all() {
        assert_eq!(case.data.texts()[0].as_deref(), case.text, "{}", case.data.0.name);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn numbers_keep_every_digit() {
    check(Data::new(Kind::Integer, UInt64Array::from(vec![u64::MAX])), &["18446744073709551615"]);
    check(Data::new(Kind::Integer, Int8Array::from(vec![-128])), &["-128"]);
    check(
        wide_integers([i256::from_parts(u128::MAX, 0)]),
        &["340282366920938463463374607431768211455"],
    );
    check(decimals(3, [0, 5, -1000]), &["0.000", "0.005", "-1.000"]);
    let unpadded = Kind::Decimal { precision: 38, scale: 3, padded: false };
    check(of_kind(unpadded, decimals(3, [0, 50, -10_000])), &["0", "0.05", "-10"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn floats_are_the_shortest_text_that_reads_back() {
    check(floats([0.1, 1.0, -0.0, 1e300, 5e-324]), &["0.1", "1.0", "-0.0", "1e+300", "5e-324"]);
    check(floats([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]), &["NaN", "Infinity", "-Infinity"]);
    check(Data::new(Kind::Float, Float32Array::from(vec![0.1])), &["0.1"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn dates_reach_as_far_as_any_engine() {
    check(
        dates([-719_162, -719_163, 2_932_896, 2_932_897]),
        &["0001-01-01", "0001-12-31 (BC)", "9999-12-31", "10000-01-01"],
    );
    check(
        dates([-2147483646, 2147483646, -i32::MAX, i32::MAX]),
        &["5877642-06-25 (BC)", "5881580-07-10", "-infinity", "infinity"],
    );
    check(
        date_times([-1, 500_000, i64::MAX - 1, i64::MAX]),
        &[
            "1969-12-31 23:59:59.999999",
            "1970-01-01 00:00:00.5",
            "294247-01-10 04:00:54.775806",
            "infinity",
        ],
    );
    check(instants([253402300799999999]), &["9999-12-31 23:59:59.999999+00"]);
    let picos = of_kind(Kind::Instant { digits: 12 }, decimals(12, [253402300799_000000000001]));
    check(picos, &["9999-12-31 23:59:59.000000000001+00"]);
    let times = Time64MicrosecondArray::from(vec![1_000, 86_400_000_000]);
    check(Data::new(Kind::Time, times), &["00:00:00.001", "24:00:00"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn nested_values_are_json() {
    check(map(integers([1, 2]), floats([Some(f64::NAN), None])), &[r#"{"1": "NaN", "2": null}"#]);
    let json = of_kind(Kind::Json, strings(["{\n\"a\":1}", "{oops"]));
    check(lists(json, &[Some(2)]), &[r#"[{ "a":1}, "{oops"]"#]);
    let bytes = Data::new(Kind::Bytes, BinaryArray::from_vec(vec![b"\xff\xfe"]));
    check(structs(vec![bytes, dates([0])], &[true]), &[r#"{"a": "//4=", "a_2": "1970-01-01"}"#]);
    let open = Data::new(Kind::Date, Date32Array::from(vec![None]));
    let range =
        of_kind(Kind::Range(open.0.clone().into()), structs(vec![dates([0]), open], &[true]));
    check(range, &["[1970-01-01, UNBOUNDED)"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_array_of_the_wrong_type_is_named_as_such() {
    let text = cell_text(&Column::new("a", "DATE", Kind::Date), &Int8Array::from(vec![1]), 0);
    assert_eq!(text.unwrap(), "The DATE column \"a\" cannot be held as Int8.");
}
