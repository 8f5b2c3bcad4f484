//! Jobs: what is asked, how far it has come, and the one lifecycle that every engine shares.

mod catalog;
mod client;
mod explain;
mod lifecycle;
mod lookup;
mod retry;
mod rows;
mod sent_sql;
mod session;
mod sign_on;
mod submit;
mod upload;

pub use self::{
    client::{Client, JobObserver},
    lifecycle::{Success, Waited},
    sent_sql::{locate, sent_sql},
    submit::SubmitObserver,
};
pub use crate::model::*;
