//! Telling which rows did not go in as they were.

use std::collections::BTreeSet;

use super::{layout::Layout, spellings::Spellings};
use crate::import::notes::{FileNotes, Findings};

#[derive(Default)]
pub(super) struct Report {
    pub bad: Findings,
    /// The lines of rows with fewer values than there are columns.
    pub short: Findings,
    /// The lines of rows that have every cell and nothing in any: those left out, and those kept.
    pub empty: Findings,
    pub kept_empty: Findings,
    /// The line of the last row so far, if that calls itself a total.
    pub last_totals: Option<String>,
    /// The same for the files before.
    totals: Findings,
    /// The file that is being read, if there are several.
    file: Option<String>,
    missing_columns: FileNotes,
    /// Each null marker that was met, with its column.
    pub null_markers: BTreeSet<(usize, usize)>,
    /// For each column.
    pub spellings: Vec<Spellings>,
    /// Whether other types or more columns might suit some of the rows.
    pub has_mismatches: bool,
}

impl Report {
    /// `positions` says where the chunk has each of the table's columns.
    pub(super) fn begin_chunk(
        &mut self,
        layout: &Layout,
        names: &[String],
        positions: &[Option<usize>],
    ) {
        let Some(file) = layout.file.as_ref().filter(|_| layout.file != self.file) else { return };
        self.file = Some(file.clone());
        if let Some(line) = self.last_totals.take() {
            self.totals.add(|| line);
        }
        if !layout.is_keyed {
            self.missing_columns.add_missing(file, names, positions);
        }
    }

    /// The bad rows, one to a line, after what became of them.
    pub(super) fn bad_rows(&self, outcome: &str) -> Option<String> {
        let list = || self.bad.list(Findings::LISTED, "\n");
        (self.bad.count > 0).then(|| format!("{} {outcome}:\n{}", self.bad.counted("row"), list()))
    }

    /// What became of the rows that were short or empty, or look like totals.
    pub(super) fn odd_rows(&self) -> impl Iterator<Item = String> {
        let mut totals = self.totals.clone();
        if let Some(line) = &self.last_totals {
            totals.add(|| line.clone());
        }
        let totals = (totals.count > 0).then(|| {
            let lines = totals.join(", ");
            format!("Line {lines} looks like a row of totals. It is kept, so leave it out of sums.")
        });
        let rows = [
            self.short.of_rows("ended early and got NULL for the rest"),
            self.empty.of_rows("had no value and stayed out"),
            self.kept_empty.of_rows("had no value and got NULL throughout"),
            totals,
        ];
        rows.into_iter().flatten().chain(self.missing_columns.texts())
    }
}
