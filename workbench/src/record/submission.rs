//! How far a job has come on its way to the engine.

use jobdeck_core::job::JobHandle;
use serde::{Deserialize, Serialize};

/// What is known of a job's submit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Submission {
    /// No request that could start it has left, and it waits: for a sign-in, or for its turn.
    Unsent,
    /// A request may have left, and the engine has not confirmed it.
    Sent,
    /// It has ended as unknown, and the engine is still to be asked whether its submit arrived.
    Unconfirmed,
    /// The engine has it.
    Accepted(JobHandle),
    /// It has succeeded, and the engine is still to be asked for its final figures.
    AwaitingStats(JobHandle),
    /// This workbench has just made it, and is about to send it. It is written as `Sent`, so that
    /// sending needs no second commit, and nobody else takes it for unsent.
    #[serde(rename = "sent", skip_deserializing)]
    Prepared,
}

impl Submission {
    /// Where the job is, once the engine has confirmed it.
    pub fn handle(&self) -> Option<&JobHandle> {
        match self {
            Self::Accepted(handle) | Self::AwaitingStats(handle) => Some(handle),
            Self::Prepared | Self::Unsent | Self::Sent | Self::Unconfirmed => None,
        }
    }

    /// Whether it is certain that no submit has got through.
    pub fn is_unsent(&self) -> bool {
        matches!(self, Self::Prepared | Self::Unsent)
    }

    /// Whether the engine is still to be asked about a job that has ended.
    pub fn is_unsettled(&self) -> bool {
        matches!(self, Self::Unconfirmed | Self::AwaitingStats(_))
    }

    /// Notes that there is nothing more to ask.
    pub(crate) fn settle(&mut self) {
        match self {
            Self::Unconfirmed => *self = Self::Sent,
            Self::AwaitingStats(handle) => *self = Self::Accepted(std::mem::take(handle)),
            Self::Prepared | Self::Unsent | Self::Sent | Self::Accepted(_) => {}
        }
    }
}
