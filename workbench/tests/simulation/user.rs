//! What the user does, and what befalls the user's browser.

use jobdeck_core::{
    Millis,
    job::{JobSpec, Phase},
    result::{Cell, ColumnPath},
};
use jobdeck_workbench::{protocol::*, record::JobRecord};

use super::{
    checks::{Checked, Rule},
    episode::{Episode, Watched},
    plan::{Plan, one_in, up_to},
    support::Server,
};

impl Episode {
    pub fn run_job(&mut self) {
        let (tab, job) = (self.rng.usize(..self.tabs.len()), self.jobs.len());
        let plan = Plan::random(&mut self.rng, self.server, job);
        self.note(Some(job), format!("tab {tab} runs {}", plan.sql));
        let run = Run { connection: self.server.name(), spec: JobSpec::query(&plan.sql) };
        self.jobs.push(Watched {
            plan,
            run: Some((tab, self.tabs[tab].page.send(run))),
            tab,
            acknowledged: false,
            leaving_at: self.world.now(),
            died_while_leaving: false,
            was_cut_off: self.online_at.is_some(),
            cancel_pressed: false,
            cancel_owed: None,
            ends_shown: Vec::new(),
            stored: None,
        });
    }

    /// Does a few random things at random moments.
    pub fn dabble(&mut self) -> Checked {
        for _ in 0..self.rng.u8(..4) {
            let tab = self.rng.usize(..self.tabs.len());
            let job = self.jobs.len()
                - 1
                - up_to(&mut self.rng, 8).min(self.jobs.len() as u64 - 1) as usize;
            if self.is_stormy && one_in(&mut self.rng, 10) {
                self.tabs[tab].fuse.set(1 + up_to(&mut self.rng, 200));
            }
            let pause = up_to(&mut self.rng, 8000);
            self.pass(pause);
            match self.rng.u8(..20) {
                0..4 => self.cancel(tab, job),
                4..10 => self.read_rows(tab, job, false)?,
                10 => _ = self.tabs[tab].page.send(Wake {}),
                11 if self.is_stormy && one_in(&mut self.rng, 2) => self.go_offline(),
                _ => {}
            }
        }
        Ok(())
    }

    fn go_offline(&mut self) {
        self.note(None, "the network goes".into());
        self.world.network.offline.set(true);
        for job in &mut self.jobs {
            job.was_cut_off |= job.ends_shown.is_empty();
        }
        self.online_at = Some(self.world.now() + up_to(&mut self.rng, 120_000) as Millis);
    }

    /// The browser tells each tab.
    pub fn go_online(&mut self) {
        self.note(None, "the network is back".into());
        self.world.network.offline.set(false);
        self.tabs.iter().for_each(|tab| _ = tab.page.send(Wake {}));
    }

    /// Presses Cancel, if the tab offers it.
    fn cancel(&mut self, tab: usize, job: usize) {
        let shown = self.tabs[tab].shown.get(&job).filter(|record| !record.state().has_ended());
        if let Some(record) = shown {
            self.tabs[tab].page.send(Cancel { job: record.key.clone() });
            self.jobs[job].cancel_pressed = true;
            self.jobs[job].cancel_owed.get_or_insert(self.world.now());
            self.note(Some(job), format!("tab {tab} cancels"));
        }
    }

    pub fn cancel_endless_jobs(&mut self) {
        for job in 0..self.jobs.len() {
            if self.jobs[job].plan.endless && self.jobs[job].cancel_owed.is_none() {
                (0..self.tabs.len()).for_each(|tab| self.cancel(tab, job));
            }
        }
    }

    /// The records in a tab's history whose state is `wanted`.
    fn history(&mut self, tab: usize, wanted: fn(Phase) -> bool) -> Vec<JobRecord> {
        let search = SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: 1000 };
        let entries = self.ask(tab, search).unwrap().unwrap().entries.into_iter();
        let jobs = entries.filter(|entry| wanted(entry.summary.phase)).map(|entry| entry.job);
        jobs.filter_map(|job| self.ask(tab, GetJob { job }).unwrap().unwrap()).collect()
    }

    /// A tab is not told of a resumed job until that changes.
    pub fn look_at_active_jobs(&mut self) {
        for tab in 0..self.tabs.len() {
            for record in self.history(tab, |phase| matches!(phase, Phase::Queued | Phase::Running))
            {
                self.show(tab, record);
            }
        }
    }

    pub fn read_history(&mut self) -> Checked {
        for record in self.history(0, |_| true) {
            let job = self.number_of(&record);
            let twin = self.jobs[job].stored.replace(record);
            Rule::RunsOnce.check(twin.is_none(), job, "it is in the history twice")?;
        }
        Ok(())
    }

    /// Loads the rows of a job that has succeeded. Under faults that may fail, but never lie.
    pub fn read_rows(&mut self, tab: usize, job: usize, must_work: bool) -> Checked {
        if self.server == Server::Trino {
            return self.read_stream(tab, job, must_work);
        }
        let record = self.jobs[job].stored.as_ref().or(self.tabs[tab].shown.get(&job));
        let record = record.filter(|record| record.state().phase() == Phase::Completed);
        let (Some(record), Some(expected)) = (record, self.jobs[job].plan.rows.clone()) else {
            return Ok(());
        };
        let (key, task, count) =
            (record.key.clone(), self.notes.len() as u32, expected.end - expected.start);
        self.note(Some(job), format!("tab {tab} reads the rows"));
        let mut opened = self.ask(tab, GetResult { result: key.clone().into() });
        if must_work && matches!(opened, Some(Err(jobdeck_core::Error::SignInNeeded))) {
            // The page opens it again once the user has got round to signing in.
            self.pass(30_000);
            opened = self.ask(tab, GetResult { result: key.clone().into() });
        }
        let Some(Ok(opened)) = opened else {
            return Rule::RowsInOrder.check(
                !must_work,
                job,
                format_args!("opening gave {opened:?}"),
            );
        };
        let loaded = self.ask(tab, LoadRows { result: key.clone().into(), task, rows: u64::MAX });
        let columns =
            (0..opened.columns.len() as u32).map(|column| ColumnPath(vec![column])).collect();
        let window = self
            .ask(tab, GetWindow { result: key.into(), rows: 0..u64::MAX, columns, max_chars: 99 });
        let is_complete = matches!(loaded, Some(Ok(_)));
        Rule::RowsInOrder.check(
            is_complete || !must_work,
            job,
            format_args!("loading gave {loaded:?}"),
        )?;
        let Some(Ok(window)) = window else {
            return Rule::RowsInOrder.check(
                !must_work,
                job,
                format_args!("the window is {window:?}"),
            );
        };
        Rule::RowsInOrder.check(
            window.rows == (0..count),
            job,
            format_args!("it has rows {:?}", window.rows),
        )?;
        expected.zip(0..).try_for_each(|(n, row)| {
            let cells = [window.cell(row, 0), window.cell(row, 1)];
            let label = format!("row {n}");
            let is_right = cells == [Some(Cell::Text(&label[4..])), Some(Cell::Text(&label))];
            let is_missing =
                cells.iter().all(|cell| matches!(cell, Some(Cell::Absent | Cell::Failed)));
            Rule::RowsInOrder.check(
                is_right || (is_missing && !is_complete),
                job,
                format_args!("row {row} is {cells:?}"),
            )
        })
    }
}
