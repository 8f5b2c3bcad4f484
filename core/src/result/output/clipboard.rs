//! A selection as clipboard text.

use arrow_array::RecordBatch;
use foldhash::HashSet;
use futures::Stream;

use super::{
    Encoder, Slice,
    delimited::Delimited,
    feed,
    json::JsonRows,
    spreadsheet::{holds_exactly, is_free_text},
};
use crate::{
    Error, Result,
    engine::Dialect,
    result::{Column, Copied, CopyFormat, Work, Zone, text::Printer, unique_names, value::Value},
};

const MAX_CELLS: u64 = 2_000_000;
const MAX_BYTES: usize = 64 << 20;

fn check_size(cells: u64, bytes: usize) -> Result<()> {
    let limit = "At most 2,000,000 cells or 64 MB can be copied. Export the rows instead.";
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
        CopyFormat::SqlList => vec![Box::new(SqlList::new(dialect, zone))],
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
    let (mut text, html) =
        (texts.next().transpose()?.unwrap_or_default(), texts.next().transpose()?);
    // A spreadsheet needs the last line's end only if the line is otherwise empty.
    if html.is_some() && !text.ends_with("\n\n") {
        text.pop();
    }
    Ok(Copied { text, html, rows })
}

/// One cell, verbatim.
impl Encoder for Printer {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        slice.rows().for_each(|row| Printer::write(self, &slice.readers[0].get(row)));
        Ok(())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}

/// A table whose cells tell Excel, LibreOffice and Google Sheets which of them are text.
struct Html {
    out: Vec<u8>,
    printer: Printer,
}

impl Html {
    fn new(names: &[String], zone: &Zone) -> Self {
        let start = r#"<meta charset="utf-8"><google-sheets-html-origin><style>td{white-space:pre-wrap}.t{mso-number-format:"\@"}br{mso-data-placement:same-cell}</style><table>"#;
        let mut html = Self { out: start.into(), printer: Printer::new(zone) };
        if !names.is_empty() {
            html.row(names.iter().map(|name| Value::Text(name)));
        }
        html
    }

    fn row<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) {
        self.out.extend(b"<tr>");
        for value in values {
            let text = self.printer.string(&value);
            let stays_text = match value {
                Value::Integer(_) | Value::Exact(_) => !holds_exactly(text.as_bytes()),
                Value::Time(ticks) | Value::DateTime(ticks) => ticks.split().1 > 0,
                Value::Instant(_) => true,
                _ => is_free_text(&value),
            };
            if stays_text || !value.is_finite() {
                self.out.extend(br#"<td class=t sdnum="1033;0;@" data-sheets-value='{"1":2,"2":"#);
                self.escape(&serde_json::Value::from(&*text).to_string());
                self.out.extend(b"}'>");
            } else {
                self.out.extend(b"<td>");
            }
            self.escape(&text);
            self.out.extend(b"</td>");
        }
        self.out.extend(b"</tr>");
    }

    fn escape(&mut self, text: &str) {
        for byte in text.replace("\r\n", "\n").bytes() {
            match byte {
                b'&' => self.out.extend(b"&amp;"),
                b'<' => self.out.extend(b"&lt;"),
                b'>' => self.out.extend(b"&gt;"),
                b'\'' => self.out.extend(b"&#39;"),
                b'\t' => self.out.extend(b"&#9;"),
                b'\n' | b'\r' => self.out.extend(b"<br>"),
                _ => self.out.push(byte),
            }
        }
    }
}

impl Encoder for Html {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        slice.rows().for_each(|row| self.row(slice.readers.iter().map(|reader| reader.get(row))));
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        self.out.extend(b"</table></google-sheets-html-origin>");
        Ok(Vec::new())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}

/// NULL is in italics, which no text can be, since its markup is escaped.
struct Markdown {
    out: Vec<u8>,
    printer: Printer,
}

impl Markdown {
    fn new(columns: &[Column], zone: &Zone) -> Self {
        let mut table = Self { out: Vec::new(), printer: Printer::new(zone) };
        table.row(columns.iter().map(|column| Value::Text(&column.name)));
        table.row(
            columns.iter().map(|c| Value::Text(if c.kind.is_number() { "--:" } else { "---" })),
        );
        table
    }

    fn row<'a>(&mut self, values: impl Iterator<Item = Value<'a>>) {
        for value in values {
            self.out.extend(if matches!(value, Value::Null) { &b"| *NULL*"[..] } else { b"| " });
            let text = self.printer.text(&value);
            let in_word = |at: Option<usize>| {
                at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric)
            };
            for (at, &byte) in text.iter().enumerate() {
                match byte {
                    b'\r' if text.get(at + 1) == Some(&b'\n') => {}
                    b'\n' | b'\r' => self.out.extend(b"<br>"),
                    b'_' if in_word(at.checked_sub(1)) && in_word(Some(at + 1)) => {
                        self.out.push(byte)
                    }
                    _ if br"\|*_`~<[&$".contains(&byte) => self.out.extend([b'\\', byte]),
                    _ => self.out.push(byte),
                }
            }
            self.out.push(b' ');
        }
        self.out.extend(b"|\n");
    }
}

impl Encoder for Markdown {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        slice.rows().for_each(|row| self.row(slice.readers.iter().map(|reader| reader.get(row))));
        Ok(())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}

/// Dates and times are plain strings, which every engine but Trino reads as the type that it
/// compares with.
struct SqlList {
    out: Vec<u8>,
    printer: Printer,
    dialect: Dialect,
    seen: HashSet<String>,
}

impl SqlList {
    fn new(dialect: Dialect, zone: &Zone) -> Self {
        Self { out: b"(".into(), printer: Printer::new(zone), dialect, seen: HashSet::default() }
    }

    fn literal(&mut self, value: &Value) -> String {
        let text = self.printer.string(value);
        match (value, self.dialect) {
            (Value::Null, _) => "NULL".into(),
            (Value::Boolean(_), _) => text.to_uppercase(),
            (Value::Integer(_) | Value::Exact(_), _) => text,
            (Value::Float(_) | Value::Single(_), _) if value.is_finite() => text,
            (Value::Bytes(_), _) => format!("FROM_BASE64('{text}')"),
            (Value::Date(_), Dialect::Trino) => format!("DATE '{text}'"),
            (Value::Time(_), Dialect::Trino) => format!("TIME '{text}'"),
            (Value::DateTime(_) | Value::Instant(_), Dialect::Trino) => {
                format!("TIMESTAMP '{text}'")
            }
            _ => crate::sql::quote_text(&text, self.dialect),
        }
    }
}

impl Encoder for SqlList {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        for row in slice.rows() {
            let values: Vec<_> = slice.readers.iter().map(|r| self.literal(&r.get(row))).collect();
            let item = if let [one] = &values[..] {
                one.clone()
            } else {
                format!("({})", values.join(", "))
            };
            if !self.seen.contains(&item) {
                self.out.extend(
                    if self.seen.is_empty() { "" } else { ", " }.bytes().chain(item.bytes()),
                );
                self.seen.insert(item);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        self.out.push(b')');
        Ok(Vec::new())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}
