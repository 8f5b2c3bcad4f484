//! What shows only past the rows of the preview.

use jobdeck_workbench::import::FileOptions;
use wasm_bindgen_test::wasm_bindgen_test;

use super::{load, preview_of, table};
use crate::support::{Loaded, World};

/// More rows with `early` than a preview reads, and then one with `late`.
fn load_late(early: &str, late: &str) -> Loaded {
    let row = format!("{};{early}\n", "x".repeat(50_000));
    let loaded = load("a.csv", format!("text;v\n{}x;{late}", row.repeat(45))).unwrap();
    assert_eq!(loaded.row_count(), 46);
    loaded
}

#[wasm_bindgen_test(unsupported = test)]
fn a_late_value_with_two_readings_is_not_guessed() {
    for (early, late) in [("1", "1,234"), ("01/01/2024", "01/02/2024")] {
        let loaded = load_late(early, late);
        assert_eq!(
            (&*loaded.columns, loaded.last_row()),
            ("text VARCHAR, v VARCHAR", format!("x|{late}"))
        );
        assert!(loaded.notes[1].starts_with(&format!("“{late}” in v (line 47) may have")));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_late_value_settles_what_the_first_rows_left_open() {
    for (early, late, sql_type, value) in [
        ("1", "1,5", "DECIMAL(38,1)", "1.5"),
        ("01/01/2024", "13/02/2024", "DATE", "2024-02-13"),
        ("", "7", "BIGINT", "7"),
    ] {
        let loaded = load_late(early, late);
        assert_eq!(loaded.columns, format!("text VARCHAR, v {sql_type}"));
        assert_eq!((loaded.last_row(), loaded.notes), (format!("x|{value}"), vec![]));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_row_may_be_cut_by_the_end_of_a_piece() {
    let last = "\r\n\"é\"\"\r\n\",\"\"\r\nshort";
    // Inside a line's end, and between two quotes that stand for one.
    for cut in [1, 6] {
        let filler = "x".repeat((1 << 20) - "a,b\r\n\"\",y".len() - cut);
        let loaded = load("a.csv", format!("a,b\r\n\"{filler}\",y{last}")).unwrap();
        let rows = loaded.batches[0].slice(1, 1);
        assert_eq!(Loaded { batches: vec![rows], ..Loaded::default() }.last_row(), "é\"\r\n|");
        assert_eq!(loaded.notes, ["1 row ended early and got NULL for the rest: line 5."]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn short_rows_under_a_wide_header_come_in_small_batches() {
    let names: Vec<_> = (0..2000).map(|n| format!("c{n}")).collect();
    let options = FileOptions { skip_lines: Some(0), ..FileOptions::default() };
    let file = format!("{}\n{}", names.join("\t"), "x\n".repeat(100_000));
    let notes = preview_of("a.csv", file, &options).notes;
    assert!(notes[0].starts_with("260 rows ended early"), "{notes:?}");
}

#[wasm_bindgen_test(unsupported = test)]
fn the_table_may_start_below_the_first_rows() {
    let options = FileOptions { skip_lines: Some(45), ..FileOptions::default() };
    let file = format!("{}a\n1", ("x".repeat(50_000) + "\n").repeat(45));
    assert_eq!(table(&preview_of("a.csv", file, &options)), "a BIGINT / 1");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_late_value_changes_no_earlier_one() {
    assert_eq!(load_late("1.1", "1.10").columns, "text VARCHAR, v VARCHAR");
    assert_eq!(load_late("1", "-").notes, ["“-” in v is read as NULL."]);

    let filler = "x".repeat(50_000);
    let world = World::new();
    // The first mark is chosen, and the second is the one that the preview has shown.
    for (separator, decimal_comma) in [(';', Some(false)), (',', None)] {
        let rows = format!("{filler}{separator}1.234\n").repeat(45);
        let file = world.files.add("a.csv", format!("t{separator}v\n{rows}x{separator}\"12,50\""));
        let options = FileOptions { decimal_comma, ..FileOptions::default() };
        let loaded = world.import(&file, &options).unwrap();
        assert_eq!(loaded.columns, "t VARCHAR, v VARCHAR");
        assert!(loaded.notes[0].ends_with("line 47 has “12,50”."), "{:?}", loaded.notes);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_encoding_is_told_by_the_first_text_that_is_not_ascii() {
    let start = format!("t\n{}", ("x".repeat(50_000) + "\n").repeat(45));
    let loaded = load("a.csv", [start.as_bytes(), b"Gr\xfc\xdfe aus K\xf6ln"].concat()).unwrap();
    assert_eq!(loaded.last_row(), "Grüße aus Köln");
    assert!(loaded.notes[0].contains("is a guess. If “Grüße aus Köln”"));
}
