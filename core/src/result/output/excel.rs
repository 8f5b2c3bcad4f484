//! An XLSX workbook, a row at a time. What Excel would change as a number or date goes in as text.

use std::{
    io::{self, Write},
    sync::mpsc::{Receiver, Sender, channel},
};

use foldhash::HashMap;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::{
    Encoder, Slice, counted,
    excel_pattern::pattern,
    spreadsheet::{DIGITS, exact_number, is_number},
};
use crate::{
    Error, Result,
    data::{
        Zone,
        text::Printer,
        value::{Ticks, Value},
    },
    result::ColumnFormat,
    time::DAY,
};

/// A sheet has 1,048,576 rows, and the header takes one.
const MAX_ROWS: u64 = 1_048_575;
const MAX_COLUMNS: usize = 16_384;
/// A sheet of more cells may pass the 4 GB that a plain zip entry holds.
const ZIP64_CELLS: u64 = 20_000_000;
/// Excel's numbers for 1970-01-01, and for the days that it counts correctly: 1900-03-01 and on.
const EPOCH_SERIAL: i64 = 25_569;
const VALID_SERIALS: std::ops::RangeInclusive<i64> = 61..=2_958_465;
const WIDTH_SAMPLE_ROWS: usize = 100;
/// The general format rounds a number to this many characters.
const GENERAL_CHARS: usize = 11;
/// A number format has at most this many decimals.
const MAX_DECIMALS: usize = 30;

pub(super) struct Excel {
    book: Workbook,
    written: Receiver<Vec<u8>>,
    output: Vec<u8>,
    sheet: Sheet,
    /// Whether each column's times stay text, decided by the first rows in which it has any. A
    /// column of microseconds is text throughout, not just in 999 rows of 1,000.
    times_as_text: Vec<Option<bool>>,
}

struct Sheet {
    names: Vec<String>,
    /// The display formats of the first columns.
    column_formats: Vec<ColumnFormat>,
    rows: u32,
    printer: Printer,
    text_format: Format,
    formats: HashMap<Style, Format>,
    long_numbers: u64,
    inexact_times: u64,
}

/// How a number cell is shown: in its column's format, or else so that all of its value shows.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Style {
    Pattern(String),
    General,
    Fixed { decimals: usize },
    Scientific { decimals: usize },
    Date,
    Clock { date: &'static str, has_millis: bool, zone: &'static str },
}

/// The workbook must own a writer that is `Send`, so its bytes come back through a channel.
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
    pub(super) fn new(
        names: &[String],
        formats: &[ColumnFormat],
        total: Option<u64>,
    ) -> Result<Self> {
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
            column_formats: formats.to_vec(),
            rows: 0,
            printer: Printer::new(&Zone::UTC),
            text_format: Format::new().set_num_format("@"),
            formats: HashMap::default(),
            long_numbers: 0,
            inexact_times: 0,
        };
        Ok(Self {
            book,
            written,
            output: Vec::new(),
            sheet,
            times_as_text: vec![None; names.len()],
        })
    }
}

impl Encoder for Excel {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        check_rows(u64::from(self.sheet.rows) + slice.rows().len() as u64)?;
        if slice.rows().is_empty() {
            return Ok(());
        }
        let cells = self.book.worksheet_from_index(0).map_err(failed)?;
        let sheet = &mut self.sheet;
        if sheet.rows == 0 {
            sheet.begin(cells, Some(slice)).map_err(failed)?;
        }
        let undecided = self.times_as_text.iter_mut().enumerate().filter(|(_, it)| it.is_none());
        for (column, as_text) in undecided {
            let values = values_in(slice, column).filter(Value::is_finite);
            *as_text = values.map(|v| ticks_of(&v).is_some_and(|t| millis(t).is_none())).max();
        }
        for row in slice.rows() {
            sheet.rows += 1;
            for (column, reader) in slice.readers.iter().enumerate() {
                let time_as_text = self.times_as_text[column] == Some(true);
                match sheet.write(cells, column as u16, &reader.get(row), time_as_text) {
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
            (self.sheet.inexact_times, "date or time value", "may not hold exactly".into()),
        ];
        let note = |(count, noun, why)| {
            format!("Text cells keep {} that Excel {why}.", counted(count, noun))
        };
        Ok(notes.into_iter().filter(|(count, ..)| *count > 0).map(note).collect())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        for bytes in self.written.try_iter() {
            self.output.extend(bytes);
        }
        &mut self.output
    }
}

impl Sheet {
    /// Writes the header. A streamed sheet's widths come before its cells, so they suit the first.
    fn begin(&mut self, cells: &mut Worksheet, first: Option<&Slice>) -> Result<(), XlsxError> {
        for (column, name) in self.names.iter().enumerate() {
            let values = first.into_iter().flat_map(|slice| values_in(slice, column));
            // A time without a fraction leaves room for those further down that have one.
            let widths = values.take(WIDTH_SAMPLE_ROWS).map(|value| {
                let is_whole = ticks_of(&value).is_some_and(|ticks| ticks.split().1 == 0);
                let text = self.printer.string(&value);
                let shown = self.column_formats.get(column).and_then(|format| format.apply(&text));
                shown.map_or(text.len(), |shown| shown.text.len())
                    + if is_whole { ".000".len() } else { 0 }
            });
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
        time_as_text: bool,
    ) -> Result<(), XlsxError> {
        let row = self.rows;
        let format =
            self.column_formats.get(usize::from(column)).filter(|it| **it != ColumnFormat::Exact);
        let pattern = format
            .and_then(|it| pattern(it, value, &self.printer.string(value)))
            .map(Style::Pattern);
        let number = match *value {
            Value::Union(_, member, at) => {
                return self.write(cells, column, &member.get(at), time_as_text);
            }
            Value::Null => return Ok(()),
            Value::Boolean(value) => return cells.write_boolean(row, column, value).map(drop),
            // Through its text, so that a 32-bit 0.1 does not become 0.10000000149.
            _ if is_number(value) => {
                let text = self.printer.string(value);
                // The file holds a float whole, and its format does not claim to show every digit.
                let is_formatted_float =
                    pattern.is_some() && value.float().is_some_and(f64::is_normal);
                let number =
                    if is_formatted_float { text.parse().ok() } else { exact_number(&text) };
                self.long_numbers += u64::from(number.is_none() && value.is_finite());
                number.map(|number| {
                    (number, pattern.unwrap_or_else(|| Style::of_number(value, &text)))
                })
            }
            _ if is_time(value) => {
                let serial = serial(value).filter(|_| !time_as_text);
                self.inexact_times += u64::from(serial.is_none());
                serial.map(|serial| (serial, pattern.unwrap_or_else(|| Style::of_time(value))))
            }
            _ => None,
        };
        match number {
            Some((number, Style::General)) => cells.write_number(row, column, number),
            Some((number, style)) => {
                let format =
                    self.formats.entry(style).or_insert_with_key(|style| style.clone().format());
                cells.write_number_with_format(row, column, number, format)
            }
            None => match self.printer.string(value) {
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

fn ticks_of(value: &Value) -> Option<Ticks> {
    match *value {
        Value::Time(ticks) | Value::DateTime(ticks) | Value::Instant(ticks) => Some(ticks),
        _ => None,
    }
}

impl Style {
    fn of_number(value: &Value, text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, ""));
        let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        if !exponent.is_empty() || decimals > MAX_DECIMALS {
            let digits = mantissa.trim_matches(['-', '0', '.']).replace('.', "").len();
            Self::Scientific { decimals: digits.saturating_sub(1) }
        } else if value.float().is_some() && text.len() <= GENERAL_CHARS {
            Self::General
        } else {
            Self::Fixed { decimals }
        }
    }

    fn of_time(value: &Value) -> Self {
        let Some(ticks) = ticks_of(value) else { return Self::Date };
        Self::Clock {
            date: if matches!(value, Value::Time(_)) { "" } else { "yyyy-mm-dd " },
            has_millis: ticks.split().1 > 0,
            zone: if matches!(value, Value::Instant(_)) { "\"+00\"" } else { "" },
        }
    }

    fn format(self) -> Format {
        let fixed = |decimals| match decimals {
            0 => "0".into(),
            _ => format!("0.{}", "0".repeat(decimals)),
        };
        let pattern = match self {
            Self::Pattern(pattern) => pattern,
            Self::General => "General".into(),
            Self::Fixed { decimals } => fixed(decimals),
            Self::Scientific { decimals } => fixed(decimals) + "E+00",
            Self::Date => "yyyy-mm-dd".into(),
            Self::Clock { date, has_millis, zone } => {
                format!("{date}hh:mm:ss{}{zone}", if has_millis { ".000" } else { "" })
            }
        };
        // A number that is wider than those that its column was sized for would show as hashes.
        Format::new().set_num_format(pattern).set_shrink()
    }
}

/// The milliseconds past the second, if there is nothing finer.
fn millis(ticks: Ticks) -> Option<u64> {
    let thousandfold = ticks.split().1 * 1000;
    let second = 10_u64.pow(ticks.digits.into());
    thousandfold.is_multiple_of(second).then(|| thousandfold / second)
}

/// Excel's number for a date or time, if it can hold it exactly.
fn serial(value: &Value) -> Option<f64> {
    let day = |days: i64| Some(days + EPOCH_SERIAL).filter(|day| VALID_SERIALS.contains(day));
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
