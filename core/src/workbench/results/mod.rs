//! The answers to the calls about a job's rows.

mod chart;
mod compare;
mod explore;
mod output;
mod shown;
mod tasks;
mod window;

pub(super) use self::{shown::Shown, tasks::Tasks};
