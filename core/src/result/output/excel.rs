//! An XLSX workbook, a row at a time. What Excel would change as a number or date goes in as text.

use std::{
    io::{self, Write},
    sync::mpsc::{Receiver, Sender, channel},
};

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::{
    Encoder, Slice, counted,
    spreadsheet::{DIGITS, holds_exactly},
};
use crate::{
    Error, Result,
    calendar::DAY,
    result::{
        Zone,
        text::Printer,
        value::{Ticks, Value},
    },
};

/// A sheet has 1,048,576 rows, and the header takes one.
const MAX_ROWS: u64 = 1_048_575;
const MAX_COLUMNS: usize = 16_384;
/// A sheet of more cells may pass the 4 GB that a plain zip entry holds.
const ZIP64_CELLS: u64 = 20_000_000;
/// Excel's numbers for 1970-01-01, and for the days that it counts correctly: 1900-03-01 and on.
const EPOCH_SERIAL: i64 = 25_569;
const SERIALS: std::ops::RangeInclusive<i64> = 61..=2_958_465;
const WIDTH_SAMPLE_ROWS: usize = 100;

pub(super) struct Excel {
    book: Workbook,
    written: Receiver<Vec<u8>>,
    output: Vec<u8>,
    sheet: Sheet,
    /// That of each column, settled by the first rows in which it has values.
    styles: Vec<Option<Style>>,
}

struct Sheet {
    names: Vec<String>,
    rows: u32,
    printer: Printer,
    text_format: Format,
    long_numbers: u64,
    odd_times: u64,
}

/// How a column's numbers or dates are shown. `None` keeps its dates and times as text.
type Style = Option<Format>;

/// The workbook insists on owning a writer that could go to another thread.
struct Pipe(Sender<Vec<u8>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Nobody listens once the export is abandoned, and then the bytes do not matter.
        self.0.send(bytes.to_vec()).ok();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn failed(error: XlsxError) -> Error {
    Error::Invalid(format!("The Excel file cannot be written: {error}"))
}

fn refusal(limit: &str) -> Error {
    Error::Invalid(format!("{limit} Export as CSV or Parquet instead."))
}

fn check_rows(rows: u64) -> Result<()> {
    let limit = "An Excel sheet holds at most 1,048,575 rows under its header, and there are more.";
    if rows > MAX_ROWS { Err(refusal(limit)) } else { Ok(()) }
}

impl Excel {
    pub(super) fn new(names: &[String], total: Option<u64>) -> Result<Self> {
        check_rows(total.unwrap_or(0))?;
        if names.len() > MAX_COLUMNS {
            return Err(refusal(
                "An Excel sheet holds at most 16,384 columns, and there are more.",
            ));
        }
        let (sender, written) = channel();
        let mut book = Workbook::new();
        book.use_zip_large_file(total.is_some_and(|rows| rows * names.len() as u64 > ZIP64_CELLS));
        book.set_zip_compression_level(2);
        book.save_to_writer_start(Pipe(sender)).map_err(failed)?;
        book.add_worksheet_with_streaming().and_then(|s| s.set_name("Result")).map_err(failed)?;
        let sheet = Sheet {
            names: names.to_vec(),
            rows: 0,
            printer: Printer::new(&Zone::UTC),
            text_format: Format::new().set_num_format("@"),
            long_numbers: 0,
            odd_times: 0,
        };
        Ok(Self { book, written, output: Vec::new(), sheet, styles: vec![None; names.len()] })
    }
}

impl Encoder for Excel {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        check_rows(u64::from(self.sheet.rows) + slice.rows().len() as u64)?;
        if slice.rows().is_empty() {
            return Ok(());
        }
        let (cells, sheet) = (self.book.worksheet_from_index(0).map_err(failed)?, &mut self.sheet);
        if sheet.rows == 0 {
            sheet.begin(cells, Some(slice)).map_err(failed)?;
        }
        for (column, style) in self.styles.iter_mut().enumerate().filter(|(_, s)| s.is_none()) {
            let values: Vec<_> = values_in(slice, column).filter(Value::is_finite).collect();
            *style = (!values.is_empty()).then(|| style_of(&values));
        }
        for row in slice.rows() {
            sheet.rows += 1;
            for (column, (reader, style)) in slice.readers.iter().zip(&self.styles).enumerate() {
                match sheet.write(
                    cells,
                    column as u16,
                    &reader.get(row),
                    style.as_ref().and_then(Option::as_ref),
                ) {
                    Err(XlsxError::MaxStringLengthExceeded) => {
                        return Err(refusal(&format!(
                            "An Excel cell holds at most 32,767 characters, and {} has more in row {}.",
                            sheet.names[column], sheet.rows
                        )));
                    }
                    written => written.map_err(failed)?,
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        if self.sheet.rows == 0 {
            let cells = self.book.worksheet_from_index(0).map_err(failed)?;
            self.sheet.begin(cells, None).map_err(failed)?;
        }
        self.book.save_to_writer_finish().map_err(failed)?;
        let notes = [
            (self.sheet.long_numbers, "number", format!("would round to {DIGITS} digits")),
            (self.sheet.odd_times, "date or time value", "may not hold exactly".into()),
        ];
        let note = |(count, noun, why)| {
            format!("Text cells keep {} that Excel {why}.", counted(count, noun))
        };
        Ok(notes.into_iter().filter(|(count, ..)| *count > 0).map(note).collect())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        self.written.try_iter().for_each(|bytes| self.output.extend(bytes));
        &mut self.output
    }
}

impl Sheet {
    /// Writes the header. A streamed sheet's widths come before its cells, so they suit the first.
    fn begin(&mut self, cells: &mut Worksheet, first: Option<&Slice>) -> Result<(), XlsxError> {
        for (column, name) in self.names.iter().enumerate() {
            let values = first.into_iter().flat_map(|slice| values_in(slice, column));
            let widths = values.take(WIDTH_SAMPLE_ROWS).map(|v| self.printer.text(&v).len());
            let width = widths.chain([name.len()]).max().unwrap_or(0).clamp(8, 60);
            cells.set_column_width(column as u16, width as f64 + 2.0)?;
        }
        cells.set_freeze_panes(1, 0)?;
        cells.write_row_with_format(0, 0, &self.names, &Format::new().set_bold()).map(drop)
    }

    fn write(
        &mut self,
        cells: &mut Worksheet,
        column: u16,
        value: &Value,
        style: Option<&Format>,
    ) -> Result<(), XlsxError> {
        let row = self.rows;
        let number = match *value {
            Value::Null => return Ok(()),
            Value::Boolean(value) => return cells.write_boolean(row, column, value).map(drop),
            // Excel has no infinities, and reads the least floats as zero.
            Value::Float(float) => Some(float).filter(|float| float.is_normal() || *float == 0.0),
            // Through its text, so that 0.1 does not become 0.10000000149.
            Value::Single(_) => {
                self.printer.string(value).parse().ok().filter(|_| value.is_finite())
            }
            Value::Integer(_) | Value::Exact(_) => {
                let text = self.printer.string(value);
                let number = text.parse().ok().filter(|_| holds_exactly(text.as_bytes()));
                self.long_numbers += u64::from(number.is_none());
                number
            }
            _ if is_time(value) => {
                let serial = serial(value).filter(|_| style.is_some());
                self.odd_times += u64::from(serial.is_none());
                serial
            }
            _ => None,
        };
        match (number, style) {
            (Some(number), Some(format)) => {
                cells.write_number_with_format(row, column, number, format)
            }
            (Some(number), None) => cells.write_number(row, column, number),
            (None, _) => match self.printer.string(value) {
                // Excel shows a long cell in the text format as a row of hashes.
                text if text.len() > 255 => cells.write_string(row, column, text),
                text => cells.write_string_with_format(row, column, text, &self.text_format),
            },
        }
        .map(drop)
    }
}

fn values_in(slice: &Slice, column: usize) -> impl Iterator<Item = Value<'_>> {
    let values = slice.rows().map(move |row| slice.readers[column].get(row));
    values.filter(|value| !matches!(value, Value::Null))
}

fn is_time(value: &Value) -> bool {
    matches!(value, Value::Date(_) | Value::Time(_) | Value::DateTime(_) | Value::Instant(_))
}

/// The style for a column that starts with these values, none of them NULL.
fn style_of(values: &[Value]) -> Style {
    let fractions = || {
        values.iter().filter_map(|value| match value {
            Value::Time(ticks) | Value::DateTime(ticks) | Value::Instant(ticks) => Some(*ticks),
            _ => None,
        })
    };
    // A column of microseconds stays text throughout, not just in 999 rows of 1,000.
    if fractions().any(|ticks| millis(ticks).is_none()) {
        return None;
    }
    let clock =
        if fractions().any(|ticks| ticks.split().1 > 0) { "hh:mm:ss.000" } else { "hh:mm:ss" };
    let pattern = match values.first()? {
        Value::Exact(exact) if exact.padded && exact.scale > 0 => {
            format!("0.{}", "0".repeat(exact.scale.min(30).into()))
        }
        // The general format would show 123456789012 with an exponent.
        value if value.exact().is_some_and(|exact| exact.scale == 0) => "0".into(),
        Value::Date(_) => "yyyy-mm-dd".into(),
        Value::Time(_) => clock.into(),
        Value::DateTime(_) => format!("yyyy-mm-dd {clock}"),
        Value::Instant(_) => format!("yyyy-mm-dd {clock}\"+00\""),
        _ => return None,
    };
    Some(Format::new().set_num_format(pattern))
}

/// The milliseconds past the second, if there is nothing finer.
fn millis(ticks: Ticks) -> Option<u64> {
    let (thousandfold, second) = (ticks.split().1 * 1000, 10_u64.pow(ticks.digits.into()));
    thousandfold.is_multiple_of(second).then(|| thousandfold / second)
}

/// Excel's number for a date or time, if it can hold it exactly.
fn serial(value: &Value) -> Option<f64> {
    let day = |days: i64| Some(days + EPOCH_SERIAL).filter(|day| SERIALS.contains(day));
    let time = |seconds: i64, ticks| {
        Some((seconds * 1000 + millis(ticks)? as i64) as f64 / (DAY * 1000) as f64)
    };
    match *value {
        Value::Date(days) => Some(day(days.into())? as f64),
        Value::Time(ticks) => time(ticks.split().0, ticks).filter(|time| *time < 1.0),
        Value::DateTime(ticks) | Value::Instant(ticks) => {
            let (seconds, _) = ticks.split();
            Some(day(seconds.div_euclid(DAY))? as f64 + time(seconds.rem_euclid(DAY), ticks)?)
        }
        _ => None,
    }
}
