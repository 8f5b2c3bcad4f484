//! One job, from its wait for the session to its last row.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
};

use arrow_array::{cast::AsArray, types::Int64Type};

use super::{
    instance::{Instance, LocalSession},
    problem::relocated,
    state::{Readiness, Step},
    stream::{FIRST_ROWS, Stream},
};
use crate::{
    Error, Result,
    model::{JobSpec, JobState, JobStatus, Outcome, Problem, SessionState},
    port::{Clock, DatabaseFile, Fetched},
    result::Page,
    sql::{self, Dialect::DuckDb, Effect},
    sync::{Signal, until},
};

pub(super) struct Execution {
    pub instance: Rc<Instance>,
    pub clock: Rc<dyn Clock>,
    status: RefCell<JobStatus>,
    state: RefCell<Option<SessionState>>,
    is_canceled: Cell<bool>,
    canceled: Signal,
    /// DuckDB stopped while it may have been committing.
    pub is_in_doubt: Cell<bool>,
    /// The files that it has written.
    outputs: RefCell<Vec<DatabaseFile>>,
    /// Taken out while a page is being read, and put back only if more can follow.
    rest: RefCell<Option<Rest>>,
}

/// Rows that nobody has read yet. Dropping them ends their statement.
struct Rest {
    stream: Stream,
    session: Rc<LocalSession>,
    takeover: u64,
}

impl Rest {
    fn has_session(&self) -> bool {
        self.session.takeovers.get() == self.takeover
    }
}

impl Drop for Rest {
    fn drop(&mut self) {
        if self.has_session() && !self.stream.has_ended() {
            self.session.connection.abandon();
        }
    }
}

impl Execution {
    pub(super) fn new(instance: Rc<Instance>, clock: Rc<dyn Clock>) -> Self {
        Self {
            instance,
            clock,
            status: RefCell::default(),
            state: RefCell::default(),
            is_canceled: Cell::new(false),
            canceled: Signal::default(),
            is_in_doubt: Cell::new(false),
            outputs: RefCell::default(),
            rest: RefCell::default(),
        }
    }

    pub(super) fn status(&self) -> JobStatus {
        self.status.borrow().clone()
    }

    pub(super) fn report(&self, change: impl FnOnce(&mut JobStatus)) {
        change(&mut self.status.borrow_mut());
    }

    pub(super) fn outputs(&self) -> Vec<DatabaseFile> {
        self.outputs.borrow().clone()
    }

    pub(super) fn add_outputs(&self, files: Vec<DatabaseFile>) {
        let mut outputs = self.outputs.borrow_mut();
        outputs.retain(|earlier| files.iter().all(|file| file.path != earlier.path));
        outputs.extend(files);
        let paths = outputs.iter().map(|file| file.path.clone()).collect();
        self.report(|status| status.stats.files_written = paths);
    }

    pub(super) fn is_canceled(&self) -> bool {
        self.is_canceled.get()
    }

    /// Whoever is driving the job stops at its next step. Unread rows go at once.
    pub(super) fn cancel(&self) {
        self.is_canceled.set(true);
        self.canceled.raise();
        self.rest.take();
    }

    /// Call this only during the job's turn at the session.
    pub(super) fn stop_if_canceled(&self, session: &LocalSession) -> Result<()> {
        if self.is_canceled.get() {
            session.connection.abandon();
            return Err(Error::Canceled);
        }
        Ok(())
    }

    pub(super) async fn unless_canceled<T>(&self, wait: impl Future<Output = T>) -> Result<T> {
        let canceled = self.canceled.when(|| self.is_canceled.get().then_some(()));
        until(canceled, wait).await.ok_or(Error::Canceled)
    }

    /// Leaves in the status how the work up to the first page has ended.
    pub(super) fn finish(&self, ended: Result<Page>) -> Option<Page> {
        let (page, outcome) = match ended {
            Ok(page) => (Some(page), Outcome::Succeeded),
            Err(error) if self.is_in_doubt.get() => {
                let advice =
                    "It may or may not have been saved. Look at the table before you run it again.";
                (None, Outcome::Unknown(Problem { advice: Some(advice.into()), ..error.into() }))
            }
            Err(Error::Canceled) => (None, Outcome::Canceled(None)),
            Err(error) => (None, Outcome::Failed(error.into())),
        };
        let mut status = self.status.borrow_mut();
        status.state = JobState::Ended(outcome);
        status.stats.ended_at = Some(self.clock.now());
        page
    }

    pub(super) async fn execute(&self, id: &str, spec: &JobSpec) -> Result<Page> {
        let statements: Vec<_> = sql::split(&spec.sql, DuckDb).collect();
        if statements.is_empty() {
            return Err(Error::Invalid("There is no statement to run, only comments.".into()));
        }
        let session =
            self.unless_canceled(self.instance.session(spec.session.as_deref())).await??;
        let _turn = self.unless_canceled(session.turn()).await?;
        session.takeovers.update(|count| count + 1);
        self.begin(&session);
        if spec.session.is_some() {
            self.report(|status| status.warnings.extend(self.instance.take_warnings()));
        }

        let mut state = spec.state.clone();
        let mut outcome = Ok(Page::no_table());
        for (index, statement) in statements.iter().enumerate() {
            let is_last = index + 1 == statements.len();
            let step = Step::new(&session, &mut state, &spec.sql[statement.clone()], id);
            let done = self.run_step(&session, step, spec, statement, is_last).await;
            outcome = done.map_err(|error| after(index, error));
            if outcome.is_err() {
                break;
            }
        }
        self.state.replace(Some(state));
        outcome
    }

    /// Runs the bytes `statement` of the job's SQL under the job's state.
    async fn run_step(
        &self,
        session: &Rc<LocalSession>,
        mut step: Step<'_>,
        spec: &JobSpec,
        statement: &Range<usize>,
        is_last: bool,
    ) -> Result<Page> {
        let readiness = step.restore().await;
        self.report(|status| status.warnings.extend(step.warnings()));
        if readiness? == Readiness::Done {
            return Ok(Page::no_table());
        }
        let run = async {
            let sent = &spec.sql[statement.clone()];
            let read = async {
                match is_last {
                    true => self.first_page(session, sent).await,
                    false => self.run_unread(session, sent).await,
                }
            };
            let original = |at| Some(statement.start + at);
            let done = self.perform(session, sent, read).await;
            done.map_err(|error| relocated(error, sent, &spec.sql, original))
        };
        let done = run.await.map_err(|error| step.explain(error));
        if let Err(error) = step.read_back(done.is_ok()).await {
            let warning =
                format!("The statement ran, but what it did to the session is not known: {error}");
            self.report(|status| status.warnings.push(Problem::new(warning)));
        }
        done
    }

    /// The first page of a query of our own, which runs under no state and changes none.
    pub(super) async fn look_up(&self, sql: &str) -> Result<Page> {
        self.first_page(&self.instance.session(None).await?, sql).await
    }

    /// What the job has made of its state, once it has run.
    pub(super) fn state(&self) -> Option<SessionState> {
        self.state.borrow().clone()
    }

    pub(super) fn begin(&self, session: &LocalSession) {
        let mut status = self.status.borrow_mut();
        status.state = JobState::Running;
        status.stats.started_at = Some(self.clock.now());
        status.warnings.extend(session.storage_warning());
    }

    pub(super) async fn run_unread(&self, session: &LocalSession, sql: &str) -> Result<Page> {
        self.start(session, sql).await?;
        while session.connection.fetch().await.map_err(|e| session.failure(e))? != Fetched::End {
            self.stop_if_canceled(session)?;
        }
        Ok(Page::no_table())
    }

    pub(super) async fn first_page(&self, session: &Rc<LocalSession>, sql: &str) -> Result<Page> {
        let stream = self.start_last(session, sql).await?;
        let is_returning = stream.is_file();
        let rest = Rest { stream, session: session.clone(), takeover: session.takeovers.get() };
        let page = self.read(rest, FIRST_ROWS).await?;
        let effect = sql::effect(sql, DuckDb);

        // DuckDB answers a statement that gives no table with a column of one of these names.
        let is_summary = effect != Effect::Reads
            && !is_returning
            && matches!(&*page.columns, [only] if only.name == "Count" || only.name == "Success");
        let count = || page.rows.column(0).as_primitive_opt::<Int64Type>()?.iter().next()?;
        let stats = &mut self.status.borrow_mut().stats;
        match page.total_rows {
            Some(0) if is_summary => Ok(Page::no_table()),
            Some(1) if is_summary && effect == Effect::ChangesRows => {
                stats.rows_affected = count().and_then(|count| count.try_into().ok());
                Ok(Page::no_table())
            }
            total_rows => {
                stats.rows_returned = total_rows;
                Ok(page)
            }
        }
    }

    /// The rows that follow the `offset` that were read before.
    pub(super) async fn page(&self, offset: u64, limit: u64) -> Result<Page> {
        let gone = |why: &str| Error::ResultsGone(why.into());
        let Some(rest) = self.rest.borrow_mut().take_if(|rest| rest.stream.rows_read() == offset)
        else {
            return Err(gone("the query has ended, and DuckDB gives each row only once"));
        };
        let session = rest.session.clone();
        let _turn = self.unless_canceled(session.turn()).await?;
        if !rest.has_session() {
            return Err(gone("a newer query in the same editor tab has ended this one"));
        }
        self.stop_if_canceled(&session)?;
        self.read(rest, limit).await
    }

    async fn read(&self, mut rest: Rest, limit: u64) -> Result<Page> {
        let page = rest.stream.page(self, &rest.session, limit).await?;
        if !rest.stream.has_ended() {
            self.stop_if_canceled(&rest.session)?;
            self.rest.replace(Some(rest));
        }
        Ok(page)
    }
}

/// Adds to the error of a statement that `done` others have run.
fn after(done: usize, error: Error) -> Error {
    let Error::Failed(problem) = error else { return error };
    let so_far = match done {
        0 => None,
        1 => Some("The statement before this one has run.".into()),
        _ => Some(format!("The {done} statements before this one have run.")),
    };
    Error::Failed(Box::new(Problem {
        advice: [problem.advice, so_far].into_iter().flatten().reduce(|a, b| format!("{a} {b}")),
        ..*problem
    }))
}
