//! Files in gzip, zstd and ZIP.

use jobdeck_workbench::import::{FileOptions, Member};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use wasm_bindgen_test::wasm_bindgen_test;
use zip::CompressionMethod;

use super::{gzip, load, preview_of, read, table, zip_by, zip_of};

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

/// Each way to pack a file called `name`.
fn packings(name: &str, bytes: &[u8]) -> Vec<Vec<u8>> {
    let (start, end) = bytes.split_at(bytes.len() / 2);
    let skippable_frame = b"\x50\x2a\x4d\x18\x02\0\0\0ab".to_vec();
    vec![
        gzip(bytes),
        zstd(bytes),
        zip_of(&[(name, bytes)]),
        zip_by(CompressionMethod::Stored, &[(name, bytes)]),
        [gzip(start), gzip(end), vec![0; 9]].concat(),
        [skippable_frame, zstd(start), zstd(end)].concat(),
        zip_of(&[("__MACOSX/._a", b"x"), (&format!("in/{name}.gz"), &gzip(bytes))]),
    ]
}

#[wasm_bindgen_test(unsupported = test)]
fn a_packed_file_reads_as_the_plain_one() {
    for (name, bytes) in [
        ("a.csv", &b"a;b\n1,5;x\n"[..]),
        ("a.jsonl", br#"{"l": [{"a": 1}]}"#),
        ("a.parquet", include_bytes!("files/zstd-v2.parquet")),
        ("a.arrow", include_bytes!("files/polars.arrow")),
        ("a.xlsx", include_bytes!("files/formula.xlsx")),
    ] {
        for (way, packed) in packings(name, bytes).into_iter().enumerate() {
            assert_eq!(read(&format!("{name}.gz"), packed), read(name, bytes), "{name} {way}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_packed_file_is_read_again_where_a_late_value_needs_that() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut file = "t,v\n".to_owned();
    for _ in 0..450 {
        file.extend(
            std::iter::repeat_with(|| random.alphabetic()).take(10_000).chain(",1\n".chars()),
        );
    }
    file += "x,late";
    let plain = load("a.csv", &*file).unwrap();
    let bytes = file.as_bytes();
    let zstd = compress_to_vec(bytes, CompressionLevel::Uncompressed);
    for packed in [gzip(bytes), zstd, zip_by(CompressionMethod::Stored, &[("a.csv", bytes)])] {
        assert!(load("a", packed).unwrap().batches == plain.batches);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn damage_to_a_packed_file_changes_no_value() {
    let file = b"n,t\n1,abcabcabc\n22,defdefdef\n";
    let expected = load("a.csv", file).unwrap().batches;
    for (way, packed) in packings("a.csv", file).into_iter().take(4).enumerate() {
        // Without its first bytes it would be another format.
        for at in 4..packed.len() {
            let mut changed = packed.clone();
            changed[at] ^= 0x14;
            for damaged in [&changed, &packed[..at]] {
                let loaded = load("a.csv", damaged).ok();
                assert!(loaded.is_none_or(|it| it.batches == expected), "{way} {at}");
            }
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_archives_member_is_chosen() {
    let files: [(&str, &[u8]); 4] =
        [("b.csv", b"n\n2\n3"), ("a.csv", b"n\n1"), ("_SUCCESS", b""), (".a.csv.crc", b"crc")];
    let preview = |member| {
        preview_of("a.zip", zip_of(&files), &FileOptions { member, ..FileOptions::default() })
    };
    let largest = preview(None);
    assert_eq!(table(&largest), "n BIGINT / 2 / 3");
    assert_eq!(largest.members, ["a.csv", "b.csv"]);
    assert_eq!(largest.notes, ["The archive holds 2 files. Only b.csv is imported."]);
    assert_eq!(table(&preview(Some(Member::Named("a.csv".into())))), "n BIGINT / 1");
    assert_eq!(table(&preview(Some(Member::All))), "n BIGINT / 1 / 2 / 3");
}
