//! Rows that are all in memory, perhaps filtered and sorted. The batches are never copied: a
//! filter or a sort is a list of row numbers.

use std::{ops::Range, rc::Rc};

use arrow_array::{Array, ArrayRef, RecordBatch, UInt32Array};
use arrow_select::{interleave::interleave, take::take_record_batch};
use foldhash::HashMap;

use super::HiddenFields;
use crate::{
    Error, Result,
    data::{
        Column, ColumnPath,
        arrays::{array_at, arrow_error, batch_of, bytes_in, effort_of, memory_of, part_of},
        value::Reader,
    },
};

/// The most that is copied at a time to bring scattered rows together.
const GATHER_BYTES: usize = 4 << 20;

/// The rows of a result, in the order of a view. Clones share them.
#[derive(Clone)]
pub struct Table {
    columns: Rc<[Column]>,
    batches: Rc<[RecordBatch]>,
    /// The number of each batch's first row, then the count of all.
    starts: Rc<[u32]>,
    /// The rows that pass the filters, in rising order. `None` is all.
    matching: Option<Rc<Vec<u32>>>,
    /// The same rows as they are sorted.
    order: Option<Rc<Vec<u32>>>,
    /// What its filters, order and profiles do not see.
    hidden: HiddenFields,
    /// The memory of its batches, if they are not those of a result.
    copied_bytes: u64,
}

/// The matching rows of one column in one batch.
pub(super) struct Part<'a> {
    pub reader: Reader,
    pub effort: usize,
    rows: Range<u32>,
    matching: Option<&'a [u32]>,
}

impl Part<'_> {
    /// The rows to read from `reader`.
    pub(super) fn rows(&self) -> impl ExactSizeIterator<Item = usize> {
        let count = self.matching.map_or(self.rows.len(), <[u32]>::len);
        (0..count).map(|at| self.matching.map_or(at, |rows| (rows[at] - self.rows.start) as usize))
    }
}

impl Table {
    /// All rows of `batches` in order. The batches must be of the same Arrow types.
    pub fn new(columns: Rc<[Column]>, batches: Vec<RecordBatch>) -> Result<Self> {
        let mut starts = vec![0_u32];
        for (start, batch) in batches.iter().enumerate() {
            let rows = u32::try_from(batch.num_rows()).ok();
            let end = rows.and_then(|rows| rows.checked_add(starts[start]));
            starts.push(end.ok_or(Error::Invalid("There are too many rows to hold.".into()))?);
        }
        let batches = batches.into();
        let starts = starts.into();
        Ok(Self {
            columns,
            batches,
            starts,
            matching: None,
            order: None,
            hidden: HiddenFields::default(),
            copied_bytes: 0,
        })
    }

    /// Like `new`, for batches that no result holds.
    pub(super) fn of_copies(columns: Rc<[Column]>, batches: Vec<RecordBatch>) -> Result<Self> {
        let copied_bytes = batches.iter().map(|batch| memory_of(batch) as u64).sum();
        Ok(Self { copied_bytes, ..Self::new(columns, batches)? })
    }

    /// The same rows, to be filtered, sorted and profiled as the grid shows them.
    pub fn without(self, hidden: HiddenFields) -> Self {
        Self { hidden, ..self }
    }

    /// The fields that it leaves out.
    pub fn hidden(&self) -> &HiddenFields {
        &self.hidden
    }

    /// A column without its hidden fields.
    pub(super) fn column(&self, path: &ColumnPath) -> Result<Column> {
        self.hidden.column(&self.columns, path)
    }

    /// That column's values in some rows of one of the batches.
    pub(super) fn array(
        &self,
        batch: &RecordBatch,
        path: &ColumnPath,
        rows: Range<usize>,
    ) -> Result<ArrayRef> {
        self.hidden.array(array_at(batch, path, rows)?, path)
    }

    /// Its columns.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// How many rows pass its filters.
    pub fn row_count(&self) -> usize {
        self.matching.as_ref().map_or(self.starts[self.batches.len()] as usize, |rows| rows.len())
    }

    /// Some of its rows and columns, in order. Rows past the last are left out.
    pub fn batches<'a>(
        &'a self,
        rows: Range<u64>,
        paths: &'a [ColumnPath],
    ) -> impl Iterator<Item = Result<RecordBatch>> + 'a {
        let [mut at, end] = [rows.start, rows.end].map(|n| n.min(self.row_count() as u64) as usize);
        std::iter::from_fn(move || {
            let rows = Some(at..end).filter(|rows| !rows.is_empty())?;
            let batch = match self.shown() {
                Some(shown) => self.gather(&shown[rows], paths),
                None => {
                    let (batch, first) = self.locate(at);
                    part_of(batch, paths, first..batch.num_rows().min(first + rows.len()))
                }
            };
            at = batch.as_ref().map_or(end, |batch| at + batch.num_rows());
            Some(batch)
        })
    }

    /// Some columns of the rows that pass its filters, in the result's own order. That is quicker
    /// to read than a sort's.
    pub fn unsorted_batches<'a>(
        &'a self,
        paths: &'a [ColumnPath],
    ) -> impl Iterator<Item = Result<RecordBatch>> + 'a {
        self.whole_batches().map(|(start, batch)| {
            let part = part_of(batch, paths, 0..batch.num_rows())?;
            let Some(matching) = self.matching_in(start..start + batch.num_rows() as u32) else {
                return Ok(part);
            };
            let rows = UInt32Array::from_iter_values(matching.iter().map(|row| row - start));
            take_record_batch(&part, &rows).map_err(arrow_error)
        })
    }

    /// The number in the result of the row shown at `position`.
    pub fn row_number(&self, position: usize) -> u32 {
        self.shown().map_or(position as u32, |rows| rows[position])
    }

    /// The memory that it takes besides that of its result.
    pub fn own_bytes(&self) -> u64 {
        let lists = [&self.matching, &self.order].into_iter().flatten();
        self.copied_bytes + lists.map(|rows| 4 * rows.len() as u64).sum::<u64>()
    }

    /// The batch that holds the row shown at `position`, and the row's place in it.
    pub fn locate(&self, position: usize) -> (&RecordBatch, usize) {
        let (batch, row) = self.place(self.row_number(position));
        (&self.batches[batch], row)
    }

    /// One cell of the row shown at `position`, as row 0 of a reader.
    pub(super) fn cell(&self, position: usize, path: &ColumnPath) -> Result<Reader> {
        let (batch, row) = self.locate(position);
        Reader::new(&self.column(path)?, &self.array(batch, path, row..row + 1)?)
    }

    /// Every batch with the number of its first row, whatever the filters.
    pub(super) fn whole_batches(&self) -> impl Iterator<Item = (u32, &RecordBatch)> {
        self.starts.iter().copied().zip(&*self.batches)
    }

    /// The matching rows of a column, in the result's own order.
    pub(super) fn parts(&self, path: &ColumnPath) -> Result<Vec<Part<'_>>> {
        let column = self.column(path)?;
        let part = |(start, batch): (u32, &RecordBatch)| {
            let array = self.array(batch, path, 0..batch.num_rows())?;
            let rows = start..start + batch.num_rows() as u32;
            let matching = self.matching_in(rows.clone());
            let reader = Reader::new(&column, &array)?;
            Ok(Part { reader, effort: effort_of(&array), rows, matching })
        };
        self.whole_batches().map(part).collect()
    }

    /// Only these rows, which must be ascending, without any sort.
    pub(super) fn with_matching(&self, rows: Option<Vec<u32>>) -> Self {
        Self { matching: rows.map(Rc::new), order: None, ..self.clone() }
    }

    /// The matching rows in another order, given as positions among them.
    pub(super) fn with_order(&self, mut order: Option<Vec<u32>>) -> Self {
        if let Some((order, matching)) = order.as_mut().zip(self.matching.as_ref()) {
            for position in order.iter_mut() {
                *position = matching[*position as usize];
            }
        }
        Self { order: order.map(Rc::new), ..self.clone() }
    }

    /// The matching rows in another order, given by their numbers.
    pub(super) fn with_rows_in_order(self, rows: Vec<u32>) -> Self {
        Self { order: Some(Rc::new(rows)), ..self }
    }

    /// Only those of its rows whose numbers pass `test`, in the same order.
    pub(super) fn retaining(&self, test: impl Fn(u32) -> bool) -> Self {
        let unsorted = self.with_order(None);
        let passing = |table: &Self| {
            let rows = (0..table.row_count()).map(|position| table.row_number(position));
            Rc::new(rows.filter(|row| test(*row)).collect())
        };
        let order = self.order.as_ref().map(|_| passing(self));
        Self { matching: Some(passing(&unsorted)), order, ..unsorted }
    }

    /// Those of `rows` that pass the filters, unless there are no filters.
    fn matching_in(&self, rows: Range<u32>) -> Option<&[u32]> {
        let matching = self.matching.as_ref()?;
        let first_from = |row| matching.partition_point(|other| *other < row);
        Some(&matching[first_from(rows.start)..first_from(rows.end)])
    }

    fn shown(&self) -> Option<&[u32]> {
        self.order.as_ref().or(self.matching.as_ref()).map(|rows| &rows[..])
    }

    fn place(&self, row: u32) -> (usize, usize) {
        let batch = self.starts.partition_point(|start| *start <= row) - 1;
        (batch, (row - self.starts[batch]) as usize)
    }

    /// Copies the first of `rows` into one batch: at least one, and up to `GATHER_BYTES`.
    fn gather(&self, rows: &[u32], paths: &[ColumnPath]) -> Result<RecordBatch> {
        let mut sources: Vec<RecordBatch> = Vec::new();
        let mut source_of = HashMap::default();
        let mut picks = Vec::new();
        let mut bytes = 0;
        for &row in rows {
            let (batch, row) = self.place(row);
            let source = *source_of.entry(batch).or_insert(sources.len());
            if source == sources.len() {
                let batch = &self.batches[batch];
                sources.push(part_of(batch, paths, 0..batch.num_rows())?);
            }
            picks.push((source, row));
            let size = |array: &dyn Array| {
                if array.data_type().is_primitive() { 8 } else { bytes_in(array, row..row + 1) }
            };
            bytes += sources[source].columns().iter().map(|array| size(&**array)).sum::<usize>();
            if bytes > GATHER_BYTES {
                break;
            }
        }
        batch_of((0..paths.len()).map(|column| {
            let arrays: Vec<_> = sources.iter().map(|source| &**source.column(column)).collect();
            interleave(&arrays, &picks).map_err(arrow_error)
        }))
    }
}
