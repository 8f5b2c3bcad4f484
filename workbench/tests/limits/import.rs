//! The limits on files. Where the real size would be slow, a small file claims it.

use std::sync::Arc;

use arrow_array::{ArrayRef, NullArray, RecordBatch};
use jobdeck_core::port::FileRef;
use jobdeck_workbench::import::{FileOptions, Preview, preview};
use rust_xlsxwriter::Workbook;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{
    import::{arrow_stream, gzip, load, preview_of, read, table, zip_of},
    support::World,
};

fn read_claiming(name: &str, bytes: &[u8], size: u64) -> String {
    let world = World::new();
    let file = FileRef { size, ..world.files.add(name, bytes) };
    let preview = world.run(preview(&world.platform, &[file], &FileOptions::default(), true));
    preview.map_or_else(|error| error.to_string(), |preview| table(&preview))
}

/// A sheet with a name in its first column and another in this one.
fn workbook(last_column: u16) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "a").unwrap().write(0, last_column, "z").unwrap();
    workbook.save_to_buffer().unwrap()
}

fn shown(name: &str, bytes: impl Into<Vec<u8>>) -> Preview {
    preview_of(name, bytes, &FileOptions::default())
}

#[wasm_bindgen_test(unsupported = test)]
fn a_csv_row_has_a_million_cells() {
    let imported = |cells: usize| {
        let world = World::new();
        let rows = "1,2\n".repeat(50_000);
        let file = world.files.add("a.csv", format!("a,b\n{rows}3,4{}", ",".repeat(cells - 2)));
        world.import(&file, &FileOptions::default()).map(|loaded| loaded.last_row())
    };
    assert_eq!(imported(1_000_000).unwrap(), "3|4");
    assert!(imported(1_000_001).unwrap_err().contains("line 50002 has more than 1,000,000 cells"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_file_has_1_gib_and_a_workbook_100_mib() {
    for (name, bytes, mebibytes, columns) in [
        ("a.csv", &b"a\n1"[..], 1024, "a BIGINT / 1"),
        ("a.xls", include_bytes!("../import/files/parts.xls"), 100, "code VARCHAR"),
    ] {
        assert!(read_claiming(name, bytes, mebibytes << 20).starts_with(columns));
        let refusal = read_claiming(name, bytes, (mebibytes << 20) + 1);
        assert!(refusal.ends_with(&format!("is {mebibytes} MiB.")), "{refusal}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_table_has_10_000_columns() {
    let files = |count: usize| {
        let row = vec!["1"; count].join(",");
        let (csv, json) = (format!("{row}\n{row}"), format!("[[{row}]]"));
        [("a.csv", csv.into()), ("a.json", json.into()), ("a.xlsx", workbook(count as u16 - 1))]
    };
    for (name, bytes) in files(10_000) {
        assert_eq!(shown(name, bytes).columns.len(), 10_000, "{name}");
    }
    for (name, bytes) in files(10_001) {
        assert!(shown(name, bytes).error.unwrap().to_string().contains("10000"), "{name}");
    }
}

/// `row` makes a row of a given length.
fn check_longest_row(name: &str, mebibytes: usize, row: impl Fn(usize) -> String) {
    assert_eq!(load(name, row(mebibytes << 20)).unwrap().row_count(), 1);
    let refusal = load(name, row((mebibytes << 20) + 1)).unwrap_err();
    assert!(refusal.contains("at line 2") && refusal.contains(&format!("{mebibytes} MiB")));
}

#[test]
#[ignore = "slow"]
fn a_csv_row_has_64_mib() {
    check_longest_row("a.csv", 64, |length| format!("a\n\"{}\"\n", "x".repeat(length - 2)));
}

#[test]
#[ignore = "slow"]
fn a_json_row_has_256_mib() {
    check_longest_row("a.json", 256, |length| format!("\n\"{}\"\n", "x".repeat(length - 2)));
}

#[wasm_bindgen_test(unsupported = test)]
fn an_arrow_batch_has_100_million_values_in_a_column() {
    let nulls = Arc::new(NullArray::new(100_000_001)) as ArrayRef;
    let file = arrow_stream(&RecordBatch::try_from_iter([("v", nulls)]).unwrap());
    assert!(read("a.arrow", file).contains("in the column v, one batch has more than the limit"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_number_has_38_digits() {
    for (digits, sql_type) in [(38, "DECIMAL(38,0)"), (39, "VARCHAR")] {
        let number = "9".repeat(digits);
        assert_eq!(read("a.csv", format!("v\n{number}")), format!("v {sql_type} / {number}"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_failure_lists_100_bad_rows() {
    let failure =
        |bad| load("a.csv", format!("a,b\n{}{}", "1,2\n".repeat(600), "1,2,3\n".repeat(bad)));
    let last = "\nLine 701 has 3 values for 2 columns";
    assert!(failure(100).unwrap_err().ends_with(last));
    assert!(failure(101).unwrap_err().ends_with(&format!("{last}\nand 1 more")));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_note_lists_10_short_rows() {
    let note = |short| {
        let file = format!("a,b\n{}{}", "1,2\n".repeat(98), "1\n".repeat(short));
        load("a.csv", file).unwrap().notes.remove(0)
    };
    assert!(note(10).ends_with("108, 109.") && note(11).ends_with("108, 109, and 1 more."));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_title_has_29_rows() {
    let skipped = |rows| {
        let file = format!("{}a,b\n{}", "title\n".repeat(rows), "1,2\n".repeat(100));
        shown("a.csv", file).options.skip_lines
    };
    assert_eq!([29, 30].map(skipped), [Some(29), Some(0)]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_preview_has_30_rows_of_80_characters_and_the_import_all() {
    let (fits, long) = ("é".repeat(80), "é".repeat(81));
    let file = format!("v\n{fits}\n{}", format!("{long}\n").repeat(30));
    let rows = shown("a.csv", &*file).rows;
    assert_eq!(rows.len(), 30);
    assert_eq!(rows[..2], [[Some(fits.clone())], [Some(fits + "…")]]);
    let loaded = load("a.csv", file).unwrap();
    assert_eq!((loaded.row_count(), loaded.last_row()), (31, long));
}

#[wasm_bindgen_test(unsupported = test)]
fn json_is_nested_16_levels_and_a_struct_has_1000_fields() {
    let sql_type =
        |value: String| shown("a.jsonl", format!("{{\"v\": {value}}}")).columns.remove(0).sql_type;
    let nested = |depth| sql_type(format!("{}1{}", "[".repeat(depth), "]".repeat(depth)));
    assert_eq!([16, 17].map(nested), [format!("BIGINT{}", "[]".repeat(16)), "VARCHAR".into()]);
    let wide = |count| {
        let members: Vec<_> = (0..count).map(|n| format!("\"k{n}\": 1")).collect();
        sql_type(format!("{{{}}}", members.join(","))).starts_with("STRUCT")
    };
    assert_eq!([1000, 1001].map(wide), [true, false]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_member_of_an_archive_has_1_gib() {
    let claiming = |size: u32| {
        let mut archive = zip_of(&[("a.csv", b"a\n1")]);
        let entry = archive.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
        archive[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        read("a.zip", archive)
    };
    assert_eq!(claiming(1 << 30), "a BIGINT / 1");
    assert!(claiming((1 << 30) + 1).starts_with("a.csv is too large: unpacked"));
}

#[test]
#[ignore = "slow"]
fn a_small_file_that_unpacks_past_1_gib_is_refused_before_its_first_row() {
    let file = [gzip(b"a\n"), gzip(&[b'\n'; 1 << 20]).repeat(1100)].concat();
    assert!(read("a.csv.gz", file).starts_with("a.csv.gz is too large: unpacked"));
}
