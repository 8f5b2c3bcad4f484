//! Reading users' files. Each case is a file and the table that its preview shows.

mod formats;
mod text;

use jobdeck_core::import::{FileOptions, Preview, preview};

use crate::support::World;

fn preview_of(name: &str, bytes: impl Into<Vec<u8>>, options: &FileOptions) -> Preview {
    let world = World::new();
    let file = world.files.add(name, bytes);
    let refused = |error| Preview { error: Some(error), ..Preview::default() };
    world.run(preview(&world.platform, &file, options)).unwrap_or_else(refused)
}

/// The columns and the rows, with ` / ` between lines and `∅` for NULL. Or else the error.
fn table(preview: &Preview) -> String {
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

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    table(&preview_of(name, bytes, &FileOptions::default()))
}
