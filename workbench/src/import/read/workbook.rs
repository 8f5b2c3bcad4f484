//! One sheet of an XLSX workbook. A formula gives the value that was saved with it, if any.

use std::{borrow::Cow, io::Cursor, time::Duration};

use calamine::{
    DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxFormulaMetadata as Formula,
};
use jobdeck_core::{Result, data::text::clock_text, time::DAY};

use super::{Input, MAX_COLUMNS};
use crate::import::{
    FileOptions, Flow,
    cells::{Cell, CellKind, Chunk},
    invalid,
    model::check_limit,
};

/// A workbook is held in memory whole, with all its texts unpacked.
async fn open(input: &Input) -> Result<Xlsx<Cursor<Vec<u8>>>> {
    check_limit(&input.file, 100, "a workbook")?;
    let bytes = input.range(0..input.file.size).await?;
    Xlsx::new(Cursor::new(bytes)).map_err(|error| input.damaged(error))
}

/// The sheets that hold cells. Hidden ones, and covers with a single column, come last.
pub(super) async fn sheets(input: &Input) -> Result<Vec<String>> {
    let mut workbook = open(input).await?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut has_columns = |name: &str| {
        let mut cells = workbook.worksheet_cells_reader(name).ok()?;
        let mut columns = std::iter::from_fn(|| Some(cells.next_cell().ok()??.get_position().1));
        let first = columns.next()?;
        columns.take(100).find(|column| *column != first)
    };
    sheets.sort_by_cached_key(|sheet| {
        (sheet.visible != SheetVisible::Visible, has_columns(&sheet.name).is_none())
    });
    if sheets.is_empty() {
        return Err(input.damaged("it has no sheet. Unpack it first if it is a ZIP archive"));
    }
    Ok(sheets.into_iter().map(|sheet| sheet.name).collect())
}

pub(super) async fn read(
    input: &Input,
    options: &FileOptions,
    mut chunk: Chunk,
    mut take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    let mut workbook = open(input).await?;
    let cells = workbook.worksheet_cells_reader(options.sheet.as_deref().unwrap_or_default());
    let mut cells = cells.map_err(|error| input.damaged(error))?;
    let row_count = cells.dimensions().end.0 as f32 + 1.0;
    let mut row = 0;
    let mut width = 0;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(|e| input.damaged(e))? {
        let position = cell.pos;
        let (text, kind) = cell_text(&cell.value, cell.formula);
        if text.is_empty() {
            continue;
        }
        if position.0 != row && width > 0 {
            chunk.end_row(u64::from(row) + 1);
            width = 0;
            if chunk.is_full() {
                chunk.done = (row as f32 / row_count).min(1.0);
                if take(&chunk).await?.is_break() {
                    return Ok(());
                }
                chunk.clear();
                input.clock.sleep(Duration::ZERO).await;
            }
        }
        let line = u64::from(position.0) + 1;
        if position.1 < width || position.0 < row {
            return Err(input.damaged(format!("row {line} is out of order")));
        }
        if position.1 as usize >= MAX_COLUMNS {
            let limit = format!("Row {line} is wider than the limit of {MAX_COLUMNS} columns.");
            return Err(invalid(limit));
        }
        for _ in width..position.1 {
            chunk.push(Cell::NULL);
        }
        chunk.push(Cell { text: &text, kind });
        row = position.0;
        width = position.1 + 1;
    }
    chunk.end_row(u64::from(row) + 1);
    chunk.done = 1.0;
    take(&chunk).await.map(drop)
}

fn cell_text<'a>(value: &'a DataRef, formula: Option<Formula>) -> (Cow<'a, str>, CellKind) {
    let text = match value {
        DataRef::Int(number) => return (number.to_string().into(), CellKind::Number),
        DataRef::Float(number) if *number == 0.0 || (1e-9..1e21).contains(&number.abs()) => {
            return (number.to_string().into(), CellKind::Number);
        }
        DataRef::Float(number) => return (format!("{number:e}").into(), CellKind::Number),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.into()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(value) => value.to_string().into(),
        DataRef::DateTime(timestamp) => datetime_text(timestamp).into(),
        DataRef::Error(error) => error.to_string().into(),
        // Libraries write formulas without computing them.
        DataRef::Empty => match formula {
            Some(Formula::Normal { formula } | Formula::Shared { formula, .. }) => {
                format!("={formula}").into()
            }
            Some(_) => "=…".into(),
            None => "".into(),
        },
    };
    (text, CellKind::Plain)
}

fn datetime_text(timestamp: &ExcelDateTime) -> String {
    /// The day after 9999-12-31, where Excel's calendar ends.
    const END: f64 = 2_958_466.0;
    let days = timestamp.as_f64();
    if !(0.0..END).contains(&days) {
        return days.to_string();
    }
    if timestamp.is_duration() || days < 1.0 {
        return clock_text((days * (DAY * 1000) as f64).round() as u64, 3);
    }
    let (year, month, day, hour, minute, second, milli) = timestamp.to_ymd_hms_milli();
    let seconds = (u64::from(hour) * 60 + u64::from(minute)) * 60 + u64::from(second);
    match seconds * 1000 + u64::from(milli) {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        millis => format!("{year:04}-{month:02}-{day:02} {}", clock_text(millis, 3)),
    }
}
