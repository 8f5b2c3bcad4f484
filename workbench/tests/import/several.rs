//! Several files as one table.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray};
use jobdeck_core::port::FileRef;
use jobdeck_workbench::import::{FileOptions, Preview, preview, shared_name};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{parquet_of, table};
use crate::support::World;

fn add_all(world: &World, files: &[impl AsRef<[u8]>]) -> Vec<FileRef> {
    let add = |(n, bytes): (usize, &_)| {
        world.files.add(&format!("f{}", n + 1), AsRef::<[u8]>::as_ref(bytes))
    };
    files.iter().enumerate().map(add).collect()
}

fn preview_all(files: &[impl AsRef<[u8]>]) -> Preview {
    let world = World::new();
    let files = add_all(&world, files);
    world.run(preview(&world.platform, &files, &FileOptions::default(), true)).unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn texts_are_matched_by_name_and_typed_together() {
    let preview =
        preview_all(&["id,n\n7,1\n", "Sales\n\nN,x,id\n2.5,a,007\n", "id,n\n", "{\"n\": 3}"]);
    assert_eq!(
        table(&preview),
        "id VARCHAR|n DECIMAL(38,1)|x VARCHAR / 7|1.0|∅ / 007|2.5|a / ∅|3.0|∅"
    );
    assert!(preview.notes[0].starts_with("f2: The table starts at line 3."));
    assert_eq!(preview.notes[1], "f1, f3: Columns that are not there are NULL: x.");

    let bad_rows = preview_all(&["a,b\n1,2", "a,b\n1,2\n3,4\n5,6,7"]).bad_rows.unwrap();
    assert!(bad_rows.ends_with("Line 4 of f2 has 3 values for 2 columns"));
    assert!(
        table(&preview_all(&["a,b\n1,2", "a;b\n1;2"]))
            .starts_with("f2: It has none of the columns of f1.")
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_file_past_those_of_the_preview_can_change_the_table() {
    let world = World::new();
    let mut files = vec!["a,b\n1,2"; 25];
    files.push("c,a\n3,x");
    let loaded = world.import_all(&add_all(&world, &files), &FileOptions::default()).unwrap();
    assert_eq!(loaded.columns, "a VARCHAR, b BIGINT, c BIGINT");
    assert_eq!((loaded.row_count(), loaded.last_row()), (26, "x|∅|3".into()));
}

#[wasm_bindgen_test(unsupported = test)]
fn files_with_types_must_agree_on_them() {
    let number = |n| Arc::new(Int64Array::from(vec![n])) as ArrayRef;
    let text = Arc::new(StringArray::from(vec!["x"])) as ArrayRef;
    let first = parquet_of(&[("a", number(1))], None);
    let second = parquet_of(&[("t", text.clone()), ("A", number(2))], None);
    assert_eq!(table(&preview_all(&[&first, &second])), "a BIGINT|t VARCHAR / 1|∅ / 2|x");
    let refusal = table(&preview_all(&[&first, &parquet_of(&[("a", text)], None)]));
    assert!(refusal.starts_with("The column a is VARCHAR in f2, but BIGINT"));
    assert!(
        table(&preview_all(&[first, "a\n1".into()]))
            .starts_with("f1 is Parquet, and f2 is Delimited")
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn parts_of_one_table_are_told_by_their_names() {
    for (names, shared) in [
        (["part-00000.csv.gz", "part-00001.csv.gz"], Some("part")),
        (["Sales EU Jan.csv", "Sales EU Feb.csv"], Some("sales_eu")),
        (["q1.csv", "q2.csv"], Some("q")),
        (["customers.csv", "customs.csv"], None),
    ] {
        let files = names.map(|name| FileRef { id: String::new(), name: name.into(), size: 1 });
        assert_eq!(shared_name(&files).as_deref(), shared);
    }
}
