//! The rows and columns of totals, wherever a pivot is shown, sorted or sent.
//!
//! A total has NULL in the fields that it covers, so that these keep their types. Each way out
//! must tell it from a group of NULLs: by a label for people, and by a column for programs.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, StringArray, StructArray, UInt8Array};
use arrow_schema::Field;

use super::Pivot;
use crate::{
    Result,
    data::{
        Column, ColumnPath, Kind, Subtype,
        arrays::{arrow_error, batch_of},
    },
    result::{Results, Table},
};

impl Pivot {
    /// Whether a row of its table is a total or a subtotal.
    pub fn is_total_row(&self, row: u32) -> bool {
        self.rows.total_label(row as usize).is_some()
    }

    /// Whether a column of its table is a total or a subtotal.
    pub fn is_total_column(&self, path: &ColumnPath) -> bool {
        self.line_of(path).is_some_and(|line| self.columns.total_label(line).is_some())
    }

    /// The columns of its first value, one for each heading that is no total. None without headings.
    pub fn series(&self) -> Vec<ColumnPath> {
        let all = self.rows.keys.len()..self.table.columns().len();
        let firsts = all.step_by(self.spec.values.len().max(1)).map(ColumnPath::top);
        firsts.filter(|path| !self.spec.columns.is_empty() && !self.is_total_column(path)).collect()
    }

    /// What its [`series`](Self::series) hold, such as `Sum of price`.
    pub fn measure(&self) -> &str {
        &self.measure
    }

    /// `paths` without the columns of totals, unless those are its only figures.
    pub fn without_total_columns(&self, mut paths: Vec<ColumnPath>) -> Vec<ColumnPath> {
        if paths.iter().any(|path| self.line_of(path).is_some() && !self.is_total_column(path)) {
            paths.retain(|path| !self.is_total_column(path));
        }
        paths
    }

    /// A batch of these `rows` of its table, without those that are totals.
    pub fn without_total_rows(&self, batch: &RecordBatch, rows: &[u32]) -> Result<RecordBatch> {
        let kept = rows.iter().map(|row| Some(!self.is_total_row(*row))).collect();
        arrow_select::filter::filter_record_batch(batch, &kept)
            .map_err(crate::data::arrays::arrow_error)
    }

    /// The line of the columns' axis to which a column of figures belongs.
    pub(super) fn line_of(&self, path: &ColumnPath) -> Option<usize> {
        let position = (*path.0.first()? as usize).checked_sub(self.rows.keys.len())?;
        Some(position / self.spec.values.len().max(1)).filter(|line| *line < self.columns.len())
    }

    /// `Total` or `Subtotal`, for the cell that says that its row is one.
    pub fn label(&self, row: u32, path: &ColumnPath) -> Option<&'static str> {
        let row = row as usize;
        let depth = self.rows.depth(row);
        let label = self.rows.total_label(row).filter(|_| path.0 == [depth as u32])?;
        Some(match (self.has_row_like_total, depth) {
            (false, _) => label,
            (true, 0) => "Total (all rows)",
            (true, _) => "Subtotal (of the group)",
        })
    }

    /// Whether any of its rows is a total or a subtotal.
    pub fn has_total_rows(&self) -> bool {
        self.rows.len().checked_sub(1).is_some_and(|last| self.is_total_row(last as u32))
    }

    /// A view of its table without the rows of totals, which would count everything twice.
    pub fn without_totals(&self, view: &Table) -> Table {
        view.retaining(|row| !self.is_total_row(row))
    }

    /// A sorted view of its table, with each total back after the rows that it covers. Subtotals
    /// are sorted among each other, and take their rows along.
    pub fn with_totals_in_place(&self, view: Table) -> Table {
        if !self.has_total_rows() {
            return view;
        }
        let count = self.rows.len();
        let fields = self.rows.keys.len();
        let mut shown: Vec<u32> = (0..view.row_count()).map(|at| view.row_number(at)).collect();
        // Rows that are filtered out follow the others.
        let mut ranks: Vec<u32> = (count as u32..).take(count).collect();
        for (rank, row) in (0..).zip(&shown) {
            ranks[*row as usize] = rank;
        }
        // A row's key has the rank of each subtotal above it, then its own.
        let mut keys = vec![u32::MAX; count * fields];
        let mut path = vec![0; fields];
        for (row, key) in keys.chunks_mut(fields).enumerate().rev() {
            if let Some(last) = self.rows.depth(row).checked_sub(1) {
                path[last] = ranks[row];
                key[..=last].copy_from_slice(&path[..=last]);
            }
        }
        shown.sort_by_key(|row| &keys[*row as usize * fields..][..fields]);
        view.with_rows_in_order(shown)
    }

    /// What `column` becomes in [`labelled`](Self::labelled).
    pub fn labelled_column(&self, column: &Column, path: &ColumnPath) -> Column {
        if !self.is_field(path) {
            return column.clone();
        }
        let members = vec![column.clone(), Column::new("total", "VARCHAR", Kind::Text)];
        Column::new(&column.name, &column.type_name, Kind::Other)
            .with_subtype(Subtype::Union(members))
    }

    /// `batch` with each [`label`](Self::label) in its cell. It holds `paths` of the table's `rows`.
    pub fn labelled(
        &self,
        batch: &RecordBatch,
        paths: &[ColumnPath],
        rows: &[u32],
    ) -> Result<RecordBatch> {
        let label = |(values, path): (&ArrayRef, &ColumnPath)| -> Result<ArrayRef> {
            if !self.is_field(path) {
                return Ok(values.clone());
            }
            let labels: StringArray = rows.iter().map(|row| self.label(*row, path)).collect();
            let tags = UInt8Array::from_iter_values(labels.iter().map(|it| it.is_some().into()));
            let is_valid = |at| labels.is_valid(at) || values.is_valid(at);
            let nulls = (0..rows.len()).map(is_valid).collect();
            let arrays: Vec<ArrayRef> = vec![Arc::new(tags), values.clone(), Arc::new(labels)];
            let fields =
                arrays.iter().map(|it| Field::new("", it.data_type().clone(), true)).collect();
            Ok(Arc::new(StructArray::try_new(fields, arrays, Some(nulls)).map_err(arrow_error)?))
        };
        batch_of(batch.columns().iter().zip(paths).map(label))
    }

    /// Whether `paths` has every column that a [`label`](Self::label) can be in.
    pub fn can_label(&self, paths: &[ColumnPath]) -> bool {
        (0..self.rows.keys.len()).all(|field| paths.contains(&ColumnPath::top(field)))
    }

    fn is_field(&self, path: &ColumnPath) -> bool {
        matches!(path.0[..], [position] if (position as usize) < self.rows.keys.len())
    }

    /// The column that [`flagged`](Self::flagged) adds.
    pub fn flag_column() -> Column {
        Column::new("total_over", "VARCHAR", Kind::Text)
    }

    /// `batch`, which holds the table's `rows`, with a last column that names the fields which each
    /// total covers. It is NULL in the other rows.
    pub fn flagged(&self, batch: &RecordBatch, rows: &[u32]) -> Result<RecordBatch> {
        let names: Vec<_> = self.rows.keys.iter().map(|(column, _)| &*column.name).collect();
        let covered = |row: &u32| {
            self.is_total_row(*row).then(|| names[self.rows.depth(*row as usize)..].join(", "))
        };
        let flags: ArrayRef = Arc::new(rows.iter().map(covered).collect::<StringArray>());
        batch_of(batch.columns().iter().cloned().chain([flags]).map(Ok))
    }

    /// Its whole table, [`flagged`](Self::flagged).
    pub fn flagged_rows(&self, truncation: Option<String>) -> Result<Results> {
        let columns = self.table.columns().iter().cloned().chain([Self::flag_column()]).collect();
        let flag = |(start, batch): (u32, &RecordBatch)| {
            self.flagged(batch, &Vec::from_iter((start..).take(batch.num_rows())))
        };
        let batches = self.table.whole_batches().map(flag).collect::<Result<Vec<_>>>()?;
        Ok(Results::in_memory(columns, batches, truncation))
    }
}
