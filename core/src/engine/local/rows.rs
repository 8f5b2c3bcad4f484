//! Small queries of our own.

use std::io::Cursor;

use arrow_array::{RecordBatch, cast::AsArray};
use arrow_ipc::reader::FileReader;

use super::problem::failure;
use crate::{Result, data::arrays::arrow_error, port::DatabaseConnection};

/// The rows of a query with `N` columns, as DuckDB's text. NULL is empty.
pub(super) async fn text_rows<const N: usize>(
    connection: &dyn DatabaseConnection,
    query: &str,
) -> Result<Vec<[String; N]>> {
    let sql = format!("SELECT COLUMNS(*)::VARCHAR FROM ({query})");
    let file = connection.run(&sql).await.map_err(failure)?;
    let mut rows = Vec::new();
    for batch in FileReader::try_new(Cursor::new(file), None).map_err(arrow_error)? {
        let batch = batch.map_err(arrow_error)?;
        let row = |row| std::array::from_fn(|at| text(&batch, at, row).unwrap_or_default());
        rows.extend((0..batch.num_rows()).map(row));
    }
    Ok(rows)
}

fn text(batch: &RecordBatch, column: usize, row: usize) -> Option<String> {
    Some(batch.columns().get(column)?.as_string_opt::<i32>()?.value(row).to_owned())
}
