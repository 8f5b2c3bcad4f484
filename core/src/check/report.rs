//! What a check found, in words that are safe to publish.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Millis, connection::Connection, display, job::Problem};

/// One part of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// The server answers, and takes the sign-in.
    SignIn,
    /// A value of each type arrives exactly.
    Types,
    /// A result without rows has its columns.
    EmptyResult,
    /// A long result is whole and in order.
    Paging,
    /// A query that is wrong fails, and tells why.
    Failure,
    /// A slow query can be canceled.
    Cancel,
    /// A job is in the server's list, and can be opened by its id.
    JobList,
    /// The catalog's first levels can be listed.
    Catalog,
}

impl Step {
    /// Every step, in the order of a check.
    pub const ALL: [Self; 8] = [
        Self::SignIn,
        Self::Types,
        Self::EmptyResult,
        Self::Paging,
        Self::Failure,
        Self::Cancel,
        Self::JobList,
        Self::Catalog,
    ];

    /// Its name in a report.
    pub fn title(self) -> &'static str {
        match self {
            Self::SignIn => "Sign-in",
            Self::Types => "Types",
            Self::EmptyResult => "Empty result",
            Self::Paging => "Paging",
            Self::Failure => "A failing query",
            Self::Cancel => "Cancel",
            Self::JobList => "Job list",
            Self::Catalog => "Catalog",
        }
    }
}

/// How a step went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grade {
    /// The server did what Jobdeck expects.
    Passed,
    /// It did something else.
    Failed,
    /// The step does not apply, was not tried, or showed nothing either way.
    Skipped,
}

impl Grade {
    /// Its word in a report.
    pub fn word(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "FAILED",
            Self::Skipped => "skipped",
        }
    }
}

/// The outcome of one step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Which step.
    pub step: Step,
    /// How it went.
    pub grade: Grade,
    /// What was seen, on one or more lines. Of a server's errors it has only the codes.
    pub detail: String,
    /// The error in full. It may name users, projects and servers, so the report's text leaves
    /// it out.
    pub cause: Option<Problem>,
    /// How long the step took, if it was tried.
    pub duration: Option<Millis>,
}

impl Finding {
    pub(super) fn passed(step: Step, detail: impl Into<String>) -> Self {
        Self { step, grade: Grade::Passed, detail: detail.into(), cause: None, duration: None }
    }

    pub(super) fn skipped(step: Step, detail: &str) -> Self {
        Self { grade: Grade::Skipped, ..Self::passed(step, detail) }
    }

    pub(super) fn failed(step: Step, Fault { detail, cause }: Fault) -> Self {
        Self { grade: Grade::Failed, cause: cause.map(|it| *it), ..Self::passed(step, detail) }
    }
}

/// The outcome of a check. Its `Display` is the text for a bug report: it has no secret, no
/// address, and no name of a user, project, job or table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Jobdeck's version, the engine and the way of signing in.
    pub heading: String,
    /// One for each step.
    pub findings: Vec<Finding>,
}

impl Report {
    pub(super) fn new(connection: &Connection) -> Self {
        let auth = format!("{:?}", connection.auth).to_lowercase();
        let (version, engine) = (env!("CARGO_PKG_VERSION"), &connection.engine);
        let heading = format!("Jobdeck {version} connection check: engine {engine}, auth {auth}");
        Self { heading, findings: Vec::new() }
    }

    /// How many steps have this grade.
    pub fn count(&self, grade: Grade) -> usize {
        self.findings.iter().filter(|finding| finding.grade == grade).count()
    }

    /// The counts, as a sentence.
    pub fn summary(&self) -> String {
        let [passed, failed, skipped] =
            [Grade::Passed, Grade::Failed, Grade::Skipped].map(|grade| self.count(grade));
        format!("{passed} passed, {failed} failed, {skipped} skipped.")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.heading)?;
        for Finding { step, grade, detail, duration, .. } in &self.findings {
            let took = duration.map(display::duration).unwrap_or_default();
            let head = format!("{:<8}{:<16}{took:>7}  ", grade.word(), step.title());
            writeln!(f, "{head}{}", detail.replace('\n', &format!("\n{:1$}", "", head.len())))?;
        }
        write!(f, "\n{}", self.summary())
    }
}

/// Why a step failed. The fields are those of a [`Finding`].
pub(super) struct Fault {
    pub detail: String,
    pub cause: Option<Box<Problem>>,
}

impl Fault {
    pub(super) fn new(detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), cause: None }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { detail: without_names(&error), cause: Some(Box::new(error.into())) }
    }
}

/// What went wrong, without any text that the server or the user wrote.
fn without_names(error: &Error) -> String {
    match error {
        Error::Unreachable { .. } | Error::NotConnected { .. } => {
            "The server could not be reached.".into()
        }
        Error::Blocked { .. } => "The browser blocked the call (CORS).".into(),
        Error::TimedOut { .. } => "The server did not answer in time.".into(),
        Error::HtmlReply { status, .. } => format!("The reply was an HTML page (HTTP {status})."),
        Error::Malformed(_) => "The reply does not follow the protocol.".into(),
        Error::SignInNeeded => "The server refused the sign-in.".into(),
        Error::Refused(refusal) => {
            format!("The server refused with HTTP {}{}.", refusal.status, code(&refusal.reason))
        }
        Error::Unconfirmed(cause) => without_names(cause),
        Error::Failed(problem) => format!("The query failed{}.", code(&problem.reason)),
        Error::Canceled => "The server canceled the query.".into(),
        Error::ResultsGone(_) => "The server no longer had the rows.".into(),
        Error::RowsMissing { .. } => error.to_string(),
        _ => "Jobdeck could not go on.".into(),
    }
}

/// An engine's code in brackets, if it is no more than a code.
pub(super) fn code(reason: &Option<String>) -> String {
    let is_code = |text: &&String| {
        (1..=48).contains(&text.len()) && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
    };
    reason.as_ref().filter(is_code).map(|code| format!(" ({code})")).unwrap_or_default()
}
