//! A selection as clipboard text.

mod html;
mod markdown;
mod sql_list;

use arrow_array::RecordBatch;
use futures::Stream;

use self::{html::Html, markdown::Markdown, sql_list::SqlList};
use super::{Encoder, Slice, delimited::Delimited, feed, json::JsonRows};
use crate::{
    Error, Result,
    data::{Column, Zone, text::Printer, unique_names},
    result::{Copied, CopyFormat, Work},
    sql::Dialect,
};

const MAX_CELLS: u64 = 2_000_000;
const MAX_BYTES: usize = 64 << 20;

fn check_size(cells: u64, bytes: usize) -> Result<()> {
    let limit = "At most 2,000,000 cells or 64 MiB can be copied. Export the rows instead.";
    if cells > MAX_CELLS || bytes > MAX_BYTES { Err(Error::Invalid(limit.into())) } else { Ok(()) }
}

/// Writes `batches`, which hold `columns`, for the clipboard. `total` is the count of rows if it is
/// known, so that too many are refused at once.
pub async fn copy(
    format: CopyFormat,
    columns: &[Column],
    batches: impl Stream<Item = Result<RecordBatch>>,
    total: Option<u64>,
    zone: &Zone,
    dialect: Dialect,
    work: &mut Work<'_>,
) -> Result<Copied> {
    let cells_in = |rows: u64| rows.saturating_mul(columns.len() as u64);
    check_size(cells_in(total.unwrap_or(0)), 0)?;
    let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
    let range = |names| -> Vec<Box<dyn Encoder>> {
        vec![Box::new(Delimited::range(names, zone)), Box::new(Html::new(names, zone))]
    };
    let mut encoders: Vec<Box<dyn Encoder>> = match format {
        CopyFormat::Cells if total.map(cells_in) == Some(1) => vec![Box::new(Printer::new(zone))],
        CopyFormat::Cells => range(&[]),
        CopyFormat::CellsWithHeaders => range(&names),
        CopyFormat::Markdown => vec![Box::new(Markdown::new(columns, zone))],
        CopyFormat::Json => vec![Box::new(JsonRows::array(&unique_names(columns), zone))],
        CopyFormat::SqlList => vec![Box::new(SqlList::new(columns, dialect))],
    };
    let mut cells = 0;
    let write = async |slice: &Slice| {
        cells += cells_in(slice.rows().len() as u64);
        encoders.iter_mut().try_for_each(|encoder| encoder.write(slice))?;
        check_size(cells, encoders.iter_mut().map(|encoder| encoder.output().len()).sum())
    };
    let rows = feed(columns, batches, total, work, write).await?;
    let mut texts = encoders.iter_mut().map(|encoder| {
        encoder.finish()?;
        Ok(String::from_utf8_lossy(encoder.output()).into_owned())
    });
    let mut text = texts.next().transpose()?.unwrap_or_default();
    let html = texts.next().transpose()?;
    // A spreadsheet needs the last line's end only if the line is otherwise empty.
    if html.is_some() && !text.ends_with("\n\n") {
        text.pop();
    }
    Ok(Copied { text, html, rows })
}

/// One cell, verbatim.
impl Encoder for Printer {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        for row in slice.rows() {
            Printer::write(self, &slice.readers[0].get(row));
        }
        Ok(())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}
