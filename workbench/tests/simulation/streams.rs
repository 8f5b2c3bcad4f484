//! The rules for an engine whose rows come once, and whose jobs only one tab can follow.

use jobdeck_core::{
    Millis,
    job::Phase,
    result::{Cell, ColumnPath},
};
use jobdeck_fakes::{Effect, JobReport, Outcome};
use jobdeck_workbench::{id::ResultId, protocol::*};

use super::{
    checks::{Checked, Rule},
    episode::Episode,
    tab::Sent,
};

impl Episode {
    /// Judges each end that was shown for a job, given its run on the server if it had one.
    pub fn check_stream_ends(&self, number: usize, run: Option<&JobReport>) -> Checked {
        let job = &self.jobs[number];
        let Some(stored) = &job.stored else { return Ok(()) };
        let truth = run.map(|run| run.outcome);
        let writes = job.plan.rows.is_none();
        // A tab that took a waiting job over may have died just before its request left.
        let died_unsent = job.died_while_leaving && run.is_none();
        let is_disturbed = job.was_cut_off || died_unsent || self.met_a_fault(number, run);
        let last_shown = (self.world.now(), stored.state().phase());
        for &(at, phase) in job.ends_shown.iter().chain([&last_shown]) {
            let has_ended = run.is_some_and(|run| run.ends_at as Millis <= at);
            let is_true = match phase {
                Phase::Completed => has_ended && truth == Some(Outcome::Succeeded),
                Phase::Unknown => {
                    is_disturbed || writes && (job.cancel_pressed || job.plan.is_killed)
                }
                // The user takes either to mean that nothing was written, now or later.
                _ if writes && truth == Some(Outcome::Succeeded) => false,
                // A read is of no use without its rows, so it may fail or be canceled on our side.
                Phase::Failed => {
                    is_disturbed
                        || has_ended && (truth == Some(Outcome::Failed) || job.plan.is_killed)
                }
                _ => is_disturbed || job.cancel_pressed || !writes && self.memory_limit.is_some(),
            };
            let detail = format_args!("it was shown as {phase:?} when it was {truth:?}");
            Rule::TrueOutcome.check(is_true, number, detail)?;
        }

        if let (Phase::Completed, Some(rows)) = (last_shown.1, &job.plan.rows) {
            let counted = stored.status.stats.rows_returned;
            let detail = format_args!("it is Completed with {counted:?} rows of {rows:?}");
            Rule::WholeOnlyAtItsEnd.check(
                counted == Some(rows.end - rows.start),
                number,
                detail,
            )?;
        }

        // The server also stops a query that is merely left alone, but only after minutes.
        let is_abandoned = run.is_some_and(|run| {
            run.outcome == Outcome::Canceled && !run.cancel_received && !job.plan.is_killed
        });
        let is_excused = is_disturbed || self.memory_limit.is_some() && !job.cancel_pressed;
        Rule::CancelArrives.check(!is_abandoned || is_excused, number, "it was left to time out")
    }

    /// Looks at the rows of a job in any state. They may be gone or stop short, but never lie.
    pub fn read_stream(&mut self, tab: usize, number: usize, is_calm: bool) -> Checked {
        let job = &self.jobs[number];
        let (Some(record), Some(expected)) =
            (self.tabs[tab].shown.get(&number), job.plan.rows.clone())
        else {
            return Ok(());
        };
        let result = ResultId::from(record.key.clone());
        let count = expected.end - expected.start;
        let is_completed = record.state().phase() == Phase::Completed;
        let is_poll = |call: &Sent| record.handle().is_some_and(|it| call.path.contains(&it.id));
        let has_polled_it = self.tabs[tab].calls.borrow().iter().any(is_poll);
        let must_work = is_calm && is_completed && has_polled_it && self.memory_limit.is_none();
        let may_wait_for_all = !job.plan.endless;

        self.note(Some(number), format!("tab {tab} reads the rows"));
        if may_wait_for_all && self.rng.bool() {
            let task = self.notes.len() as u32;
            if let Some(Ok(state)) =
                self.ask(tab, LoadRows { result: result.clone(), task, rows: u64::MAX })
            {
                let detail = format_args!("loading all {count} rows gave {state:?}");
                let is_true = state.total_rows == Some(count) || state.is_incomplete;
                Rule::WholeOnlyAtItsEnd.check(is_true, number, detail)?;
            }
        }
        let opened = self.ask(tab, GetResult { result: result.clone() });
        let Some(Ok(OpenedResult { state, .. })) = opened else {
            return Rule::RowsInOrder.check(
                !must_work,
                number,
                format_args!("opening gave {opened:?}"),
            );
        };
        let is_true = match state.total_rows {
            Some(total) if state.is_incomplete => total <= count && !must_work,
            Some(total) => total == count && self.has_succeeded(number),
            None => !is_completed,
        };
        Rule::WholeOnlyAtItsEnd.check(
            is_true,
            number,
            format_args!("of {count} rows: {state:?}"),
        )?;

        // Stored rows are in memory only once they are asked for.
        let is_in_memory = state.loaded_rows == state.rows;
        let columns = vec![ColumnPath(vec![0])];
        let window =
            self.ask(tab, GetWindow { result, rows: 0..state.rows, columns, max_chars: 99 });
        let Some(Ok(window)) = window else {
            return Rule::RowsInOrder.check(
                !must_work,
                number,
                format_args!("the window is {window:?}"),
            );
        };
        (0..state.rows).try_for_each(|row| {
            let cell = window.cell(row, 0);
            let is_right = row < count
                && (cell == Some(Cell::Text(&(expected.start + row).to_string()))
                    || cell == Some(Cell::Absent) && !is_in_memory);
            Rule::RowsInOrder.check(is_right, number, format_args!("row {row} is {cell:?}"))
        })
    }

    fn met_a_fault(&self, number: usize, run: Option<&JobReport>) -> bool {
        self.world.fake(self.server).log().iter().any(|call| {
            let is_about_it = call.body == self.jobs[number].plan.sql
                || run.is_some_and(|run| call.path.contains(&run.id));
            is_about_it && call.fault.as_ref().is_some_and(|fault| *fault != Effect::Resend)
        })
    }

    fn has_succeeded(&self, number: usize) -> bool {
        let is_it = |run: &JobReport| run.sql == self.jobs[number].plan.sql;
        self.world
            .jobs(self.server)
            .iter()
            .any(|run| is_it(run) && run.outcome == Outcome::Succeeded)
    }

    /// How often the cases that only a stream has came about.
    pub fn stream_tally(&self) -> [(&'static str, usize); 3] {
        let runs = self.world.jobs(self.server);
        let mut counts = [("cut off after rows", 0), ("unknown commits", 0), ("abandoned", 0)];
        for job in &self.jobs {
            let run = runs.iter().find(|run| run.sql == job.plan.sql);
            let (Some(run), Some(stored)) = (run, &job.stored) else { continue };
            let phase = stored.state().phase();
            let cases = [
                phase != Phase::Completed && stored.status.stats.rows_returned > Some(0),
                phase == Phase::Unknown && run.outcome == Outcome::Succeeded,
                run.outcome == Outcome::Canceled && !run.cancel_received && !job.plan.is_killed,
            ];
            for (count, case) in counts.iter_mut().zip(cases) {
                count.1 += usize::from(case);
            }
        }
        counts
    }
}
