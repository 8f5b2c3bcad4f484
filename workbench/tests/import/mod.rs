//! Reading users' files. Each case is a file and the table that its preview shows.

mod formats;
mod guesses;
mod inserts;
mod json;
mod packed;
mod random_text;
mod several;
mod text;
mod whole;

use std::io::{Cursor, Write};

use arrow_array::{ArrayRef, RecordBatch};
use flate2::write::GzEncoder;
use jobdeck_workbench::import::{FileOptions, Preview, preview};
use parquet::{arrow::ArrowWriter, file::metadata::KeyValue};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::support::{Loaded, World};

pub fn preview_of(name: &str, bytes: impl Into<Vec<u8>>, options: &FileOptions) -> Preview {
    let world = World::new();
    let file = world.files.add(name, bytes);
    let refused = |error| Preview { error: Some(error), ..Preview::default() };
    world.run(preview(&world.platform, &[file], options, true)).unwrap_or_else(refused)
}

/// The columns and the rows, with ` / ` between lines and `∅` for NULL. Or else the error.
pub fn table(preview: &Preview) -> String {
    if let Some(error) = &preview.error {
        return error.to_string();
    }
    let columns = preview.columns.iter().map(|c| format!("{} {}", c.name, c.sql_type)).collect();
    let rows = preview
        .rows
        .iter()
        .map(|row| row.iter().map(|v| v.clone().unwrap_or("∅".into())).collect());
    let lines = [columns].into_iter().chain(rows).map(|cells: Vec<String>| cells.join("|"));
    lines.collect::<Vec<_>>().join(" / ")
}

pub fn load(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Loaded, String> {
    let world = World::new();
    world.import(&world.files.add(name, bytes), &FileOptions::default())
}

pub fn arrow_stream(rows: &RecordBatch) -> Vec<u8> {
    let mut writer = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &rows.schema()).unwrap();
    writer.write(rows).unwrap();
    writer.into_inner().unwrap()
}

pub fn read(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    table(&preview_of(name, bytes, &FileOptions::default()))
}

pub fn notes(name: &str, bytes: impl Into<Vec<u8>>) -> Vec<String> {
    preview_of(name, bytes, &FileOptions::default()).notes
}

/// With the note that `pandas` would leave in it.
pub fn parquet_of(columns: &[(&str, ArrayRef)], pandas: Option<&str>) -> Vec<u8> {
    let rows = RecordBatch::try_from_iter(columns.iter().cloned()).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), None).unwrap();
    writer.append_key_value_metadata(KeyValue::new("pandas".into(), pandas.map(String::from)));
    writer.write(&rows).unwrap();
    writer.into_inner().unwrap()
}

pub fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    zip_by(CompressionMethod::Deflated, files)
}

pub fn zip_by(method: CompressionMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::DEFAULT.compression_method(method)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
