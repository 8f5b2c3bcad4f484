//! A range as the HTML that spreadsheets paste.

use crate::{
    Result,
    data::{Zone, text::Printer, value::Value},
    result::output::{
        Encoder, Slice,
        spreadsheet::{exact_number, is_free_text, is_number},
    },
};

/// A table whose cells tell Excel, LibreOffice and Google Sheets which of them are text.
pub(super) struct Html {
    out: Vec<u8>,
    printer: Printer,
}

impl Html {
    pub(super) fn new(names: &[String], zone: &Zone) -> Self {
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
                _ if is_number(&value) => exact_number(&text).is_none(),
                Value::Time(ticks) | Value::DateTime(ticks) if ticks.split().1 > 0 => true,
                Value::Instant(_) => true,
                _ => is_free_text(&value),
            };
            if stays_text {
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
        for row in slice.rows() {
            self.row(slice.readers.iter().map(|reader| reader.get(row)));
        }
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
