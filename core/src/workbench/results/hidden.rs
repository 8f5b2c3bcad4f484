//! Leaving the fields that the user has hidden out of the STRUCTs around them.

use std::{rc::Rc, sync::Arc};

use arrow_array::{Array, ArrayRef, RecordBatch, StructArray, cast::AsArray};
use arrow_schema::Field;

use super::shown::Arranged;
use crate::{
    Result,
    protocol::HideFields,
    result::{
        Column, ColumnPath, Kind,
        arrays::{arrow_error, batch_of, column_at, columns_at},
    },
    workbench::{Answer, Workbench},
};

/// In order.
#[derive(Clone, Default, PartialEq)]
pub(super) struct HiddenFields(Rc<[ColumnPath]>);

impl Answer for HideFields {
    async fn answer(mut self, bench: &Workbench) -> Result<()> {
        let shown = bench.shown(&self.job)?;
        columns_at(shown.results.columns(), &self.fields)?;
        self.fields.sort();
        let hidden = HiddenFields(self.fields.into());
        if shown.hidden.replace(hidden.clone()) != hidden {
            // A new number outdates the text that the page holds.
            let number = bench.open_results.tick() as u32;
            shown
                .arranged
                .replace(Rc::new(Arranged { number, ..Arranged::clone(&shown.arranged()) }));
            shown.tell(bench);
        }
        Ok(())
    }
}

impl HiddenFields {
    /// The column that `path` names, without the hidden fields inside it.
    pub(super) fn column(&self, columns: &[Column], path: &ColumnPath) -> Result<Column> {
        let mut column = column_at(columns, path)?;
        self.prune(&mut column, path);
        Ok(column)
    }

    pub(super) fn columns(&self, columns: &[Column], paths: &[ColumnPath]) -> Result<Vec<Column>> {
        paths.iter().map(|path| self.column(columns, path)).collect()
    }

    /// The values of the column that `path` names, without the hidden fields inside them.
    pub(super) fn array(&self, array: ArrayRef, path: &ColumnPath) -> Result<ArrayRef> {
        let Some(whole) = array.as_struct_opt().filter(|_| self.any_inside(path)) else {
            return Ok(array);
        };
        let (mut fields, mut arrays) = (Vec::new(), Vec::new());
        for (position, (field, values)) in whole.fields().iter().zip(whole.columns()).enumerate() {
            let path = path.field(position);
            if !self.contains(&path) {
                let values = self.array(values.clone(), &path)?;
                fields.push(Field::clone(field).with_data_type(values.data_type().clone()));
                arrays.push(values);
            }
        }
        let nulls = whole.nulls().cloned();
        let pruned = StructArray::try_new_with_length(fields.into(), arrays, nulls, whole.len());
        Ok(Arc::new(pruned.map_err(arrow_error)?))
    }

    /// Like [`Self::array`], for a batch of the columns that `paths` name.
    pub(super) fn batch(&self, batch: RecordBatch, paths: &[ColumnPath]) -> Result<RecordBatch> {
        if self.0.is_empty() {
            return Ok(batch);
        }
        batch_of(batch.columns().iter().zip(paths).map(|(it, path)| self.array(it.clone(), path)))
    }

    fn prune(&self, column: &mut Column, path: &ColumnPath) {
        if self.any_inside(path)
            && let Kind::Struct(fields) = &mut column.kind
        {
            for (position, mut field) in std::mem::take(fields).into_iter().enumerate() {
                let path = path.field(position);
                if !self.contains(&path) {
                    self.prune(&mut field, &path);
                    fields.push(field);
                }
            }
        }
    }

    fn contains(&self, path: &ColumnPath) -> bool {
        self.0.binary_search(path).is_ok()
    }

    fn any_inside(&self, path: &ColumnPath) -> bool {
        let next = self.0.get(self.0.partition_point(|hidden| hidden <= path));
        next.is_some_and(|hidden| hidden.0.starts_with(&path.0))
    }
}
