//! Which cells of the differences stand out. It is read off each row, so it holds in any view.

use arrow_array::{RecordBatch, cast::AsArray};

use super::meaning::Meaning;
use crate::result::{Column, ColumnPath, Difference, Tint, Tolerance, value::Reader};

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

pub(crate) struct Tinter {
    roles: Vec<Role>,
}

impl Tinter {
    pub(super) fn new(roles: Vec<Role>) -> Self {
        Self { roles }
    }

    /// The tint of a cell in a batch of the differences. A field has that of its STRUCT.
    pub fn tint(&self, batch: &RecordBatch, row: usize, path: &ColumnPath) -> Option<Tint> {
        use Difference::*;
        let text = batch.column(0).as_string_opt::<i32>()?.value(row);
        let kind = Difference::ALL.into_iter().find(|kind| kind.text() == text)?;
        let (lacking, tint) = match kind {
            Changed => (None, Tint::Changed),
            OnlyLeft => (Some(1), Tint::Left),
            OnlyRight => (Some(0), Tint::Right),
            DuplicateLeft => (Some(1), Tint::Duplicate),
            DuplicateRight => (Some(0), Tint::Duplicate),
        };
        match *self.roles.get(*path.0.first()? as usize)? {
            Role::Kind => Some(tint),
            Role::Plain => lacking.map(|_| Tint::Void),
            Role::Value { side, .. } | Role::RowNumber(side) if lacking == Some(side) => {
                Some(Tint::Void)
            }
            Role::Value { side, left, ref columns, tolerance } if kind == Changed => {
                let read = |at: usize| Reader::new(&columns[at], batch.column(left + at)).ok();
                let (a, b) = (read(0)?, read(1)?);
                let is_same = Meaning::new().is_same(&a.get(row), &b.get(row), tolerance);
                (!is_same).then_some([Tint::Left, Tint::Right][side])
            }
            Role::Value { .. } | Role::Shared | Role::RowNumber(_) => None,
        }
    }
}
