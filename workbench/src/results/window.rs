//! The text of a rectangle of cells.

use std::{ops::Range, rc::Rc};

use arrow_array::RecordBatch;
use jobdeck_core::{
    Error, Result,
    data::{arrays::array_at, text::Printer},
    result::{Cell, Lookup, Tint, Window},
};

use super::{OpenResult, OpenResults};
use crate::protocol::*;

const MAX_WINDOW_CELLS: u64 = 100_000;
const MAX_WINDOW_CHARS: u64 = 16_000_000;

/// Rows of a window that have something in common.
enum Stretch {
    Loaded(RecordBatch, Range<usize>),
    Missing(Cell<'static>),
}

impl OpenResults {
    pub(crate) async fn get_window(self: &Rc<Self>, call: GetWindow) -> Result<Window> {
        let result = self.get(&call.result)?;
        let (applied, end) = (result.applied(), call.rows.end.min(result.state().rows));
        let rows = call.rows.start.min(end)..end;
        let cells = (rows.end - rows.start).saturating_mul(call.columns.len().max(1) as u64);
        if cells > MAX_WINDOW_CELLS {
            return Err(Error::Invalid(format!(
                "A window holds at most {MAX_WINDOW_CELLS} cells."
            )));
        }
        let max_chars = u64::from(call.max_chars).min(MAX_WINDOW_CHARS / cells.max(1)) as usize;
        let mut window = Window::new(applied.number, rows.clone());
        let mut printer = Printer::new(&applied.zone);
        let stretches = stretches(&result, rows, &mut window.failure)?;
        let hidden = result.hidden();
        for path in &call.columns {
            let column = hidden.column(result.rows.columns(), path)?;
            for stretch in &stretches {
                let (batch, rows) = match stretch {
                    Stretch::Loaded(batch, rows) => (batch, rows),
                    Stretch::Missing(cell) => {
                        window.push(*cell);
                        continue;
                    }
                };
                if let Some(highlighter) = result.highlighter.get() {
                    for row in rows.clone() {
                        window.push_tint(highlighter.tint(batch, row, path));
                    }
                }
                let array = hidden.array(array_at(batch, path, rows.clone())?, path)?;
                // A pivot is one batch, so these are the numbers of its rows.
                let mut numbers = rows.start as u32..;
                printer.for_each_preview(&column, &array, max_chars, |preview| {
                    let mut label = None;
                    if let Some((pivot, row)) = result.pivot().zip(numbers.next()) {
                        let is_total = pivot.is_total_row(row) || pivot.is_total_column(path);
                        window.push_tint(is_total.then_some(Tint::Total));
                        label = pivot.label(row, path);
                    }
                    window.push(match preview {
                        None => label.map_or(Cell::Null, Cell::Text),
                        Some((text, true)) => Cell::Cut(text),
                        Some((text, false)) => Cell::Text(text),
                    });
                })?;
            }
        }
        Ok(window)
    }
}

fn stretches(
    result: &OpenResult,
    rows: Range<u64>,
    failure: &mut Option<Error>,
) -> Result<Vec<Stretch>> {
    if result.applied().table().is_some() {
        let one = |(batch, row)| Stretch::Loaded(batch, row..row + 1);
        return rows.map(|row| result.row(row).map(one)).collect();
    }
    let (mut stretches, mut row) = (Vec::new(), rows.start);
    let scrolled = result.scrolled();
    while row < rows.end {
        let (stretch, next) = match scrolled.lookup(row) {
            Lookup::Loaded { first_row, batch } => {
                let end = rows.end.min(first_row + batch.num_rows() as u64);
                (
                    Stretch::Loaded(batch, (row - first_row) as usize..(end - first_row) as usize),
                    end,
                )
            }
            Lookup::Failed(error) => {
                failure.get_or_insert(error);
                (Stretch::Missing(Cell::Failed), row + 1)
            }
            Lookup::Absent => (Stretch::Missing(Cell::Absent), row + 1),
        };
        stretches.push(stretch);
        row = next;
    }
    Ok(stretches)
}
