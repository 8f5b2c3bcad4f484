//! Where in a tab's text its job's SQL stands.

use std::iter::once;

use jobdeck_core::sql::{self, Dialect};
use twox_hash::XxHash3_64;

use crate::protocol::{EditorTab, Excerpt};

impl EditorTab {
    /// A job's `sql` without an `EXPLAIN` that the text does not have.
    pub fn written_part<'a>(&self, sql: &'a str) -> &'a str {
        let Some(statement) = sql::explained(sql) else { return sql };
        if self.sql.contains(sql) { sql } else { statement }
    }

    /// Where the text holds `sql`, unless that is all of it: at the byte `start`, or else first.
    pub fn find_excerpt(&self, sql: &str, start: usize, dialect: Dialect) -> Option<Excerpt> {
        let sql = self.written_part(sql);
        let is_there = self.sql.get(start..).is_some_and(|rest| rest.starts_with(sql));
        let Some(before) = is_there.then_some(start).or_else(|| self.sql.find(sql)) else {
            return Some(Excerpt { is_absent: true, ..Excerpt::default() });
        };
        let (above, below) = (&self.sql[..before], &self.sql[before + sql.len()..]);
        let excerpt = Excerpt {
            before,
            after: below.len(),
            code_before: running_hashes(statement_hashes(above, dialect).iter()).last()?,
            code_after: running_hashes(statement_hashes(below, dialect).iter().rev()).last()?,
            is_absent: false,
        };
        (excerpt != Excerpt::default()).then_some(excerpt)
    }

    /// Whether the text still holds `sql`, which its job was given, as it did then.
    pub fn still_holds(&self, sql: &str) -> bool {
        let sql = self.written_part(sql);
        let Excerpt { before, after, .. } = self.excerpt.unwrap_or_default();
        self.sql.get(before..self.sql.len().saturating_sub(after)) == Some(sql)
    }
}

/// A hash of each statement, which Format does not change.
pub(super) fn statement_hashes(text: &str, dialect: Dialect) -> Vec<u64> {
    let hash = |statement: sql::Statement| {
        XxHash3_64::oneshot(sql::normalized(&text[statement.code], dialect).as_bytes())
    };
    sql::statements(text, dialect).into_iter().map(hash).collect()
}

/// One hash for none of the `statements`, which is 0, then for the first, the first two and so on.
pub(super) fn running_hashes<'a>(
    statements: impl Iterator<Item = &'a u64>,
) -> impl Iterator<Item = u64> {
    once(0).chain(statements.scan(0, |all: &mut u64, next| {
        *all = XxHash3_64::oneshot([*all, *next].map(u64::to_le_bytes).as_flattened());
        Some(*all)
    }))
}
