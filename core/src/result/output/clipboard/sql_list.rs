//! A selection as the list that follows SQL's `IN`.

use foldhash::HashSet;

use crate::{
    Error, Result,
    data::{Column, value::Value},
    result::{
        literal::Literals,
        output::{Encoder, Slice},
    },
    sql::Dialect,
};

/// NULL is left out: `IN` never finds it, and with it `NOT IN` finds nothing.
pub(super) struct SqlList<'a> {
    columns: &'a [Column],
    out: Vec<u8>,
    literals: Literals,
    matches_nulls: bool,
    seen: HashSet<String>,
}

impl<'a> SqlList<'a> {
    pub(super) fn new(columns: &'a [Column], dialect: Dialect) -> Self {
        Self {
            columns,
            out: b"(".into(),
            literals: Literals::new(dialect),
            matches_nulls: dialect.syntax().row_in_matches_null && columns.len() > 1,
            seen: HashSet::default(),
        }
    }
}

impl Encoder for SqlList<'_> {
    fn write(&mut self, slice: &Slice) -> Result<()> {
        for row in slice.rows() {
            let values = slice.readers.iter().map(|reader| reader.get(row));
            if !self.matches_nulls && values.clone().any(|value| matches!(value, Value::Null)) {
                continue;
            }
            let literals = values.zip(self.columns).map(|(v, column)| self.literals.of(&v, column));
            let item = literals.collect::<Vec<_>>().join(", ");
            let item = if self.columns.len() == 1 { item } else { format!("({item})") };
            if !self.seen.contains(&item) {
                if !self.seen.is_empty() {
                    self.out.extend(b", ");
                }
                self.out.extend(item.bytes());
                self.seen.insert(item);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Vec<String>> {
        if self.seen.is_empty() {
            let message = "There is nothing to list, since IN never matches NULL. Use IS NULL.";
            return Err(Error::Invalid(message.into()));
        }
        self.out.push(b')');
        Ok(Vec::new())
    }

    fn output(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }
}
