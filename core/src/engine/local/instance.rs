//! The running database, and its sessions.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use super::{
    clock::{create_clock_macros, drop_clock_macros},
    extensions::{SET_UTC, Source, is_name, load_icu, needs_icu},
    problem::{explain, position},
    storage::Storage,
};
use crate::{
    Error, Result,
    model::{Problem, SessionObject, SessionState, Transaction},
    port::{Clock, Database, DatabaseConnection, DatabaseError},
    sql::{Dialect::DuckDb, quote_text},
    sync::{Lock, LockGuard},
};

/// The version of what we keep in the database. The macro `jobdeck_format()` holds it there.
const FORMAT: u32 = 1;

/// Wildlife strikes from the US Federal Aviation Administration's database, in the public domain.
const SAMPLE: &str = "CREATE TABLE IF NOT EXISTS birdstrikes AS FROM read_csv('birdstrikes.csv',
    auto_detect = false, header = true, columns = {
        airport: VARCHAR, aircraft: VARCHAR, damage: VARCHAR, flight_date: DATE, operator: VARCHAR,
        state: VARCHAR, phase: VARCHAR, wildlife_size: VARCHAR, species: VARCHAR,
        time_of_day: VARCHAR, cost_other: BIGINT, cost_repair: BIGINT, cost_total: BIGINT,
        speed_knots: INTEGER })";

pub(super) struct Instance {
    database: Rc<dyn Database>,
    clock: Rc<dyn Clock>,
    extensions: Source,
    /// Held while the database starts.
    starting: Lock,
    running: RefCell<Option<Rc<Running>>>,
}

/// The database from its start until it stops.
pub(super) struct Running {
    /// Whether ICU was there at the start. Otherwise sessions have macros in place of its clock.
    pub has_icu: bool,
    /// What went wrong at the start, for the next job to tell.
    warnings: RefCell<Vec<Problem>>,
    /// A connection that is kept only to tell when the database has stopped.
    witness: Rc<dyn DatabaseConnection>,
    settings: Rc<RefCell<BTreeMap<String, String>>>,
    /// Held while a session is looked up or opened.
    opening: Lock,
    sessions: RefCell<HashMap<String, Rc<LocalSession>>>,
}

/// One connection, and who may use it.
pub(super) struct LocalSession {
    /// `None` if it is for one job only, as for a refresh.
    name: Option<String>,
    pub connection: Rc<dyn DatabaseConnection>,
    turn: Lock,
    next_in_line: Lock,
    /// Counts the jobs that have taken the session. Only the last can read its rows.
    pub takeovers: Cell<u64>,
    /// Its open transaction holds a statement that must not enter the log.
    pub commits_by_checkpoint: Cell<bool>,
    pub has_icu: bool,
    /// The settings, objects and transaction that its connection has.
    pub applied: RefCell<SessionState>,
    pub has_search_path: Cell<bool>,
    /// The settings that the latest job on any connection had.
    pub shared_settings: Rc<RefCell<BTreeMap<String, String>>>,
    extensions: Source,
}

impl Instance {
    pub(super) fn new(
        database: Rc<dyn Database>,
        clock: Rc<dyn Clock>,
        extensions: Source,
    ) -> Self {
        Self { database, clock, extensions, starting: Lock::default(), running: RefCell::default() }
    }

    /// The database, started anew if it has stopped.
    pub(super) async fn started(&self) -> Result<Rc<Running>> {
        let _starting = self.starting.lock().await;
        if let Some(running) = self.running.borrow().clone().filter(|r| !r.witness.is_lost()) {
            return Ok(running);
        }
        let connection = self.connect().await?;
        // It comes first, since a log may use its functions. The database is of use without it too.
        if let Some(url) = self.extensions.url() {
            let url = quote_text(url, DuckDb);
            _ = connection.run(&format!("SET GLOBAL custom_extension_repository = {url}")).await;
        }
        let has_icu = load_icu(&*connection).await;
        let storage = self.storage().await?;
        let warnings = RefCell::new(storage.open().await?);
        furnish(&*connection).await?;
        if has_icu {
            // With a full storage this fails, and the tables can still be read.
            _ = connection.run(&drop_clock_macros()).await;
        }
        storage.checkpoint().await?;
        let running = Running {
            has_icu,
            warnings,
            witness: connection,
            settings: Rc::default(),
            opening: Lock::default(),
            sessions: RefCell::default(),
        };
        Ok(self.running.borrow_mut().insert(Rc::new(running)).clone())
    }

    /// The session of that name. Without a name, one that nobody else has.
    pub(super) async fn session(&self, name: Option<&str>) -> Result<Rc<LocalSession>> {
        let running = self.started().await?;
        let _opening = running.opening.lock().await;
        if let Some(session) = name.and_then(|name| running.sessions.borrow().get(name).cloned()) {
            return Ok(session);
        }
        let session = Rc::new(LocalSession {
            name: name.map(String::from),
            connection: self.connect().await?,
            turn: Lock::default(),
            next_in_line: Lock::default(),
            takeovers: Cell::new(0),
            commits_by_checkpoint: Cell::new(false),
            has_icu: running.has_icu,
            applied: RefCell::default(),
            has_search_path: Cell::new(false),
            shared_settings: running.settings.clone(),
            extensions: self.extensions.clone(),
        });
        // A DuckDB that has started anew since would not have the stored tables yet.
        if running.witness.is_lost() {
            return Err(session.failure(DatabaseError::Stopped("it was restarted".into())));
        }
        // Only in this form do errors tell their exact place.
        session.run("SET errors_as_json = true").await?;
        // At DuckDB's own limit of 1,000 its stack has overrun the heap, which can crash the page.
        session.run("SET max_expression_depth = 600").await?;
        if !running.has_icu {
            session.run(&create_clock_macros("TEMP")).await?;
        }
        running.sessions.borrow_mut().extend(name.map(|name| (name.into(), session.clone())));
        Ok(session)
    }

    /// Forgets the session of that name, and rolls back its transaction. Unread rows keep its
    /// connection open.
    pub(super) async fn end_session(&self, name: &str) {
        let running = self.running.borrow().clone();
        let Some(session) = running.and_then(|it| it.sessions.borrow_mut().remove(name)) else {
            return;
        };
        let _turn = session.turn().await;
        if session.set_transaction(None).await.is_some() {
            session.takeovers.update(|count| count + 1);
            _ = session.run("ROLLBACK").await;
        }
        session.connection.hold(Vec::new()).await;
    }

    /// A way to work on the stored databases, whether or not they could be opened.
    pub(super) async fn storage(&self) -> Result<Storage> {
        Ok(Storage::new(self.connect().await?, self.clock.clone()))
    }

    pub(super) async fn download_extension(&self, name: &str) -> Result<()> {
        if self.extensions != Source::SiteOrDuckDb || !is_name(name) {
            return Err(Error::Invalid(format!("This site does not allow a download of {name}.")));
        }
        let session = self.session(None).await?;
        session.connection.download_extension(name).await.map_err(|error| {
            let (DatabaseError::Sql(cause) | DatabaseError::Stopped(cause)) = error;
            let cause = cause.trim_end_matches('.');
            Error::Invalid(format!("The {name} extension could not be downloaded: {cause}."))
        })?;
        session.run(&format!("LOAD {}", quote_text(name, DuckDb))).await?;
        if name == "icu" {
            session.run(SET_UTC).await?;
        }
        Ok(())
    }

    /// Makes the next job check and furnish the main database anew.
    pub(super) fn forget(&self) {
        self.running.take();
    }

    /// What went wrong at the start and has not been told yet.
    pub(super) fn take_warnings(&self) -> Vec<Problem> {
        self.running.borrow().as_ref().map(|running| running.warnings.take()).unwrap_or_default()
    }

    async fn connect(&self) -> Result<Rc<dyn DatabaseConnection>> {
        self.database.connect(self.extensions.url()).await.map_err(|error| {
            let (DatabaseError::Sql(cause) | DatabaseError::Stopped(cause)) = error;
            let cause = cause.trim_end_matches('.');
            Error::Stopped(format!("DuckDB could not be loaded from this site: {cause}."))
        })
    }
}

/// Checks the format of a stored database, or gives a new one its format and the sample. The two
/// come together, so a sample that was dropped stays dropped.
async fn furnish(connection: &dyn DatabaseConnection) -> Result<()> {
    const NEWER: &str = "Local's tables were saved by a newer Jobdeck. Reload the page to get it.";
    let newer = quote_text(NEWER, DuckDb);
    match connection.run(&format!("SELECT error({newer}) WHERE jobdeck_format() > {FORMAT}")).await
    {
        Ok(_) => {}
        Err(DatabaseError::Sql(cause)) if cause.contains(NEWER) => {
            return Err(Error::Invalid(NEWER.into()));
        }
        Err(_) => {
            let sql = format!("BEGIN; CREATE MACRO jobdeck_format() AS {FORMAT}; {SAMPLE}; COMMIT");
            // Another browser tab may have been quicker, or the sample may not have loaded.
            if connection.run(&sql).await.is_err() {
                _ = connection.run("ROLLBACK").await;
            }
        }
    }
    Ok(())
}

impl LocalSession {
    /// Held while a job executes or reads a page.
    pub(super) async fn turn(&self) -> LockGuard<'_> {
        // The lock is not fair: a job that reads page after page would keep it.
        let _next = self.next_in_line.lock().await;
        self.turn.lock().await
    }

    /// Notes which transaction its connection has, and gives the one before.
    pub(super) async fn set_transaction(&self, open: Option<Transaction>) -> Option<Transaction> {
        let before = std::mem::replace(&mut self.applied.borrow_mut().transaction, open);
        self.announce_held().await;
        before
    }

    /// Tells other browser tabs what only this connection has, so that none takes it for ended.
    pub(super) async fn announce_held(&self) {
        let SessionState { transaction, objects, .. } = self.applied.borrow().clone();
        let objects = objects.iter().map(|object| self.held_name(object));
        self.connection.hold(objects.chain(transaction.map(|it| it.id)).collect()).await;
    }

    /// Whether a session of this name has an `object` that this one lacks.
    pub(super) async fn is_held_elsewhere(&self, object: &SessionObject) -> Result<bool> {
        self.connection.is_held(&self.held_name(object)).await.map_err(|error| self.failure(error))
    }

    fn held_name(&self, object: &SessionObject) -> String {
        format!("{:?} {} {}", self.name, object.kind.noun(), object.name.to_lowercase())
    }

    /// Runs `sql` in one step, which cannot be canceled.
    pub(super) async fn run(&self, sql: &str) -> Result<()> {
        self.connection.run(sql).await.map(drop).map_err(|error| self.failure(error))
    }

    /// The warning that every job carries while tables cannot be stored.
    pub(super) fn storage_warning(&self) -> Option<Problem> {
        let cause = self.connection.unsaved()?;
        Some(Problem::new(format!(
            "Local cannot use the browser's storage, so its tables last only until this page \
             closes. The cause: {}.",
            cause.trim_end_matches('.')
        )))
    }

    /// Like [`failure`](Self::failure), with the error's place in `sql`.
    pub(super) fn failure_in(&self, sql: &str, error: DatabaseError) -> Error {
        let position = position(&error, sql);
        Error::Failed(Box::new(Problem { position, ..self.failure(error).into() }))
    }

    /// What to tell of an error on this connection.
    pub(super) fn failure(&self, error: DatabaseError) -> Error {
        let mut problem = explain(error, &self.extensions);
        if !self.has_icu && needs_icu(&problem.message) {
            problem = self.extensions.advise("icu", problem.message);
        }
        Error::Failed(Box::new(problem))
    }
}
