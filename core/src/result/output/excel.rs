//! An XLSX workbook, a row at a time. What Excel would change as a number or date goes in as text.

use std::{
    io::{self, Write},
    sync::mpsc::{Receiver, Sender, channel},
};

use foldhash::HashMap;
use rust_xlsxwriter::{Format, IntoExcelData, Workbook, Worksheet, XlsxError};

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
/// So many values decide a column's width and style.
const SAMPLE_ROWS: usize = 100;
/// Excel shows a longer cell in the text format as a row of hashes.
const MAX_TEXT_FORMAT_CHARS: usize = 255;
/// The general format rounds a number to this many characters.
const GENERAL_CHARS: usize = 11;
/// A number format has at most this many decimals.
const MAX_DECIMALS: usize = 30;

pub(super) struct Excel {
    book: Workbook,
    written: Receiver<Vec<u8>>,
    output: Vec<u8>,
    sheet: Sheet,
}

struct Sheet {
    names: Vec<String>,
    /// The display formats of the first columns.
    column_formats: Vec<ColumnFormat>,
    /// Whether each column's times stay text, decided by the first rows in which it has any. A
    /// column of microseconds is text throughout, not just in 999 rows of 1,000.
    times_as_text: Vec<Option<bool>>,
    /// What each column's cells inherit. To give a cell a format of its own is slow.
    column_styles: Vec<Style>,
    rows: u32,
    printer: Printer,
    formats: HashMap<Style, Format>,
    long_numbers: u64,
    inexact_times: u64,
}

enum Content {
    Boolean(bool),
    Number(f64),
    Text(String),
}

/// How a cell is shown: in its column's display format, or else so that all of its value shows.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Style {
    Pattern(String),
    General,
    Text,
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
            times_as_text: vec![None; names.len()],
            column_styles: Vec::new(),
            rows: 0,
            printer: Printer::new(&Zone::UTC),
            formats: HashMap::default(),
            long_numbers: 0,
            inexact_times: 0,
        };
        Ok(Self { book, written, output: Vec::new(), sheet })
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
        let undecided = sheet.times_as_text.iter_mut().enumerate().filter(|(_, it)| it.is_none());
        for (column, as_text) in undecided {
            let values = values_in(slice, column).filter(Value::is_finite);
            *as_text = values.map(|v| ticks_of(&v).is_some_and(|t| millis(t).is_none())).max();
        }
        if sheet.rows == 0 {
            sheet.begin(cells, Some(slice)).map_err(failed)?;
        }
        for row in slice.rows() {
            sheet.rows += 1;
            for (column, reader) in slice.readers.iter().enumerate() {
                match sheet.write(cells, column, reader.get(row)) {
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
    /// Writes the header. A streamed sheet's columns come before its cells, so they suit the first.
    fn begin(&mut self, cells: &mut Worksheet, first: Option<&Slice>) -> Result<(), XlsxError> {
        for column in 0..self.names.len() {
            let values = first.into_iter().flat_map(|slice| values_in(slice, column));
            let sample: Vec<_> = values.take(SAMPLE_ROWS).collect();
            cells.set_column_width(column as u16, self.width(column, &sample) as f64 + 2.0)?;
            let style = self.commonest_style(column, &sample);
            if style != Style::General {
                cells.set_column_format(column as u16, &style.clone().format())?;
            }
            self.column_styles.push(style);
        }
        cells.set_freeze_panes(1, 0)?;
        cells.write_row_with_format(0, 0, &self.names, &Format::new().set_bold()).map(drop)
    }

    fn width(&mut self, column: usize, sample: &[Value]) -> usize {
        // A time without a fraction leaves room for those further down that have one.
        let widths = sample.iter().map(|value| {
            let is_whole = ticks_of(value).is_some_and(|ticks| ticks.split().1 == 0);
            let text = self.printer.string(value);
            let shown = self.column_formats.get(column).and_then(|format| format.apply(&text));
            shown.map_or(text.len(), |shown| shown.text.len())
                + if is_whole { ".000".len() } else { 0 }
        });
        widths.chain([self.names[column].len()]).max().unwrap_or(0).clamp(8, 60)
    }

    fn commonest_style(&mut self, column: usize, sample: &[Value]) -> Style {
        let styles: Vec<_> = sample.iter().map(|value| self.cell(column, value).1).collect();
        let count = |style: &&Style| styles.iter().filter(|other| other == style).count();
        styles.iter().max_by_key(count).cloned().unwrap_or(Style::General)
    }

    fn write(
        &mut self,
        cells: &mut Worksheet,
        column: usize,
        value: Value,
    ) -> Result<(), XlsxError> {
        let (content, style) = match value {
            Value::Union(_, member, at) => return self.write(cells, column, member.get(at)),
            Value::Null => return Ok(()),
            _ => self.cell(column, &value),
        };
        if let Content::Text(_) = content {
            self.long_numbers += u64::from(is_number(&value) && value.is_finite());
            self.inexact_times += u64::from(is_time(&value));
        }
        // An empty text without a format would leave no cell, and at the end no row.
        let is_empty = matches!(&content, Content::Text(text) if text.is_empty());
        let own_format = (is_empty || style != self.column_styles[column])
            .then(|| &*self.formats.entry(style).or_insert_with_key(|it| it.clone().format()));
        let place = (self.rows, column as u16);
        match content {
            Content::Boolean(value) => write_cell(cells, place, value, own_format),
            Content::Number(number) => write_cell(cells, place, number, own_format),
            Content::Text(text) => write_cell(cells, place, text, own_format),
        }
    }

    fn cell(&mut self, column: usize, value: &Value) -> (Content, Style) {
        let format = self.column_formats.get(column).filter(|it| **it != ColumnFormat::Exact);
        let pattern = format
            .and_then(|it| pattern(it, value, &self.printer.string(value)))
            .map(Style::Pattern);
        let number = match *value {
            Value::Boolean(value) => return (Content::Boolean(value), Style::General),
            Value::Integer(number) => (number.unsigned_abs() < 10_u64.pow(DIGITS as u32))
                .then(|| (number as f64, pattern.unwrap_or(Style::Fixed { decimals: 0 }))),
            // Through its text, so that a 32-bit 0.1 does not become 0.10000000149.
            _ if is_number(value) => {
                let text = self.printer.string(value);
                // The file holds a float whole, and its format does not claim to show every digit.
                let is_formatted_float =
                    pattern.is_some() && value.float().is_some_and(f64::is_normal);
                let number =
                    if is_formatted_float { text.parse().ok() } else { exact_number(&text) };
                let Some(number) = number else { return text_cell(text) };
                Some((number, pattern.unwrap_or_else(|| Style::of_number(value, &text))))
            }
            _ if is_time(value) && self.times_as_text[column] != Some(true) => serial(value)
                .map(|serial| (serial, pattern.unwrap_or_else(|| Style::of_time(value)))),
            _ => None,
        };
        match number {
            Some((number, style)) => (Content::Number(number), style),
            None => text_cell(self.printer.string(value)),
        }
    }
}

fn text_cell(text: String) -> (Content, Style) {
    let style = if text.len() > MAX_TEXT_FORMAT_CHARS { Style::General } else { Style::Text };
    (Content::Text(text), style)
}

fn write_cell(
    cells: &mut Worksheet,
    (row, column): (u32, u16),
    content: impl IntoExcelData,
    own_format: Option<&Format>,
) -> Result<(), XlsxError> {
    match own_format {
        Some(format) => cells.write_with_format(row, column, content, format).map(drop),
        None => cells.write(row, column, content).map(drop),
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
            Self::General => return Format::new().set_num_format("General"),
            Self::Text => return Format::new().set_num_format("@"),
            Self::Pattern(pattern) => pattern,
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
