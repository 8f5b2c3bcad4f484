//! Lays the differences out as a table.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, Int64Array, NullArray, RecordBatch, StringArray,
    builder::{ListBuilder, StringBuilder},
    new_null_array,
};
use arrow_select::interleave::interleave;
use foldhash::HashMap;

use super::{
    DiffHighlighter, SIDE_NAMES,
    alignment::read_as,
    comparator::Comparator,
    highlight::Role,
    matching::Entry,
    sides::{BatchRow, Sides},
};
use crate::{
    Result,
    data::{
        Column, Kind,
        arrays::{arrow_error, batch_of, bytes_in, memory_of},
    },
    result::{Report, Table, Work, WorkStage},
};

/// The differences are a copy, which must fit in memory beside both sides.
const MAX_BYTES: usize = 512 << 20;
const BATCH_BYTES: usize = 8 << 20;
/// How many columns come before the values: the kind, and the columns that changed.
const LEADING_COLUMNS: usize = 2;

pub(super) struct Listing<'a> {
    sides: &'a Sides,
    report: &'a Report,
    /// The pair that each column of values is from, and its side. Where the sides never differ,
    /// they share one column.
    values: Vec<(usize, Option<usize>)>,
}

/// Where the values of some differences are.
struct TakeIndices {
    /// The batches that hold them, after one that gives their type. Empty if the side has none.
    batches: Vec<usize>,
    /// Each value's position in `batches`, where 0 is NULL, and its row there.
    places: Vec<BatchRow>,
}

impl<'a> Listing<'a> {
    /// Keys come first, then the columns in which something changed.
    pub(super) fn new(sides: &'a Sides, report: &'a Report) -> Self {
        let mut order: Vec<_> = (0..sides.pairs.len()).collect();
        order.sort_by_key(|&at| (!sides.pairs[at].key, report.columns[at].changed == 0));
        let columns_of = |at: usize| {
            let pair = &sides.pairs[at];
            let found = &report.columns[at];
            let is_shared = pair.same_arrow_type && found.types.is_none() && found.changed == 0;
            let sides = if is_shared { &[None][..] } else { &[Some(0), Some(1)] };
            sides.iter().map(move |side| (at, *side))
        };
        Self { sides, report, values: order.into_iter().flat_map(columns_of).collect() }
    }

    /// The table, and a sentence if it had to stop short.
    pub(super) async fn table(
        &self,
        entries: &[Entry],
        work: &mut Work<'_>,
    ) -> Result<(Table, Option<String>)> {
        let mut batches = Vec::new();
        let mut bytes = 0;
        let mut listed = 0;
        while listed < entries.len() && bytes < MAX_BYTES {
            let batch = self.batch(self.next_batch(&entries[listed..]))?;
            let size = memory_of(&batch);
            bytes += size;
            listed += batch.num_rows();
            batches.push(batch);
            work.step(size / 4, WorkStage::Writing, listed, entries.len()).await;
        }
        // Even a table without rows needs its Arrow types.
        if batches.is_empty() {
            batches.push(self.batch(&[])?);
        }
        let truncation = (listed < entries.len()).then(|| {
            let all = entries.len();
            format!("Only the first {listed} of {all} differences fit here. The counts cover all.")
        });
        Ok((Table::new(self.columns().into(), batches)?, truncation))
    }

    pub(super) fn highlighter(&self) -> DiffHighlighter {
        let role = |(at, &(pair, side)): (usize, &(usize, Option<usize>))| {
            let Some(side) = side else { return Role::Shared };
            let pair = &self.sides.pairs[pair];
            let columns = Box::new(read_as(&pair.columns));
            Role::Value {
                side,
                left: LEADING_COLUMNS + at - side,
                columns,
                tolerance: pair.tolerance,
            }
        };
        let roles =
            [Role::Kind, Role::Plain].into_iter().chain(self.values.iter().enumerate().map(role));
        DiffHighlighter::new(roles.chain([Role::RowNumber(0), Role::RowNumber(1)]).collect())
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

    /// The first of `entries` whose values make one batch: at least one.
    fn next_batch<'e>(&self, entries: &'e [Entry]) -> &'e [Entry] {
        let is_flat = |array: Option<&ArrayRef>| array.is_none_or(|a| a.data_type().is_primitive());
        let pairs = self.sides.pairs.iter().map(|pair| &pair.arrays);
        let variable_width: Vec<_> =
            pairs.filter(|all| !is_flat(all.first()) || !is_flat(all.last())).collect();
        let mut bytes = 0;
        let has_room = |entry: &&Entry| {
            let before = bytes;
            bytes += 16 * (self.values.len() + 2 * LEADING_COLUMNS);
            for (batch, row) in
                entry.rows.iter().flatten().map(|row| self.sides.place(*row as usize))
            {
                bytes += variable_width
                    .iter()
                    .map(|all| bytes_in(&all[batch], row..row + 1))
                    .sum::<usize>();
            }
            before < BATCH_BYTES
        };
        &entries[..entries.iter().take_while(has_room).count()]
    }

    fn batch(&self, entries: &[Entry]) -> Result<RecordBatch> {
        let kinds = StringArray::from_iter_values(entries.iter().map(|entry| entry.kind.text()));
        let leading: [ArrayRef; LEADING_COLUMNS] = [Arc::new(kinds), self.changed_columns(entries)];
        let numbers = [0, 1].map(|side| {
            let first = self.sides.rows(side).start as i64;
            let number = |entry: &Entry| Some(i64::from(entry.rows[side]?) - first + 1);
            Ok(Arc::new(Int64Array::from_iter(entries.iter().map(number))) as ArrayRef)
        });
        let [either, left, right] =
            [None, Some(0), Some(1)].map(|side| self.take_indices(side, entries));
        let take_indices = |side: Option<usize>| side.map_or(&either, |side| [&left, &right][side]);
        let values =
            self.values.iter().map(|&(pair, side)| self.values_of(pair, take_indices(side)));
        batch_of(leading.into_iter().map(Ok).chain(values).chain(numbers))
    }

    fn changed_columns(&self, entries: &[Entry]) -> ArrayRef {
        let mut lists = ListBuilder::new(StringBuilder::new());
        let mut comparator = Comparator::new();
        let pairs = self.sides.pairs.iter().zip(&self.report.columns);
        let changed_pairs: Vec<_> = pairs.filter(|(_, found)| found.changed > 0).collect();
        for entry in entries {
            let places = entry.rows.map(|row| Some(self.sides.place(row? as usize)));
            let both = places[0].zip(places[1]);
            for (pair, found) in &changed_pairs {
                if both.is_some_and(|(left, right)| !pair.is_same(left, right, &mut comparator)) {
                    lists.values().append_value(&found.name);
                }
            }
            lists.append(both.is_some());
        }
        Arc::new(lists.finish())
    }

    /// The rows of one side, or of whichever side has the row.
    fn take_indices(&self, side: Option<usize>, entries: &[Entry]) -> TakeIndices {
        let all = 0..self.sides.batches[1].end;
        let mut batches =
            Vec::from_iter(side.map_or(all, |side| self.sides.batches[side].clone()).next());
        let mut positions = HashMap::default();
        let pick = |Entry { rows, .. }: &Entry| {
            let row = side.map_or(rows[0].or(rows[1]), |side| rows[side]);
            let Some((batch, row)) = row.map(|row| self.sides.place(row as usize)) else {
                return (0, 0);
            };
            let add = || {
                batches.push(batch);
                batches.len() - 1
            };
            (*positions.entry(batch).or_insert_with(add), row)
        };
        let places = entries.iter().map(pick).collect();
        TakeIndices { batches, places }
    }

    fn values_of(
        &self,
        pair: usize,
        TakeIndices { batches, places }: &TakeIndices,
    ) -> Result<ArrayRef> {
        let mut arrays = batches.iter().map(|batch| &*self.sides.pairs[pair].arrays[*batch]);
        let Some(typed) = arrays.next() else { return Ok(Arc::new(NullArray::new(places.len()))) };
        let null = new_null_array(typed.data_type(), 1);
        let sources: Vec<&dyn Array> = [&*null].into_iter().chain(arrays).collect();
        interleave(&sources, places).map_err(arrow_error)
    }
}
