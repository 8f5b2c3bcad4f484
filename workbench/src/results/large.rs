//! Telling whether a result is worked on in memory, or by reading through it.

use jobdeck_core::{
    Result,
    result::{Progress, Scan, check_sortable},
};

use super::tasks::Task;
use crate::stored::Scratch;

/// A scan holds this share of the memory limit at a time. So much also makes a fair sample.
const PARTS_IN_LIMIT: u64 = 16;

impl Task<'_> {
    /// Scratch space for a [`scan`](Self::scan), if the result is too large to sort in memory and
    /// can be stored.
    pub(super) async fn scratch_if_large(&self) -> Result<Option<Scratch>> {
        let (owner, rows) = (self.owner, &self.result.rows);
        let Some(scratch) = self.result.stored.as_ref().and_then(|stored| stored.scratch()) else {
            return Ok(None);
        };
        let limit = owner.limit.get();
        let lacks_sample = || {
            self.report_loading();
            (rows.progress().bytes as u64) < limit / PARTS_IN_LIMIT
                && owner.make_room(&self.result).is_ok()
        };
        rows.load_while(0..u64::MAX, lacks_sample).await?;
        self.read_on(u64::MAX).await?;

        let Progress { total_rows, known_rows, loaded_rows, bytes, .. } = rows.progress();
        let size = (bytes as f64 / loaded_rows.max(1) as f64 * known_rows as f64) as u64;
        if size < limit / 10 * 9 && check_sortable(known_rows).is_ok() {
            return Ok(None);
        }
        // Rows that storage has no place for would be lost by a scan, or fetched anew for each.
        let is_stored = self.result.stored.as_ref().is_some_and(|it| it.state().rows >= known_rows);
        let can_be_stored = total_rows.is_some() && (is_stored || size <= scratch.budget().await?);
        Ok(can_be_stored.then_some(scratch))
    }

    pub(super) fn scan<'a>(&'a self, scratch: &'a Scratch) -> Scan<'a> {
        Scan {
            rows: &self.result.rows,
            hidden: self.result.hidden(),
            spill: scratch,
            part_bytes: (self.owner.limit.get() / PARTS_IN_LIMIT) as usize,
        }
    }
}
