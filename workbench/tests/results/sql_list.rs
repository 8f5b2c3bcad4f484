//! A copied `IN` list in each dialect. Local's and Trino's are also run on the engines themselves.

use jobdeck_core::{
    result::*,
    sql::Dialect::{self, *},
};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::tables::*;

fn list(dialect: Dialect, columns: &[Data]) -> String {
    copied_for(dialect, &table(columns), CopyFormat::SqlList).unwrap().text
}

#[wasm_bindgen_test(unsupported = test)]
fn text_is_quoted_for_the_engine() {
    let texts = [strings(["o'\\", "o'\\", "a\r\n"])];
    assert_eq!(list(DuckDb, &texts), r"('o''\', 'a' || chr(13) || '' || chr(10))");
    assert_eq!(list(GoogleSql, &texts), r"('o\'\\', 'a\u000d\n')");
}

#[wasm_bindgen_test(unsupported = test)]
fn null_is_left_out_unless_it_matches() {
    let pairs = [integers([1, 2]), integers([Some(3), None])];
    assert_eq!(list(DuckDb, &pairs[1..]), "(3)");
    assert_eq!(list(Trino, &pairs), "((1, 3))");
    assert_eq!(list(DuckDb, &pairs), "((1, 3), (2, NULL))");
    let error = copied_for(DuckDb, &table(&[integers([None])]), CopyFormat::SqlList).unwrap_err();
    assert!(error.to_string().contains("IS NULL"));
}

#[wasm_bindgen_test(unsupported = test)]
fn each_value_has_its_own_type() {
    let interval = |type_name, text| of_kind(Kind::Interval, strings([text])).typed(type_name);
    let bytes = Data::new(Kind::Bytes, arrow_array::BinaryArray::from_vec(vec![b"\x00\xff"]));
    let range = structs(vec![dates([0]), dates([1])], &[true]).typed("RANGE<DATE>");
    for (dialect, data, expected) in [
        (GoogleSql, floats([0.1, f64::NAN]).typed("FLOAT64"), "(0.1, CAST('NaN' AS FLOAT64))"),
        (GoogleSql, decimals(1, [15]), "(NUMERIC '1.5')"),
        (GoogleSql, big_numerics(["5"]), "(BIGNUMERIC '0.00000000000000000000000000000000000005')"),
        (GoogleSql, date_times([1]), "(DATETIME '1970-01-01 00:00:00.000001')"),
        (GoogleSql, instants([0]), "(TIMESTAMP '1970-01-01 00:00:00+00')"),
        (
            GoogleSql,
            interval("INTERVAL", "1-2 -3 4:5:6"),
            "(INTERVAL '1-2 -3 4:5:6' YEAR TO SECOND)",
        ),
        (
            GoogleSql,
            structs(vec![integers([1]), dates([0])], &[true]),
            "(STRUCT(1, DATE '1970-01-01'))",
        ),
        (
            GoogleSql,
            of_kind(Kind::Range(dates([]).0.into()), range),
            "(RANGE<DATE> '[1970-01-01, 1970-01-02)')",
        ),
        (Dremio, floats([0.1, 1e-7]).typed("DOUBLE"), "(0.1e0, 1e-7)"),
        (Dremio, floats([0.1]).typed("FLOAT"), "(CAST('0.1' AS FLOAT))"),
        (Dremio, bytes, "(X'00ff')"),
        (
            Dremio,
            interval("INTERVAL YEAR TO MONTH", "+101-02"),
            "(INTERVAL '101-2' YEAR(9) TO MONTH)",
        ),
        (
            Dremio,
            interval("INTERVAL DAY TO SECOND", "-003 04:05:06.789"),
            "(INTERVAL -'3 04:05:06.789' DAY(9) TO SECOND)",
        ),
        (Trino, dates([-719529]), "(DATE '-0001-12-31')"),
    ] {
        assert_eq!(list(dialect, &[data]), expected);
    }
}
