//! What can go wrong, by cause. A job that fails is not an error: it is an
//! [`Outcome`](crate::job::Outcome).

mod problem;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::problem::{Accuracy, ColumnUnit, Position, Problem};

/// The result of any call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call did not succeed. The text says what happened; [`Error::advice`] says what to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each field is explained by its variant's message")]
pub enum Error {
    /// No reply arrived. The request may still have been carried out.
    #[error("Could not reach {server}.")]
    Unreachable { server: String },
    /// No connection came about, so the request never left. A browser cannot tell this.
    #[error("Could not connect to {server}: {cause}.")]
    NotConnected { server: String, cause: String },
    /// The server is up, but the browser would not hand its reply to the page.
    #[error("The browser blocked the cross-origin call to {server} (CORS).")]
    Blocked { server: String },
    /// The server took longer than any healthy reply does.
    #[error("{server} did not answer in time.")]
    TimedOut { server: String },
    /// A web page came where the API's JSON was expected.
    #[error("{server} answered with an HTML page (HTTP {status}), not with the API's JSON.")]
    HtmlReply { server: String, status: u16 },
    /// The reply was cut off or does not follow the protocol.
    #[error("The reply is malformed: {0}.")]
    Malformed(String),
    /// There is no token, or the server no longer takes it.
    #[error("This connection needs you to sign in.")]
    SignInNeeded,
    /// The server understood the call and said no.
    #[error("{}", .0.message)]
    Refused(Refusal),
    /// A submit got no usable reply, so the job may or may not exist.
    #[error("{0} The job may or may not have started.")]
    Unconfirmed(Box<Error>),
    /// The engine no longer has the job's rows.
    #[error("The results are no longer available: {0}.")]
    ResultsGone(String),
    /// The engine stopped sending rows before the count it announced.
    #[error("The result is incomplete: it should have {total} rows, but none came after row {at}.")]
    RowsMissing { at: u64, total: u64 },
    /// The engine failed while it was still producing rows.
    #[error("{}", .0.message)]
    Failed(Box<Problem>),
    /// Holding the rows would pass the memory limit.
    #[error("The rows do not fit in the {limit_mb} MB that results may take together.")]
    MemoryLimit { limit_mb: u64 },
    /// The user stopped the work.
    #[error("Canceled.")]
    Canceled,
    /// The store has no room left.
    #[error("The browser's storage is full, so the latest changes are not saved.")]
    StorageFull,
    /// The store cannot be used.
    #[error("The browser's storage is unavailable, so changes are not saved: {0}.")]
    Storage(String),
    /// Input that cannot be used. The text is a whole sentence that names the cause.
    #[error("{0}")]
    Invalid(String),
    /// The part of the program that was doing the work has stopped.
    #[error("{0}")]
    Stopped(String),
}

/// An error reply from a server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// The HTTP status.
    pub status: u16,
    /// The engine's own code, such as `rateLimitExceeded`.
    pub reason: Option<String>,
    /// The engine's own words.
    pub message: String,
    /// Whether the same call may succeed later.
    pub transient: bool,
    /// How long the server asked us to wait.
    pub retry_after: Option<Duration>,
}

impl Error {
    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable { .. } | Self::Blocked { .. } | Self::TimedOut { .. } => true,
            Self::NotConnected { .. } => true,
            // A cut body and a proxy's or captive portal's page both come and go.
            Self::Malformed(_) => true,
            Self::HtmlReply { status, .. } => !matches!(status, 400..=407 | 409..=428),
            Self::Refused(refusal) => refusal.transient,
            _ => false,
        }
    }

    /// The HTTP status, if the API itself refused the call.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused(refusal) => Some(refusal.status),
            _ => None,
        }
    }

    /// What the user can do about it.
    pub fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::Unreachable { .. } | Self::NotConnected { .. } => {
                "Check your network or VPN, the connection's URL, and that the server is running."
            }
            Self::Blocked { .. } => {
                "The server sends no CORS headers. Reach it through a proxy on this page's origin."
            }
            Self::TimedOut { .. } => "The server may be overloaded. Try again in a moment.",
            Self::HtmlReply { .. } => {
                "Check that the connection's URL is the API's root, and that no proxy or sign-in \
                 page answers in its place."
            }
            Self::Malformed(_) | Self::RowsMissing { .. } => {
                "A proxy may be cutting or changing replies. Try again."
            }
            Self::Unconfirmed(cause) => return cause.advice(),
            Self::ResultsGone(_) => "Re-run the job to get them again.",
            Self::MemoryLimit { .. } => "Export the result to a file, or ask for fewer rows.",
            Self::StorageFull => "Export the workspace, then delete history or free disk space.",
            Self::Storage(_) => "Your text stays on screen. Export the workspace to keep it.",
            _ => return None,
        })
    }

    /// A reply that does not follow the protocol, in the way that `detail` says.
    pub fn malformed(detail: impl ToString) -> Self {
        Self::Malformed(detail.to_string())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (message, advice) = (error.to_string(), error.advice().map(String::from));
        match error {
            Error::Failed(problem) => *problem,
            Error::Refused(refusal) => Self { reason: refusal.reason, ..Self::new(message) },
            _ => Self { advice, ..Self::new(message) },
        }
    }
}
