//! Jobs: what is asked, how far it has come, and the one lifecycle that every engine shares.

mod client;
mod cost;
mod details;
mod lifecycle;
mod model;
mod pace;
mod parameter;
mod record;
mod retry;
mod send;
mod upload;

pub use self::{
    client::Client,
    cost::*,
    details::*,
    lifecycle::{Success, Waited},
    model::*,
    parameter::*,
    record::*,
};
pub(crate) use self::{client::Watcher, pace::Pace, retry::Patience, send::Sender};
