//! One sheet of a workbook. A formula gives the value that was saved with it, if any.

use std::{borrow::Cow, io::Cursor, time::Duration};

use calamine::{
    Data, DataRef, ExcelDateTime, Ods, Range, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb,
    Xlsx, XlsxFormulaMetadata as Formula,
};
use jobdeck_core::{Result, data::text::clock_text, time::DAY};

use super::{Input, MAX_COLUMNS, format::Spreadsheet};
use crate::import::{
    FileOptions, Flow,
    cells::{Cell, CellKind, Chunk},
    invalid,
    model::check_limit,
};

type Workbook = Sheets<Cursor<Vec<u8>>>;
/// A cell's row and column, and its content.
type SheetCell<'a> = ((u32, u32), (Cow<'a, str>, CellKind));

/// A workbook is held in memory whole, with all its texts unpacked.
async fn open(input: &Input, kind: Spreadsheet) -> Result<Workbook> {
    check_limit(&input.file, 100, "a workbook")?;
    let bytes = input.range(0..input.file.size).await?;
    if kind == Spreadsheet::Xls && is_encrypted(&bytes) {
        return Err(input.damaged("it is protected by a password. Save it without one"));
    }
    let bytes = Cursor::new(bytes);
    match kind {
        Spreadsheet::Xlsx => Xlsx::new(bytes).map(Sheets::Xlsx).map_err(|e| input.damaged(e)),
        Spreadsheet::Xlsb => Xlsb::new(bytes).map(Sheets::Xlsb).map_err(|e| input.damaged(e)),
        Spreadsheet::Xls => Xls::new(bytes).map(Sheets::Xls).map_err(|e| input.damaged(e)),
        Spreadsheet::Ods => Ods::new(bytes).map(Sheets::Ods).map_err(|e| input.damaged(e)),
    }
}

/// An XLSX file with a password is kept in the container of the old format.
fn is_encrypted(bytes: &[u8]) -> bool {
    matches!(Xlsx::new(Cursor::new(bytes)), Err(calamine::XlsxError::Password))
}

/// The sheets that hold cells. Hidden ones, and covers with a single column, come last.
pub(super) async fn sheets(input: &Input, kind: Spreadsheet) -> Result<Vec<String>> {
    let mut workbook = open(input, kind).await?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    sheets.sort_by_cached_key(|sheet| {
        (sheet.visible != SheetVisible::Visible, !has_columns(&mut workbook, &sheet.name))
    });
    if sheets.is_empty() {
        return Err(input.damaged("it has no sheet"));
    }
    Ok(sheets.into_iter().map(|sheet| sheet.name).collect())
}

fn has_columns(workbook: &mut Workbook, sheet: &str) -> bool {
    let Sheets::Xlsx(workbook) = workbook else {
        return workbook.worksheet_range(sheet).is_ok_and(|range| range.width() > 1);
    };
    let Ok(mut cells) = workbook.worksheet_cells_reader(sheet) else { return false };
    let mut columns = std::iter::from_fn(|| Some(cells.next_cell().ok()??.get_position().1));
    let first = columns.next();
    columns.take(100).any(|column| Some(column) != first)
}

pub(super) async fn read(
    input: &Input,
    kind: Spreadsheet,
    options: &FileOptions,
    chunk: Chunk,
    take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    let sheet = options.sheet.as_deref().unwrap_or_default();
    let mut workbook = open(input, kind).await?;
    // Only this format is read cell by cell.
    let Sheets::Xlsx(xlsx) = &mut workbook else {
        let range = workbook.worksheet_range(sheet).map_err(|error| input.damaged(error))?;
        let last_row = range.end().unwrap_or_default().0;
        return write(input, &mut cells_of(&range).map(Ok), last_row, chunk, take).await;
    };
    let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(|error| input.damaged(error))?;
    let last_row = reader.dimensions().end.0;
    let cells = std::iter::from_fn(|| reader.next_cell_with_formula_metadata().transpose());
    let mut cells = cells.map(|cell| match cell {
        Ok(cell) => Ok((cell.pos, cell_text(cell.value, cell.formula))),
        Err(error) => Err(input.damaged(error)),
    });
    write(input, &mut cells, last_row, chunk, take).await
}

fn cells_of(range: &Range<Data>) -> impl Iterator<Item = SheetCell<'_>> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| {
        let value = match value {
            Data::Int(number) => DataRef::Int(*number),
            Data::Float(number) => DataRef::Float(*number),
            Data::String(text) => DataRef::SharedString(text),
            Data::Bool(value) => DataRef::Bool(*value),
            Data::DateTime(timestamp) => DataRef::DateTime(*timestamp),
            Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
            Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
            Data::Error(error) => DataRef::Error(error.clone()),
            Data::Empty => DataRef::Empty,
        };
        ((top + row as u32, left + column as u32), cell_text(value, None))
    })
}

async fn write(
    input: &Input,
    cells: &mut dyn Iterator<Item = Result<SheetCell<'_>>>,
    last_row: u32,
    mut chunk: Chunk,
    mut take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    let row_count = last_row as f32 + 1.0;
    let mut row = 0;
    let mut width = 0;
    for cell in cells {
        let (position, (text, kind)) = cell?;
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

fn cell_text(value: DataRef, formula: Option<Formula>) -> (Cow<str>, CellKind) {
    let (text, kind) = match value {
        DataRef::Int(number) => (number.to_string(), CellKind::Number),
        DataRef::Float(number) if number == 0.0 || (1e-9..1e21).contains(&number.abs()) => {
            (number.to_string(), CellKind::Number)
        }
        DataRef::Float(number) => (format!("{number:e}"), CellKind::Number),
        DataRef::String(text) => (text, CellKind::Text),
        DataRef::SharedString(text) => return (text.into(), CellKind::Text),
        DataRef::Bool(value) => (value.to_string(), CellKind::Plain),
        DataRef::DateTime(timestamp) => datetime_text(&timestamp),
        DataRef::DateTimeIso(text) => (text, CellKind::Plain),
        // OpenDocument stores a time of day as a duration too.
        DataRef::DurationIso(text) => match iso_seconds(&text) {
            Some(seconds) => clock_cell(seconds, false),
            None => (text, CellKind::Text),
        },
        DataRef::Error(error) => (error.to_string(), CellKind::Plain),
        // Libraries write formulas without computing them.
        DataRef::Empty => match formula {
            Some(Formula::Normal { formula } | Formula::Shared { formula, .. }) => {
                (format!("={formula}"), CellKind::Text)
            }
            Some(_) => ("=…".into(), CellKind::Text),
            None => (String::new(), CellKind::Plain),
        },
    };
    (text.into(), kind)
}

fn datetime_text(timestamp: &ExcelDateTime) -> (String, CellKind) {
    /// The day after 9999-12-31, where Excel's calendar ends.
    const END: f64 = 2_958_466.0;
    let days = timestamp.as_f64();
    if (timestamp.is_duration() && days.abs() < END) || (0.0..1.0).contains(&days) {
        return clock_cell(days * DAY as f64, timestamp.is_duration());
    }
    if !(0.0..END).contains(&days) {
        return (days.to_string(), CellKind::Plain);
    }
    let (year, month, day, hour, minute, second, milli) = timestamp.to_ymd_hms_milli();
    let seconds = (u64::from(hour) * 60 + u64::from(minute)) * 60 + u64::from(second);
    let text = match seconds * 1000 + u64::from(milli) {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        millis => format!("{year:04}-{month:02}-{day:02} {}", clock_text(millis, 3)),
    };
    (text, CellKind::Plain)
}

/// A time of day, unless it `is_duration` or lies outside the day.
fn clock_cell(seconds: f64, is_duration: bool) -> (String, CellKind) {
    let millis = (seconds * 1000.0).round() as i64;
    let is_duration = is_duration || !(0..DAY * 1000).contains(&millis);
    let sign = if millis < 0 { "-" } else { "" };
    let text = format!("{sign}{}", clock_text(millis.unsigned_abs(), 3));
    (text, if is_duration { CellKind::Duration } else { CellKind::Plain })
}

/// The seconds of a duration such as `PT36H05M00S`.
fn iso_seconds(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (hours, rest) = text.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    let minutes =
        f64::from(hours.parse::<u32>().ok()?) * 60.0 + f64::from(minutes.parse::<u8>().ok()?);
    let seconds: f64 = seconds.parse().ok().filter(|seconds| (0.0..=60.0).contains(seconds))?;
    Some(sign * (minutes * 60.0 + seconds))
}
