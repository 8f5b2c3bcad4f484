//! No damage to a Parquet or Arrow file makes its reader panic, or ask for memory that the file
//! cannot fill. This is a program of its own, since it replaces the allocator.

#![cfg(not(target_arch = "wasm32"))]

#[allow(dead_code, unused_imports)]
mod support;

use std::{panic::catch_unwind, sync::Arc};

use arrow_array::{types::*, *};
use arrow_ipc::{
    CompressionType,
    writer::{IpcWriteOptions, StreamWriter},
};
use jobdeck_workbench::import::FileOptions;
use parquet::{
    arrow::{ArrowWriter, arrow_writer::ArrowWriterOptions},
    basic::{Compression, Encoding},
    file::properties::{EnabledStatistics, WriterProperties, WriterVersion},
};
use support::World;

/// The libraries' own bounds are 64 MiB for an Arrow buffer and 128 MiB for zstd's window.
const MOST_BYTES: u64 = 200 << 20;
const CODECS: [Compression; 4] =
    [Compression::UNCOMPRESSED, Compression::SNAPPY, Compression::LZ4, Compression::LZ4_RAW];

fn rows(count: usize) -> RecordBatch {
    let mut rng = fastrand::Rng::with_seed(7);
    let numbers: Vec<_> = (0..count).map(|n| (n % 3 != 1).then(|| rng.i64(0..1000))).collect();
    let texts = numbers.iter().map(|n| n.map(|n| "ab".repeat(n as usize % 40)));
    let lists = numbers.iter().map(|n| n.map(|n| vec![Some(n); n as usize % 3]));
    let fixed = numbers.iter().map(|n| n.map(i64::to_le_bytes));
    let fixed = FixedSizeBinaryArray::try_from_sparse_iter_with_size(fixed, 8).unwrap();
    RecordBatch::try_from_iter([
        ("n", Arc::new(Int64Array::from(numbers.clone())) as ArrayRef),
        ("t", Arc::new(StringArray::from_iter(texts))),
        ("l", Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))),
        ("f", Arc::new(fixed)),
    ])
    .unwrap()
}

/// With a `text_encoding`, there are no dictionaries.
fn parquet(
    rows: &RecordBatch,
    codec: Compression,
    version: WriterVersion,
    text_encoding: Option<Encoding>,
) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_compression(codec)
        .set_writer_version(version)
        .set_statistics_enabled(EnabledStatistics::None)
        .set_dictionary_enabled(text_encoding.is_none())
        .set_column_encoding("t".into(), text_encoding.unwrap_or(Encoding::PLAIN));
    let options = ArrowWriterOptions::new().with_skip_arrow_metadata(true);
    let options = options.with_properties(properties.build());
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), rows.schema(), options).unwrap();
    writer.write(rows).unwrap();
    writer.into_inner().unwrap()
}

fn arrow(rows: &RecordBatch, codec: Option<CompressionType>) -> Vec<u8> {
    let options = IpcWriteOptions::try_new(8, false, arrow_ipc::MetadataVersion::V5).unwrap();
    let options = options.try_with_compression(codec).unwrap();
    let mut writer =
        StreamWriter::try_new_with_options(Vec::new(), &rows.schema(), options).unwrap();
    writer.write(rows).unwrap();
    writer.into_inner().unwrap()
}

fn import(name: &str, bytes: &[u8]) -> Result<Vec<RecordBatch>, String> {
    let world = World::new();
    let loaded = world.import(&world.files.add(name, bytes), &FileOptions::default())?;
    Ok(loaded.batches)
}

/// Whether importing the file panics or takes too much memory.
fn harm(name: &str, bytes: &[u8]) -> Option<String> {
    let mut has_panicked = false;
    let used = allocation_counter::measure(|| {
        has_panicked = catch_unwind(|| import(name, bytes)).is_err();
    });
    let too_much = (used.bytes_max > MOST_BYTES).then(|| format!("{} bytes", used.bytes_max));
    too_much.or(has_panicked.then(|| "a panic".into()))
}

/// Makes each number in the file a large one in turn. Parquet's are of variable length.
fn harms_to_parquet(file: &[u8]) -> Vec<String> {
    const LARGE: [u8; 5] = [0xfe, 0xff, 0xff, 0xff, 0x07];
    let tail = file.len() - 8;
    let footer_size = u32::from_le_bytes(file[tail..tail + 4].try_into().unwrap());
    let harm_at = |at: usize| {
        let mut bytes = file.to_vec();
        if at < tail - footer_size as usize {
            // Inserted, it keeps the rest of its header whole. Written over, it keeps the offsets.
            bytes.splice(at..=at, LARGE);
            let overwritten = [&file[..at], &LARGE, &file[at + LARGE.len()..]].concat();
            harm("a.parquet", &bytes).or(harm("a.parquet", &overwritten))
        } else {
            bytes[tail..tail + 4].copy_from_slice(&(footer_size + 4).to_le_bytes());
            bytes.splice(at..=at, LARGE);
            harm("a.parquet", &bytes)
        }
    };
    (4..tail).filter_map(|at| Some(format!("byte {at}: {}", harm_at(at)?))).collect()
}

#[test]
fn no_number_in_a_parquet_file_does_harm() {
    use WriterVersion::*;
    let mut files = vec![include_bytes!("import/files/zstd-v2.parquet").to_vec()];
    for (codec, version, text_encoding) in [
        (Compression::SNAPPY, PARQUET_1_0, None),
        (Compression::LZ4, PARQUET_2_0, None),
        (Compression::UNCOMPRESSED, PARQUET_1_0, Some(Encoding::DELTA_LENGTH_BYTE_ARRAY)),
        (Compression::UNCOMPRESSED, PARQUET_2_0, Some(Encoding::DELTA_BYTE_ARRAY)),
    ] {
        files.push(parquet(&rows(4), codec, version, text_encoding));
    }
    let harms: Vec<_> = files.iter().map(|file| harms_to_parquet(file)).collect();
    assert!(harms.iter().all(Vec::is_empty), "{harms:#?}");
}

#[test]
fn no_number_in_an_arrow_file_does_harm() {
    let mut harms = Vec::new();
    for codec in [None, Some(CompressionType::LZ4_FRAME)] {
        let file = arrow(&rows(4), codec);
        for at in (4..file.len()).step_by(4) {
            for large in [i32::MAX, 99_000_000, -1] {
                let mut bytes = file.clone();
                bytes[at..at + 4].copy_from_slice(&large.to_le_bytes());
                harms.extend(harm("a.arrow", &bytes).map(|harm| (codec, at, large, harm)));
            }
        }
    }
    assert_eq!(harms, []);
}

#[test]
fn no_small_change_to_any_byte_does_harm() {
    use {Compression::UNCOMPRESSED, WriterVersion::*};
    let mut union = builder::UnionBuilder::new_dense();
    union.append::<Int32Type>("i", 1).unwrap();
    union.append::<Float64Type>("f", 0.5).unwrap();
    let unions = RecordBatch::try_from_iter([("u", Arc::new(union.build().unwrap()) as ArrayRef)]);
    let mut harms = Vec::new();
    for (name, file) in [
        ("union.arrow", arrow(&unions.unwrap(), None)),
        ("zstd.feather", include_bytes!("import/files/zstd.feather").into()),
        ("interval.parquet", include_bytes!("import/files/interval.parquet").into()),
        ("dictionary.parquet", parquet(&rows(4), UNCOMPRESSED, PARQUET_2_0, None)),
        ("delta.parquet", parquet(&rows(4), UNCOMPRESSED, PARQUET_2_0, Some(Encoding::PLAIN))),
    ] {
        for at in 0..file.len() {
            for value in [0, 2, file[at].wrapping_add(1)] {
                let mut bytes = file.clone();
                bytes[at] = value;
                harms.extend(harm(name, &bytes).map(|harm| (name, at, value, harm)));
            }
        }
    }
    assert_eq!(harms, []);
}

#[test]
fn a_damaged_length_does_not_make_the_rest_of_a_large_arrow_file_one_message() {
    let mut file = arrow(&rows(4), None);
    let schema_size = 8 + u32::from_le_bytes(file[4..8].try_into().unwrap()) as usize;
    file[schema_size + 4..][..4].copy_from_slice(&i32::MAX.to_le_bytes());
    file.resize(40 << 20, 0);
    let world = World::new();
    let file = world.files.add("a.arrow", file);
    let used = allocation_counter::measure(|| {
        assert!(world.import(&file, &FileOptions::default()).unwrap_err().contains("cut short"));
    });
    assert!(used.bytes_max < 10 << 20, "{}", used.bytes_max);
}

#[test]
fn a_footer_is_refused_for_lists_that_it_lacks_and_for_endless_nesting() {
    // The version, and then the schema: a list of 5 million structs.
    let start = [0x15, 2, 0x19, 0xfc, 0xc0, 0x96, 0xb1, 0x02];
    // An optional group named "a" that has one child.
    let group = [0x35, 2, 0x18, 1, b'a', 0x15, 2, 0];
    for (items, cause) in
        [(vec![0xff; 5_000_000], "footer is damaged"), (group.repeat(700_000), "nested")]
    {
        let footer = [&start[..], &items].concat();
        let size = (footer.len() as u32).to_le_bytes();
        let file = [b"PAR1", &footer[..], &size, b"PAR1"].concat();
        assert_eq!(harm("a.parquet", &file), None);
        let refusal = import("a.parquet", &file).unwrap_err();
        assert!(
            refusal.contains("cannot be read as Parquet") && refusal.contains(cause),
            "{refusal}"
        );
    }
}

#[test]
fn the_checks_pass_every_sound_file() {
    // The second row is all NULLs, so that its pages have no values.
    reads_alike_in_every_form(&rows(2).slice(1, 1));
    reads_alike_in_every_form(&rows(3000));
}

fn reads_alike_in_every_form(rows: &RecordBatch) {
    let expected = import("a.arrow", &arrow(rows, None)).unwrap();
    assert_eq!(expected.iter().map(RecordBatch::num_rows).sum::<usize>(), rows.num_rows());
    let encodings =
        [None, Some(Encoding::DELTA_LENGTH_BYTE_ARRAY), Some(Encoding::DELTA_BYTE_ARRAY)];
    for codec in CODECS.into_iter().chain([Compression::GZIP(Default::default())]) {
        for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
            for encoding in encodings {
                let read = import("a.parquet", &parquet(rows, codec, version, encoding));
                assert!(read.as_ref() == Ok(&expected), "{codec:?} {version:?} {encoding:?}");
            }
        }
    }
}
