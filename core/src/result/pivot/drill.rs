//! The rows behind a cell of a pivot.

use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use futures::Stream;

use super::{
    Pivot,
    axis::{Field, Headings},
    for_each_slice,
};
use crate::{
    Error, Result,
    data::{
        Column, ColumnPath,
        arrays::{array_at, arrow_error, bytes_in},
    },
    result::{HiddenFields, PivotField, Work},
};

const MAX_BYTES: usize = 256 << 20;

/// The value that the rows behind a cell have in one field.
struct Condition<'a> {
    field: &'a PivotField,
    headings: &'a Headings,
    /// The field's place on its axis.
    position: usize,
    line: usize,
}

impl Pivot {
    /// A cell of a field stands for its whole row.
    fn conditions(&self, row: u32, path: &ColumnPath) -> Result<Vec<Condition<'_>>> {
        if row as usize >= self.rows.len() || path.column(self.table.columns()).is_none() {
            return Err(Error::Invalid("The pivot has no such cell.".into()));
        }
        let mut lines = vec![(&self.spec.rows, &self.rows, row as usize)];
        lines.extend(self.line_of(path).map(|line| (&self.spec.columns, &self.columns, line)));
        let mut conditions = Vec::new();
        for (fields, headings, line) in lines {
            let fields = fields.iter().take(headings.depth(line)).enumerate();
            conditions.extend(fields.map(|(position, field)| Condition {
                field,
                headings,
                position,
                line,
            }));
        }
        Ok(conditions)
    }

    /// What the rows behind a cell have in common, such as `carrier = AA`.
    pub fn describe_cell(&self, row: u32, path: &ColumnPath) -> Result<Vec<String>> {
        let describe = |Condition { headings, position, line, .. }| {
            let headings: &Headings = headings;
            let (column, _) = &headings.keys[position];
            Ok(format!("{} = {}", column.name, headings.text(position, line, &self.zone)?))
        };
        self.conditions(row, path)?.into_iter().map(describe).collect()
    }

    /// The rows that went into the cell at a row and a column of its table. `batches` hold the rows
    /// that were pivoted, with all of their `columns`.
    pub async fn rows_behind(
        &self,
        (row, path): (u32, &ColumnPath),
        columns: &[Column],
        hidden: &HiddenFields,
        batches: impl Stream<Item = Result<RecordBatch>>,
        total: Option<u64>,
        work: &mut Work<'_>,
    ) -> Result<Vec<RecordBatch>> {
        // Rows are grouped just as before, but the cell's values come first, and so have the id 0.
        let mut fields = Vec::new();
        for Condition { field, headings, position, line } in self.conditions(row, path)? {
            let mut groups =
                Field::new(&hidden.column(columns, &field.column)?, field.part, &self.zone)?;
            groups.add_keys(&headings.keys[position].1.slice(line, 1))?;
            fields.push((&field.column, groups));
        }
        let mut found = Vec::new();
        let mut bytes = 0;
        let collect = |batch: RecordBatch| {
            let mut keep = vec![true; batch.num_rows()];
            for (path, groups) in &mut fields {
                let array = hidden.array(array_at(&batch, path, 0..batch.num_rows())?, path)?;
                for (keep, id) in keep.iter_mut().zip(groups.add(&array)?) {
                    *keep &= id == 0;
                }
            }
            let rows =
                filter_record_batch(&batch, &BooleanArray::from(keep)).map_err(arrow_error)?;
            bytes += rows.columns().iter().map(|it| bytes_in(it, 0..it.len())).sum::<usize>();
            if bytes > MAX_BYTES {
                return Err(Error::Invalid(format!(
                    "The rows behind this cell take more than {} MiB. Filter the result to see them.",
                    MAX_BYTES >> 20
                )));
            }
            if rows.num_rows() > 0 || found.is_empty() {
                found.push(rows);
            }
            Ok(())
        };
        for_each_slice(batches, total, work, collect).await?;
        Ok(found)
    }
}
