//! Reading users' files. Each case is a file and the table that its preview shows.

mod formats;
mod text;
mod whole;

use arrow_array::RecordBatch;
use jobdeck_workbench::import::{FileOptions, Preview, preview};

use crate::support::{Loaded, World};

pub fn preview_of(name: &str, bytes: impl Into<Vec<u8>>, options: &FileOptions) -> Preview {
    let world = World::new();
    let file = world.files.add(name, bytes);
    let refused = |error| Preview { error: Some(error), ..Preview::default() };
    world.run(preview(&world.platform, &file, options)).unwrap_or_else(refused)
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
