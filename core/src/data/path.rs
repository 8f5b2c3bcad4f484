//! How a column, or a field within one, is named.

use serde::{Deserialize, Serialize};

use crate::data::{Column, Kind};

/// A column, or a field within a STRUCT column: the column's position, then each field's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnPath(pub Vec<u32>);

impl ColumnPath {
    /// The column at `position`.
    pub fn top(position: usize) -> Self {
        Self(vec![position as u32])
    }

    /// The field at `position` of this STRUCT.
    pub fn field(&self, position: usize) -> Self {
        Self([&self.0[..], &[position as u32]].concat())
    }

    /// The columns on the way down, outermost first, if the path leads anywhere.
    fn lineage<'a>(&self, mut columns: &'a [Column]) -> Option<Vec<&'a Column>> {
        let step = |&position: &u32| {
            let column = columns.get(position as usize)?;
            columns = if let Kind::Struct(fields) = &column.kind { fields } else { &[] };
            Some(column)
        };
        self.0.iter().map(step).collect::<Option<Vec<_>>>().filter(|lineage| !lineage.is_empty())
    }

    /// The column or field that it names.
    pub fn column<'a>(&self, columns: &'a [Column]) -> Option<&'a Column> {
        self.lineage(columns)?.pop()
    }

    /// Its full name, such as `address.city`.
    pub fn name(&self, columns: &[Column]) -> Option<String> {
        Some(
            self.lineage(columns)?.iter().map(|column| &*column.name).collect::<Vec<_>>().join("."),
        )
    }
}

/// The columns with each STRUCT's fields in its place, under their full names, and their paths.
pub fn leaves(columns: &[Column]) -> (Vec<Column>, Vec<ColumnPath>) {
    type Leaves = (Vec<Column>, Vec<ColumnPath>);
    fn add(columns: &[Column], prefix: &str, parent: &ColumnPath, all: &mut Leaves) {
        for (position, column) in columns.iter().enumerate() {
            let name = [prefix, &column.name].concat();
            let path = parent.field(position);
            match &column.kind {
                Kind::Struct(fields) if !fields.is_empty() => {
                    add(fields, &(name + "."), &path, all)
                }
                _ => {
                    all.0.push(Column { name, ..column.clone() });
                    all.1.push(path);
                }
            }
        }
    }
    let mut all = Leaves::default();
    add(columns, "", &ColumnPath(Vec::new()), &mut all);
    all
}
