//! Rows on their way out: to the clipboard and to files.

mod clipboard;
mod delimited;
#[cfg(feature = "xlsx")]
mod excel;
#[cfg(feature = "xlsx")]
mod excel_pattern;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod spreadsheet;

use std::pin::pin;

use arrow_array::RecordBatch;
use futures::{Stream, TryStreamExt};

pub use self::clipboard::copy;
use self::{delimited::Delimited, json::JsonRows};
use super::{ExportFormat, Work};
use crate::{
    Error, Result,
    data::{Column, Zone, arrays::effort_of, unique_names, value::Reader},
    port::Files,
    result::{ColumnFormat, Exported, WorkStage},
};

/// How much is encoded between two looks at whether to pause, as `Work` counts it.
const SLICE_EFFORT: usize = 1 << 16;
/// Slices of a very wide result still hold this many rows, to be worth setting up.
const MIN_SLICE_ROWS: usize = 32;
/// Output is handed to the file in pieces of at least this size.
const PIECE_BYTES: usize = 1 << 20;

/// Turns rows into the bytes of one format.
trait Encoder {
    fn write(&mut self, rows: &Slice) -> Result<()>;

    /// Ends the output, and tells what the user should know about it.
    fn finish(&mut self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The bytes that are ready. The caller may take them away.
    fn output(&mut self) -> &mut Vec<u8>;
}

/// A few rows, both as arrays and as values.
struct Slice {
    batch: RecordBatch,
    readers: Vec<Reader>,
}

impl Slice {
    fn rows(&self) -> std::ops::Range<usize> {
        0..self.batch.num_rows()
    }
}

/// Hands every row of `batches` to `write` a slice at a time, and tells how many there were.
async fn feed(
    columns: &[Column],
    batches: impl Stream<Item = Result<RecordBatch>>,
    total: Option<u64>,
    work: &mut Work<'_>,
    mut write: impl AsyncFnMut(&Slice) -> Result<()>,
) -> Result<u64> {
    let mut batches = pin!(batches);
    let mut done = 0;
    while let Some(whole) = batches.try_next().await? {
        // Batches may come slowly, so progress cannot wait for effort to add up.
        work.pause(WorkStage::Writing, done, total).await;
        if whole.num_columns() != columns.len() {
            return Err(Error::Invalid("The rows do not match their columns.".into()));
        }
        let effort: usize = whole.columns().iter().map(|array| effort_of(array)).sum();
        let row_effort = effort / whole.num_rows().max(1) + 1;
        let step = (SLICE_EFFORT / row_effort).max(MIN_SLICE_ROWS.min(columns.len())).max(1);
        // A batch without rows is still passed on, for its types.
        for start in (0..whole.num_rows().max(1)).step_by(step) {
            let batch = whole.slice(start, step.min(whole.num_rows() - start));
            let readers =
                columns.iter().zip(batch.columns()).map(|(c, array)| Reader::new(c, array));
            let slice = Slice { readers: readers.collect::<Result<_>>()?, batch };
            write(&slice).await?;
            done += slice.rows().len() as u64;
            if work.spend(2 * row_effort * slice.rows().len()) {
                work.pause(WorkStage::Writing, done, total).await;
            }
        }
    }
    match total {
        Some(total) if done < total => Err(Error::RowsMissing { at: done, total }),
        _ => Ok(done),
    }
}

/// Writes `batches`, which hold `columns`, to a new file. It holds only a few at a time.
///
/// `total` is the count of rows if it is known, so that a format that cannot hold them refuses at
/// once. If this fails or is dropped, no file is left.
pub async fn export(
    format: ExportFormat,
    columns: &[Column],
    batches: impl Stream<Item = Result<RecordBatch>>,
    total: Option<u64>,
    files: &dyn Files,
    work: &mut Work<'_>,
) -> Result<Exported> {
    export_with_formats(format, columns, &[], batches, total, files, work).await
}

/// Like [`export`], with a display format for each of the first columns. Excel shows its cells in
/// those, and no file's values change.
pub async fn export_with_formats(
    format: ExportFormat,
    columns: &[Column],
    #[cfg_attr(not(feature = "xlsx"), expect(unused_variables))] formats: &[ColumnFormat],
    batches: impl Stream<Item = Result<RecordBatch>>,
    total: Option<u64>,
    files: &dyn Files,
    work: &mut Work<'_>,
) -> Result<Exported> {
    if columns.is_empty() {
        return Err(Error::Invalid("There are no columns to export.".into()));
    }
    let names = unique_names(columns);
    let mut encoder: Box<dyn Encoder> = match format {
        ExportFormat::SpreadsheetCsv => Box::new(Delimited::spreadsheet_csv(&names)),
        ExportFormat::ExactCsv => Box::new(Delimited::exact_csv(&names)),
        ExportFormat::JsonLines => Box::new(JsonRows::lines(&names, &Zone::UTC)),
        #[cfg(feature = "parquet")]
        ExportFormat::Parquet => Box::new(parquet::Parquet::new(columns, &names)),
        #[cfg(not(feature = "parquet"))]
        ExportFormat::Parquet => return Err(needs_feature(format)),
        #[cfg(feature = "xlsx")]
        ExportFormat::Excel => Box::new(excel::Excel::new(&names, formats, total)?),
        #[cfg(not(feature = "xlsx"))]
        ExportFormat::Excel => return Err(needs_feature(format)),
    };
    let mut file = files.create(format.media_type()).await?;
    let mut bytes = 0;
    let mut drain = async |output: &mut Vec<u8>, least: usize| {
        if output.len() >= least {
            file.write(output).await?;
            bytes += output.len() as u64;
            output.clear();
        }
        Ok(())
    };
    let write = async |slice: &Slice| {
        encoder.write(slice)?;
        drain(encoder.output(), PIECE_BYTES).await
    };
    let rows = feed(columns, batches, total, work, write).await?;
    let mut notes = encoder.finish()?;
    drain(encoder.output(), 1).await?;
    notes.extend(renamed(columns, &names));
    Ok(Exported { address: file.finish().await?, rows, bytes, notes })
}

#[cfg(not(all(feature = "parquet", feature = "xlsx")))]
fn needs_feature(format: ExportFormat) -> Error {
    let title = format.title();
    let feature = format.extension();
    Error::Invalid(format!("Export to {title} needs the Cargo feature \"{feature}\"."))
}

fn renamed(columns: &[Column], names: &[String]) -> Option<String> {
    let mut renamed = names.iter().zip(columns).filter(|(name, column)| **name != column.name);
    let (first, _) = renamed.next()?;
    let count = counted(renamed.count() as u64 + 1, "column");
    Some(format!("A suffix makes the name of {count} unique, as in {first}."))
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
