//! The text of a rectangle of cells.

use std::ops::Range;

use arrow_array::RecordBatch;

use super::Shown;
use crate::{
    Error, Result,
    protocol::*,
    result::{
        Cell, Lookup, Window,
        arrays::array_at,
        text::Printer,
        value::{Reader, Value},
    },
    workbench::{Answer, Workbench},
};

const MAX_WINDOW_CELLS: u64 = 100_000;
const MAX_WINDOW_CHARS: u64 = 16_000_000;

/// Rows of a window that have something in common.
enum Stretch {
    Loaded(RecordBatch, Range<usize>),
    Missing(Cell<'static>),
}

impl Answer for GetWindow {
    async fn answer(self, bench: &Workbench) -> Result<Window> {
        let shown = bench.shown(&self.job)?;
        let (arranged, end) = (shown.arranged(), self.rows.end.min(shown.state().rows));
        let rows = self.rows.start.min(end)..end;
        let cells = (rows.end - rows.start).saturating_mul(self.columns.len().max(1) as u64);
        if cells > MAX_WINDOW_CELLS {
            return Err(Error::Invalid(format!(
                "A window holds at most {MAX_WINDOW_CELLS} cells."
            )));
        }
        let max_chars = u64::from(self.max_chars).min(MAX_WINDOW_CHARS / cells.max(1)) as usize;
        let mut window = Window::new(arranged.number, rows.clone());
        let mut printer = Printer::new(&arranged.zone);
        let stretches = stretches(&shown, rows, &mut window.failure)?;
        let hidden = shown.hidden();
        for path in &self.columns {
            let column = hidden.column(shown.results.columns(), path)?;
            for stretch in &stretches {
                let (batch, rows) = match stretch {
                    Stretch::Loaded(batch, rows) => (batch, rows),
                    Stretch::Missing(cell) => {
                        window.push(*cell);
                        continue;
                    }
                };
                if let Some(tinter) = shown.tinter.get() {
                    rows.clone().for_each(|row| window.push_tint(tinter.tint(batch, row, path)));
                }
                let array = hidden.array(array_at(batch, path, rows.clone())?, path)?;
                let reader = Reader::new(&column, &array)?;
                for value in (0..rows.len()).map(|row| reader.get(row)) {
                    let (text, cut) = printer.preview(&value, max_chars);
                    window.push(match value {
                        Value::Null => Cell::Null,
                        _ if cut => Cell::Cut(&text),
                        _ => Cell::Text(&text),
                    });
                }
            }
        }
        Ok(window)
    }
}

fn stretches(shown: &Shown, rows: Range<u64>, failure: &mut Option<Error>) -> Result<Vec<Stretch>> {
    if shown.arranged().table.is_some() {
        let one = |(batch, row)| Stretch::Loaded(batch, row..row + 1);
        return rows.map(|row| shown.row(row).map(one)).collect();
    }
    let (mut stretches, mut row) = (Vec::new(), rows.start);
    while row < rows.end {
        let (stretch, next) = match shown.results.lookup(row) {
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
