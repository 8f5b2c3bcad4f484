//! Results whose rows are also in an [`Archive`].

use std::{cell::Cell, ops::Range, rc::Rc};

use super::{Inner, Pager, Results, State};
use crate::{
    Result,
    result::{Archive, Page, RowSource},
};

/// Where the rows that an archive lacks can be fetched.
pub struct MissingRows {
    /// The source that the archive's rows came from.
    pub source: Box<dyn RowSource>,
    /// [`Results::window_rows`] at that time.
    pub window_rows: u64,
}

impl Results {
    /// The rows of `archive`, of which `first` is the first window and tells the count. Without a
    /// source of `missing` rows, the archive must have that many without a gap.
    pub fn from_archive(
        archive: Rc<dyn Archive>,
        first: Page,
        missing: Option<MissingRows>,
    ) -> Self {
        let mut state = State::default();
        state.arrived(0, &first);
        state.keep(0, &first.rows);
        state.frontier = first.total_rows.unwrap_or(state.frontier);
        state.total_rows = Some(state.frontier);
        state.truncation = first.truncation;
        let pager = missing.map(|MissingRows { source, window_rows }| {
            Rc::new(Pager::new(source, first.columns.clone(), window_rows.max(1)))
        });
        Self(Rc::new(Inner {
            in_order_only: pager.is_none(),
            pager,
            archive: archive.into(),
            schema: first.rows.schema(),
            first_rows: first.rows.num_rows() as u64,
            columns: first.columns,
            state: state.into(),
            waiting: Cell::new(0),
            changed: Default::default(),
        }))
    }

    /// Gives `archive` the rows that are in memory and all that come from now on, and reads those
    /// from it that are needed again. A result has one archive for life.
    pub fn archive_in(&self, archive: Rc<dyn Archive>) {
        let archive = self.0.archive.get_or_init(|| archive);
        let state = self.0.state.borrow();
        if state.loaded.is_empty() {
            // Even a result without rows has Arrow types.
            let empty = arrow_array::RecordBatch::new_empty(self.schema().clone());
            archive.put(0, &empty, state.total_rows);
        }
        for (start, batch) in &state.loaded {
            archive.put(*start, batch, state.total_rows);
        }
    }

    /// Whether rows that come now go to an archive.
    pub fn is_archiving(&self) -> bool {
        self.0.archive.get().is_some_and(|archive| archive.is_accepting())
    }

    /// Reads rows that come in order into the archive, up to row `end`, for as long as it accepts
    /// them and `may_fetch` agrees. No row is lost: what it refuses stays in memory.
    pub async fn read_on(&self, end: u64, may_fetch: impl Fn() -> bool) -> Result<()> {
        loop {
            let progress = self.progress();
            let is_done = progress.total_rows.is_some() || progress.known_rows >= end;
            if is_done || !self.is_archiving() || !may_fetch() {
                return Ok(());
            }
            self.window(progress.known_rows, || !self.is_archiving()).await?;
        }
    }

    /// The windows that the archive has of `rows`.
    pub(super) fn archived(&self, rows: Range<u64>) -> Vec<u64> {
        self.0.archive.get().map(|archive| archive.windows(rows)).unwrap_or_default()
    }

    /// The archived window that holds `row`.
    pub(super) fn archived_at(&self, row: u64) -> Option<u64> {
        self.archived(row..row.saturating_add(1)).first().copied()
    }
}
