//! How the command ends, if not well.

use jobdeck_core::{Error, job::Problem};

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

/// The exit codes. Scripts rely on their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Failed = 1,
    /// Nothing was run. clap's own errors have this code too.
    Usage = 2,
    Different = 3,
    Unknown = 4,
    StillRunning = 5,
    // These are what a shell reports of a program that the signal ended.
    Interrupted = 130,
    ClosedPipe = 141,
    Terminated = 143,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub exit: Exit,
    /// What happened. It is empty where the exit code says all.
    pub message: String,
    /// Where it happened, and what to do next.
    pub notes: Vec<String>,
}

impl Failure {
    pub fn new(exit: Exit, message: impl ToString) -> Self {
        Self { exit, message: message.to_string(), notes: Vec::new() }
    }

    pub fn usage(message: impl ToString) -> Self {
        Self::new(Exit::Usage, message)
    }

    pub fn of_problem(exit: Exit, problem: Problem) -> Self {
        Self { exit, message: problem.message, notes: problem.advice.into_iter().collect() }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn notes(self, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        notes.into_iter().fold(self, Self::note)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::of_problem(Exit::Failed, error.into())
    }
}
