//! Small queries of our own.

use std::io::Cursor;

use arrow_array::{Array, RecordBatch, cast::AsArray};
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
        rows.extend(texts_of(&batch.map_err(arrow_error)?));
    }
    Ok(rows)
}

/// The first `N` columns of each row. NULL is empty, as is a column that is missing or is not text.
pub(super) fn texts_of<const N: usize>(batch: &RecordBatch) -> impl Iterator<Item = [String; N]> {
    let text = |column: usize, row: usize| {
        let texts = batch.columns().get(column)?.as_string_opt::<i32>()?;
        texts.is_valid(row).then(|| texts.value(row).to_owned())
    };
    (0..batch.num_rows())
        .map(move |row| std::array::from_fn(|column| text(column, row).unwrap_or_default()))
}
