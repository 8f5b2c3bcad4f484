//! Reads the rows that pass a table's filters, column by column. A row is its position among them.

use arrow_buffer::i256;

use super::groups::{Grouping, Groups};
use crate::{
    Result,
    data::{
        ColumnPath, Zone,
        text::Printer,
        value::{Ticks, Value},
    },
    result::{Table, Work, WorkStage, table::Part},
    time::DAY,
};

const LABEL_CHARS: usize = 100;
/// An axis can place no larger number, and a browser no later second.
const MAX_NUMBER: f64 = 1e30;
const MAX_SECONDS: f64 = 2.5e11;

pub(super) struct Rows<'a, 'w> {
    table: Table,
    /// The path of each column that a chart can name.
    paths: Vec<ColumnPath>,
    pub printer: Printer,
    pub work: &'a mut Work<'w>,
}

/// What equal values of one column have in common.
#[derive(PartialEq, Eq, Hash)]
enum Category<'a> {
    Null,
    Ordinal(i256),
    Bytes(&'a [u8]),
    Nested(String),
}

impl<'a, 'w> Rows<'a, 'w> {
    pub(super) fn new(
        table: &Table,
        paths: Vec<ColumnPath>,
        zone: &Zone,
        work: &'a mut Work<'w>,
    ) -> Self {
        Self { table: table.with_order(None), paths, printer: Printer::new(zone), work }
    }

    pub(super) fn count(&self) -> usize {
        self.table.row_count()
    }

    /// Where each value lies on an axis, with dates and times in seconds. NaN if it has no position.
    pub(super) async fn positions(&mut self, column: usize) -> Result<Vec<f64>> {
        let mut positions = Vec::with_capacity(self.count());
        let read = |part: &Part, _| {
            positions.extend(part.rows().map(|row| coordinate(&part.reader.get(row))))
        };
        scan(&self.table.parts(&self.paths[column])?, self.work, read).await;
        Ok(positions)
    }

    /// The positions of a column of numbers, or without one, 1 for each row.
    pub(super) async fn heights(&mut self, column: Option<usize>) -> Result<Vec<f64>> {
        match column {
            Some(column) => self.positions(column).await,
            None => Ok(vec![1.0; self.count()]),
        }
    }

    /// Groups the rows by the exact values of a column.
    pub(super) async fn categories(&mut self, column: usize) -> Result<Groups> {
        let parts = self.table.parts(&self.paths[column])?;
        let mut grouping = Grouping::new();
        scan(&parts, self.work, |part, _| {
            for value in part.rows().map(|row| part.reader.get(row)) {
                grouping.add(Some(match value {
                    Value::Null => Category::Null,
                    Value::Text(text) | Value::Json(text) => Category::Bytes(text.as_bytes()),
                    Value::Bytes(bytes) => Category::Bytes(bytes),
                    _ => match value.ordinal() {
                        Some(ordinal) => Category::Ordinal(ordinal),
                        None => Category::Nested(self.printer.string(&value)),
                    },
                }));
            }
        })
        .await;
        grouping.finish()
    }

    /// Aggregates the values that have a position, with their rows, into `count` totals. `slot`
    /// tells which of them a row counts in, if any.
    pub(super) async fn aggregate_by<T: Default>(
        &mut self,
        column: usize,
        count: usize,
        slot: impl Fn(usize) -> Option<usize>,
        add: impl Fn(&mut T, &Value, u32),
    ) -> Result<Vec<T>> {
        let mut totals: Vec<_> = (0..count).map(|_| T::default()).collect();
        let read = |part: &Part, start| {
            for (position, row) in (start..).zip(part.rows()) {
                let value = part.reader.get(row);
                if let Some(slot) = slot(position).filter(|_| !coordinate(&value).is_nan()) {
                    add(&mut totals[slot], &value, position as u32);
                }
            }
        };
        scan(&self.table.parts(&self.paths[column])?, self.work, read).await;
        Ok(totals)
    }

    /// A number that orders a cell within its column, unless it is NULL.
    pub(super) fn ordinal(&self, row: u32, column: usize) -> Result<Option<i256>> {
        Ok(self.table.cell(row as usize, &self.paths[column])?.get(0).ordinal())
    }

    /// A cell as the grid shows it.
    pub(super) fn text(&mut self, row: u32, column: usize) -> Result<String> {
        let cell = self.table.cell(row as usize, &self.paths[column])?;
        let (text, cut) = self.printer.preview(&cell.get(0), LABEL_CHARS);
        Ok(match cell.get(0) {
            Value::Null => "NULL".into(),
            Value::Text("" | "NULL") | Value::Typed("" | "NULL", _) => format!("\"{text}\""),
            _ if cut => text + "…",
            _ => text,
        })
    }
}

/// Hands `visit` a column part by part, with the row at which each begins.
async fn scan<'p, 't>(
    parts: &'p [Part<'t>],
    work: &mut Work<'_>,
    mut visit: impl FnMut(&'p Part<'t>, usize),
) {
    let mut start = 0;
    let count = parts.iter().map(|part| part.rows().len()).sum();
    for part in parts {
        visit(part, start);
        start += part.rows().len();
        work.step(part.effort / 2, WorkStage::Reading, start, count).await;
    }
}

#[inline(always)]
fn coordinate(value: &Value) -> f64 {
    let (coordinate, limit) = match *value {
        Value::Date(days) => (f64::from(days) * DAY as f64, MAX_SECONDS),
        Value::DateTime(ticks) | Value::Instant(ticks) if !ticks.is_infinite() => {
            (seconds(ticks), MAX_SECONDS)
        }
        _ => (value.approximate().unwrap_or(f64::NAN), MAX_NUMBER),
    };
    if coordinate.abs() <= limit { coordinate } else { f64::NAN }
}

#[inline]
fn seconds(ticks: Ticks) -> f64 {
    let (whole, rest) = ticks.split();
    // Rounding must not carry the last tick of a day into the next.
    let next = (whole + 1) as f64;
    (whole as f64 + rest as f64 / 10_u64.pow(ticks.digits.into()) as f64).min(next.next_down())
}
