//! Rows for people to read. No value is ever cut: rows that are wider than the terminal get a line
//! for each column instead.

use std::pin::pin;

use console::{Alignment, Style, measure_text_width, pad_str};
use futures::TryStreamExt;
use jobdeck_core::{
    Result,
    display::{needs_quotes, one_line},
    result::{Column, Results, cell_text},
};

use super::destination::Destination;
use crate::terminal::harmless;

/// The layout follows this many rows. Later ones can only widen a column.
const ROWS_AT_A_TIME: usize = 1000;
const GAP: &str = "  ";
const NULL: &str = "NULL";

/// `None` is NULL.
type Row = Vec<Option<String>>;

pub async fn write(
    results: &Results,
    destination: &Destination,
    follows_another: bool,
) -> Result<()> {
    let columns = results.columns();
    let mut table = Table::new(columns, destination);
    let mut text = String::from(if follows_another { "\n" } else { "" });
    let mut rows = Vec::new();
    let mut first_text = None;
    let mut batches = pin!(results.stream(0));
    while let Some(batch) = batches.try_next().await? {
        for row in 0..batch.num_rows() {
            if rows.is_empty() {
                first_text = cell_text(&columns[0], batch.column(0), row);
            }
            let cells = columns.iter().zip(batch.columns());
            rows.push(
                cells.map(|(column, array)| cell_text(column, array, row).map(shown)).collect(),
            );
            if rows.len() == ROWS_AT_A_TIME {
                table.draw(&std::mem::take(&mut rows), &mut text);
                destination.write_styled(&std::mem::take(&mut text)).await?;
            }
        }
    }
    // A lone value of several lines is a document, such as a plan or a table's definition.
    let is_lone = columns.len() == 1 && rows.len() == 1 && table.rows_drawn == 0;
    if let Some(document) = first_text.filter(|text| is_lone && text.contains('\n')) {
        rows = harmless(&document).lines().map(|line| vec![Some(line.into())]).collect();
    }
    table.draw(&rows, &mut text);
    destination.write_styled(&text).await
}

/// Without colours, only quotes tell the text NULL from no value.
fn shown(text: String) -> String {
    let line = one_line(&text);
    if needs_quotes(&text) || text == NULL { format!("\"{line}\"") } else { line.into_owned() }
}

struct Table {
    names: Vec<String>,
    alignments: Vec<Alignment>,
    widths: Vec<usize>,
    room: Option<usize>,
    /// Whether each row gets one line, once the first rows have decided that.
    is_grid: Option<bool>,
    rows_drawn: u64,
    bold: Style,
    dim: Style,
}

impl Table {
    fn new(columns: &[Column], destination: &Destination) -> Self {
        let names: Vec<_> = columns.iter().map(|it| one_line(&it.name).into_owned()).collect();
        let align =
            |it: &Column| if it.holds_numbers() { Alignment::Right } else { Alignment::Left };
        let style =
            Style::new().force_styling(destination.is_terminal() && console::colors_enabled());
        Self {
            widths: names.iter().map(|name| measure_text_width(name)).collect(),
            names,
            alignments: columns.iter().map(align).collect(),
            room: destination.width(),
            is_grid: None,
            rows_drawn: 0,
            bold: style.clone().bold(),
            dim: style.dim(),
        }
    }

    fn draw(&mut self, rows: &[Row], out: &mut String) {
        for row in rows {
            for (width, cell) in self.widths.iter_mut().zip(row) {
                *width = measure_text_width(cell.as_deref().unwrap_or(NULL)).max(*width);
            }
        }
        if self.is_grid.is_none() {
            let needed = self.widths.iter().sum::<usize>() + GAP.len() * (self.widths.len() - 1);
            let fits = self.room.is_none_or(|room| needed <= room);
            self.is_grid = Some(fits || rows.is_empty() || self.names.len() == 1);
            if self.is_grid == Some(true) {
                self.draw_head(out);
            }
        }
        for row in rows {
            self.rows_drawn += 1;
            let cells = row.iter().map(|cell| match cell {
                Some(text) => text.clone(),
                None => self.dim.apply_to(NULL).to_string(),
            });
            if self.is_grid == Some(true) {
                self.draw_line(cells, out)
            } else {
                self.draw_record(cells, out)
            }
        }
    }

    fn draw_head(&self, out: &mut String) {
        self.draw_line(self.names.iter().map(|name| self.bold.apply_to(name).to_string()), out);
        let rule = |width: &usize| "─".repeat(self.room.unwrap_or(usize::MAX).min(*width));
        self.draw_line(self.widths.iter().map(|it| self.dim.apply_to(rule(it)).to_string()), out);
    }

    fn draw_line(&self, cells: impl Iterator<Item = String>, out: &mut String) {
        for ((cell, width), alignment) in cells.zip(&self.widths).zip(&self.alignments) {
            out.push_str(&pad_str(&cell, *width, *alignment, None));
            out.push_str(GAP);
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }

    fn draw_record(&self, cells: impl Iterator<Item = String>, out: &mut String) {
        let width = self.names.iter().map(|name| measure_text_width(name)).max().unwrap_or(0);
        out.push_str(&format!("{}\n", self.dim.apply_to(format!("── Row {} ──", self.rows_drawn))));
        for (name, cell) in self.names.iter().zip(cells) {
            let name = self.bold.apply_to(pad_str(name, width, Alignment::Left, None));
            out.push_str(&format!("{name}{GAP}{cell}\n"));
        }
    }
}
