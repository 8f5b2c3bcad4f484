//! Lays the differences out as a table.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, Int64Array, NullArray, RecordBatch, StringArray,
    builder::{ListBuilder, StringBuilder},
    new_null_array,
};
use arrow_select::interleave::interleave;

use super::{
    SIDE_NAMES, Tinter,
    matching::Entry,
    meaning::Meaning,
    sides::{Sides, read_as},
    tints::Role,
};
use crate::{
    Result,
    protocol::Stage,
    result::{
        Column, Kind, Report, Table, Work,
        arrays::{arrow_error, batch_of, memory_of},
    },
};

/// The differences are a copy, which must find room beside both sides.
const MAX_BYTES: usize = 512 << 20;
const BATCH_CELLS: usize = 1 << 16;
/// How many columns come before the values: the kind, and the columns that changed.
const LEADING: usize = 2;

pub(super) struct Listing<'a> {
    sides: &'a Sides,
    report: &'a Report,
    /// The pair that each column of values is from, and its side. Where the sides can have no two
    /// values to show, they share one column.
    values: Vec<(usize, Option<usize>)>,
}

impl<'a> Listing<'a> {
    /// Keys come first, then the columns in which something changed.
    pub fn new(sides: &'a Sides, report: &'a Report) -> Self {
        let mut order: Vec<_> = (0..sides.pairs.len()).collect();
        order.sort_by_key(|&at| (!sides.pairs[at].key, report.columns[at].changed == 0));
        let columns_of = |at: usize| {
            let (pair, found) = (&sides.pairs[at], &report.columns[at]);
            let is_shared = pair.held_alike && found.types.is_none() && found.changed == 0;
            let sides = if is_shared { &[None][..] } else { &[Some(0), Some(1)] };
            sides.iter().map(move |side| (at, *side))
        };
        Self { sides, report, values: order.into_iter().flat_map(columns_of).collect() }
    }

    /// The table, and a sentence if it had to stop short.
    pub async fn table(
        &self,
        entries: &[Entry],
        work: &mut Work<'_>,
    ) -> Result<(Table, Option<String>)> {
        let (mut batches, mut bytes, mut listed) = (Vec::new(), 0, 0);
        for entries_in_batch in entries.chunks((BATCH_CELLS / self.values.len()).max(1)) {
            if bytes > MAX_BYTES {
                break;
            }
            let batch = self.batch(entries_in_batch)?;
            let size = memory_of(&batch);
            (bytes, listed) = (bytes + size, listed + batch.num_rows());
            batches.push(batch);
            work.step(size / 4, Stage::Writing, listed, entries.len()).await;
        }
        // Even a table without rows needs its Arrow types.
        if batches.is_empty() {
            batches.push(self.batch(&[])?);
        }
        let cap = (listed < entries.len()).then(|| {
            let all = entries.len();
            format!("Only the first {listed} of {all} differences fit here. The counts cover all.")
        });
        Ok((Table::new(self.columns().into(), batches)?, cap))
    }

    pub fn tinter(&self) -> Tinter {
        let role = |&(pair, side): &(usize, Option<usize>)| {
            let Some(side) = side else { return Role::Shared };
            let left = self.values.iter().position(|(other, _)| *other == pair).unwrap_or_default();
            let pair = &self.sides.pairs[pair];
            let columns = Box::new(read_as(&pair.columns));
            Role::Value { side, left: LEADING + left, columns, tolerance: pair.tolerance }
        };
        let roles = [Role::Kind, Role::Plain].into_iter().chain(self.values.iter().map(role));
        Tinter::new(roles.chain([Role::RowNumber(0), Role::RowNumber(1)]).collect())
    }

    fn columns(&self) -> Vec<Column> {
        let text = |name| Column::new(name, "VARCHAR", Kind::Text);
        let value = |&(pair, side): &(usize, Option<usize>)| {
            let name = &self.report.columns[pair].name;
            let name = side.map_or(name.clone(), |side| format!("{name} ({})", SIDE_NAMES[side]));
            Column { name, ..self.sides.pairs[pair].columns[side.unwrap_or(0)].clone() }
        };
        let changed = Column::new("changed columns", "VARCHAR[]", Kind::List(text("").into()));
        let numbers =
            SIDE_NAMES.map(|side| Column::new(format!("{side} row"), "BIGINT", Kind::Integer));
        let values = self.values.iter().map(value);
        [text("difference"), changed].into_iter().chain(values).chain(numbers).collect()
    }

    fn batch(&self, entries: &[Entry]) -> Result<RecordBatch> {
        let kinds = StringArray::from_iter_values(entries.iter().map(|entry| entry.kind.text()));
        let leading: [ArrayRef; LEADING] = [Arc::new(kinds), self.changed_columns(entries)];
        let numbers = [0, 1].map(|side| {
            let first = self.sides.rows(side).start as i64;
            let number = |entry: &Entry| Some(i64::from(entry.rows[side]?) - first + 1);
            Ok(Arc::new(Int64Array::from_iter(entries.iter().map(number))) as ArrayRef)
        });
        let values = self.values.iter().map(|&(pair, side)| self.values_of(pair, side, entries));
        batch_of(leading.into_iter().map(Ok).chain(values).chain(numbers))
    }

    fn changed_columns(&self, entries: &[Entry]) -> ArrayRef {
        let (mut lists, mut meaning) = (ListBuilder::new(StringBuilder::new()), Meaning::new());
        let pairs = self.sides.pairs.iter().zip(&self.report.columns);
        let suspects: Vec<_> = pairs.filter(|(_, found)| found.changed > 0).collect();
        for entry in entries {
            let places = entry.rows.map(|row| Some(self.sides.place(row? as usize)));
            let both = places[0].zip(places[1]);
            for (pair, found) in &suspects {
                if both.is_some_and(|(left, right)| !pair.is_same(left, right, &mut meaning)) {
                    lists.values().append_value(&found.name);
                }
            }
            lists.append(both.is_some());
        }
        Arc::new(lists.finish())
    }

    /// The values of one side, or of whichever side has the row.
    fn values_of(&self, pair: usize, side: Option<usize>, entries: &[Entry]) -> Result<ArrayRef> {
        let all = 0..self.sides.batches[1].end;
        let batches = side.map_or(all, |side| self.sides.batches[side].clone());
        let arrays = &self.sides.pairs[pair].arrays[batches.clone()];
        let Some(first) = arrays.first() else {
            return Ok(Arc::new(NullArray::new(entries.len())));
        };
        let null = new_null_array(first.data_type(), 1);
        let sources: Vec<&dyn Array> = arrays.iter().chain([&null]).map(|array| &**array).collect();
        let pick = |Entry { rows, .. }: &Entry| {
            let row = side.map_or(rows[0].or(rows[1]), |side| rows[side]);
            let place = row.map(|row| self.sides.place(row as usize));
            place.map_or((arrays.len(), 0), |(batch, row)| (batch - batches.start, row))
        };
        interleave(&sources, &entries.iter().map(pick).collect::<Vec<_>>()).map_err(arrow_error)
    }
}
