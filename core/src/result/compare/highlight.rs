//! Which cells of the differences stand out. It is worked out from each row alone, so it is right
//! in any view.

use arrow_array::{Array, RecordBatch, cast::AsArray};

use super::comparator::Comparator;
use crate::{
    data::{Column, ColumnPath, Kind, value::Reader},
    result::{Difference, Tint, Tolerance},
};

/// What one column of the differences holds.
pub(super) enum Role {
    Kind,
    Plain,
    /// The value of whichever side has the row.
    Shared,
    /// One side of a pair, which is in the columns `left` and `left + 1`.
    Value {
        side: usize,
        left: usize,
        columns: Box<[Column; 2]>,
        tolerance: Tolerance,
    },
    RowNumber(usize),
}

/// Tells how each cell of a list of differences is tinted.
pub struct DiffHighlighter {
    roles: Vec<Role>,
}

impl DiffHighlighter {
    pub(super) fn new(roles: Vec<Role>) -> Self {
        Self { roles }
    }

    /// The tint of a cell in a batch of the differences.
    pub fn tint(&self, batch: &RecordBatch, row: usize, path: &ColumnPath) -> Option<Tint> {
        use Difference::*;
        let text = batch.column(0).as_string_opt::<i32>()?.value(row);
        let kind = Difference::ALL.into_iter().find(|kind| kind.text() == text)?;
        let (missing_side, tint) = match kind {
            Changed => (None, Tint::Changed),
            OnlyLeft => (Some(1), Tint::Left),
            OnlyRight => (Some(0), Tint::Right),
            DuplicateLeft => (Some(1), Tint::Duplicate),
            DuplicateRight => (Some(0), Tint::Duplicate),
        };
        match *self.roles.get(*path.0.first()? as usize)? {
            Role::Kind => Some(tint),
            Role::Plain => missing_side.map(|_| Tint::Void),
            Role::Value { side, .. } | Role::RowNumber(side) if missing_side == Some(side) => {
                Some(Tint::Void)
            }
            Role::Value { side, left, ref columns, tolerance } if kind == Changed => {
                let cell = |at: usize| (&columns[at], &**batch.column(left + at));
                let mut cells = [cell(side), cell(1 - side)];
                let mut tolerance = tolerance;
                for field in &path.0[1..] {
                    let Some(fields) = fields_at(cells, *field as usize, row) else { break };
                    cells = fields;
                    tolerance = Tolerance::None;
                }
                let [a, b] = cells.map(|(column, array)| Reader::new(column, array).ok());
                let a = a?;
                let b = b?;
                let is_same = Comparator::new().is_same(&a.get(row), &b.get(row), tolerance);
                (!is_same).then_some([Tint::Left, Tint::Right][side])
            }
            Role::Value { .. } | Role::Shared | Role::RowNumber(_) => None,
        }
    }
}

type Typed<'a> = (&'a Column, &'a dyn Array);

/// A field of the first STRUCT and the field of that name in the second, if the row has both.
fn fields_at(structs: [Typed<'_>; 2], position: usize, row: usize) -> Option<[Typed<'_>; 2]> {
    let [own, other] = structs.map(|(column, array)| match &column.kind {
        Kind::Struct(fields) if array.is_valid(row) => Some((fields, array.as_struct_opt()?)),
        _ => None,
    });
    let (fields, arrays) = own?;
    let (other_fields, other_arrays) = other?;
    let name = fields.get(position)?.name.to_lowercase();
    let has_same_name =
        |at: &usize| other_fields.get(*at).is_some_and(|f| f.name.to_lowercase() == name);
    let at = [position].into_iter().chain(0..other_fields.len()).find(has_same_name)?;
    Some([
        (&fields[position], arrays.column(position)),
        (&other_fields[at], other_arrays.column(at)),
    ])
}
