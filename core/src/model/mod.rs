//! The engine-neutral job, as plain data. Users get these types from [`job`](crate::job).

mod cost;
mod details;
mod job;
mod plan;
mod script_state;
mod session;
mod summary;

pub use self::{cost::*, details::*, job::*, plan::*, session::*, summary::*};
pub use crate::{
    error::{Accuracy, ColumnUnit, Position, Problem},
    sql::{Parameter, ParameterType},
};

/// What the id of each job that Jobdeck submits starts with.
pub const JOB_ID_PREFIX: &str = "jobdeck_";
