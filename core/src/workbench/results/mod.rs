//! The answers to the calls about a job's rows.

mod chart;
mod compare;
mod explore;
mod inspect;
mod output;
mod rows;
mod shown;
mod tasks;
mod window;

pub(super) use self::{shown::Shown, tasks::Tasks};
