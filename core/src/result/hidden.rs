//! Leaving the fields that the user has hidden out of the STRUCTs around them.

use std::{rc::Rc, sync::Arc};

use arrow_array::{Array, ArrayRef, RecordBatch, StructArray, cast::AsArray};
use arrow_schema::Field;

use crate::{
    Result,
    data::{
        Column, ColumnPath, Kind,
        arrays::{arrow_error, batch_of, column_at},
        leaves,
    },
};

/// The fields that a view leaves out of the STRUCTs around them.
#[derive(Clone, Default, PartialEq)]
pub struct HiddenFields {
    /// In order.
    fields: Rc<[ColumnPath]>,
    /// The STRUCTs that are shown as one column.
    collapsed: Rc<[ColumnPath]>,
    /// The columns that a search passes over, in order.
    unsearched: Rc<[ColumnPath]>,
}

impl HiddenFields {
    /// `collapsed` names the STRUCTs that a search reads as one cell each.
    pub fn new(mut fields: Vec<ColumnPath>, collapsed: Vec<ColumnPath>) -> Self {
        fields.sort();
        Self { fields: fields.into(), collapsed: collapsed.into(), unsearched: Rc::default() }
    }

    /// The same, for a search that passes over these hidden `columns` and all that is in them.
    pub fn with_hidden_columns(self, mut columns: Vec<ColumnPath>) -> Self {
        columns.sort();
        Self { unsearched: columns.into(), ..self }
    }

    /// Whether each cell has the same text under both.
    pub fn gives_cells_like(&self, other: &Self) -> bool {
        (&self.fields, &self.collapsed) == (&other.fields, &other.collapsed)
    }

    /// The columns whose cells show: the collapsed STRUCTs, and every leaf outside them, unless it
    /// is hidden.
    pub(super) fn cell_paths(&self, columns: &[Column]) -> Vec<ColumnPath> {
        let (_, mut paths) = leaves(columns);
        paths.retain(|leaf| !self.collapsed.iter().any(|outer| leaf.0.starts_with(&outer.0)));
        paths.retain(|leaf| !self.is_unsearched(leaf));
        paths.extend_from_slice(&self.collapsed);
        paths
    }

    /// The column that `path` names, without the hidden fields inside it.
    pub fn column(&self, columns: &[Column], path: &ColumnPath) -> Result<Column> {
        let mut column = column_at(columns, path)?;
        self.prune(&mut column, path);
        Ok(column)
    }

    /// [`column`](Self::column) for each path.
    pub fn columns(&self, columns: &[Column], paths: &[ColumnPath]) -> Result<Vec<Column>> {
        paths.iter().map(|path| self.column(columns, path)).collect()
    }

    /// The values of the column that `path` names, without the hidden fields inside them.
    pub fn array(&self, array: ArrayRef, path: &ColumnPath) -> Result<ArrayRef> {
        let Some(whole) = array.as_struct_opt().filter(|_| self.any_inside(path)) else {
            return Ok(array);
        };
        let mut fields = Vec::new();
        let mut arrays = Vec::new();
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
    pub fn batch(&self, batch: RecordBatch, paths: &[ColumnPath]) -> Result<RecordBatch> {
        if self.fields.is_empty() {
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

    fn is_unsearched(&self, path: &ColumnPath) -> bool {
        let up_to = self.unsearched.partition_point(|hidden| hidden <= path);
        self.unsearched[..up_to].last().is_some_and(|hidden| path.0.starts_with(&hidden.0))
    }

    fn contains(&self, path: &ColumnPath) -> bool {
        self.fields.binary_search(path).is_ok()
    }

    fn any_inside(&self, path: &ColumnPath) -> bool {
        let next = self.fields.get(self.fields.partition_point(|hidden| hidden <= path));
        next.is_some_and(|hidden| hidden.0.starts_with(&path.0))
    }
}
