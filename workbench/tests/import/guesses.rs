//! No guess changes a value, or makes one of two.

use jobdeck_workbench::import::{ColumnType, FileOptions};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{notes, preview_of, read, table};

fn column(cells: &str) -> String {
    format!("v\n{}", cells.replace(' ', "\n"))
}

#[wasm_bindgen_test(unsupported = test)]
fn what_need_not_be_a_value_stays_text_until_its_type_is_chosen() {
    for (cells, chosen, values) in [
        ("2.3 2.30", ColumnType::Decimal, "DECIMAL(38,2) / 2.30 / 2.30"),
        ("(4) (5)", ColumnType::Integer, "BIGINT / -4 / -5"),
        ("4E2 7E1", ColumnType::Float, "DOUBLE / 400.0 / 70.0"),
        ("12.10.14", ColumnType::Date, "DATE / 2014-10-12"),
        ("3:10 21:19", ColumnType::Time, "TIME / 03:10:00 / 21:19:00"),
    ] {
        assert_eq!(
            read("a.csv", column(cells)),
            format!("v VARCHAR / {}", cells.replace(' ', " / "))
        );
        assert!(notes("a.csv", column(cells))[0].contains(&format!("Choose {}", chosen.label())));
        let options = FileOptions { types: [(0, chosen)].into(), ..FileOptions::default() };
        assert_eq!(table(&preview_of("a.csv", column(cells), &options)), format!("v {values}"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn one_certain_cell_settles_a_column() {
    for (cells, expected) in [
        ("2.3 2.40", "DECIMAL(38,2) / 2.30 / 2.40"),
        ("(4) 5", "BIGINT / -4 / 5"),
        ("12.10.14 03.10.14", "DATE / 2014-10-12 / 2014-10-03"),
        ("21:19 09:30", "TIME / 21:19:00 / 09:30:00"),
        ("2.5% 0 -1%", "DECIMAL(38,1) / 2.5 / 0.0 / -1.0"),
        ("5 5%", "VARCHAR / 5 / 5%"),
    ] {
        assert_eq!(read("a.csv", column(cells)), format!("v {expected}"));
    }
    assert!(notes("a.csv", column("1/13/99 2/14/45"))[0].ends_with("“2/14/45”, which is in 2045."));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_chosen_decimal_mark_holds_wherever_it_matters() {
    let file = "x;people;mixed\n48.1372;12.345;1.5\n9.5;1.200;2.250";
    let questions = preview_of("a.csv", file, &FileOptions::default()).questions;
    assert_eq!(questions[0].column, "people");
    let options = FileOptions { decimal_comma: Some(true), ..FileOptions::default() };
    let preview = preview_of("a.csv", file, &options);
    assert_eq!(
        table(&preview),
        "x DECIMAL(38,4)|people BIGINT|mixed VARCHAR / 48.1372|12345|1.5 / 9.5000|1200|2.250"
    );
    assert!(preview.notes[0].ends_with("line 2 has “1.5”, which does not fit the decimal mark."));
}

#[wasm_bindgen_test(unsupported = test)]
fn null_markers_are_a_setting() {
    let file = "n,land\nNA,NA\n-,US\n-9,FR\n1,DE\n";
    assert_eq!(read("a.csv", file), "n BIGINT|land VARCHAR / ∅|NA / ∅|US / -9|FR / 1|DE");
    assert_eq!(notes("a.csv", file)[0], "“NA” in n is read as NULL, but stays text in land.");
    let read_with = |words: &[&str], null_in_text| {
        let null_markers = Some(words.iter().map(|word| word.to_string()).collect());
        table(&preview_of(
            "a.csv",
            file,
            &FileOptions { null_markers, null_in_text, ..FileOptions::default() },
        ))
    };
    assert_eq!(read_with(&[], false), "n VARCHAR|land VARCHAR / NA|NA / -|US / -9|FR / 1|DE");
    assert_eq!(
        read_with(&["NA", "-", "-9"], true),
        "n BIGINT|land VARCHAR / ∅|∅ / ∅|US / ∅|FR / 1|DE"
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_programs_empty_rows_are_nulls_and_a_spreadsheets_are_gaps() {
    assert_eq!(read("a.csv", "v\n\n1\n\n"), "v BIGINT / ∅ / 1 / ∅");
    assert_eq!(read("a.csv", "a,b\n,\n\n1,2\n"), "a BIGINT|b BIGINT / ∅|∅ / 1|2");
    let saved = "a,b\r\n1,2\r\n,\r\n";
    assert_eq!(read("a.csv", saved), "a BIGINT|b BIGINT / 1|2");
    let options = FileOptions { keep_empty_rows: Some(true), ..FileOptions::default() };
    assert_eq!(table(&preview_of("a.csv", saved, &options)), "a BIGINT|b BIGINT / 1|2 / ∅|∅");
}
