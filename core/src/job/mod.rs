//! Jobs: what is asked, how far it has come, and the one lifecycle that every engine shares.

mod catalog;
mod client;
mod explain;
mod failure;
mod lifecycle;
mod lookup;
mod retry;
mod rows;
mod script;
mod sent_sql;
mod session;
mod sign_on;
mod submit;
mod upload;

pub use self::{
    client::{Client, JobObserver},
    failure::{point_at_context, restart_delay},
    lifecycle::{Success, Waited},
    lookup::may_be_job_id,
    script::{statement_spec, stepwise_statements, stopped_at, stopped_before},
    sent_sql::{locate, sent_sql},
    submit::SubmitObserver,
};
pub use crate::model::*;
