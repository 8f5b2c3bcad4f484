//! The answers to the calls about a job's rows.

mod chart;
mod compare;
mod explore;
mod inspect;
mod open;
mod output;
mod rows;
mod shown;
mod tasks;
mod view;
mod window;

pub(super) use self::{open::OpenResults, shown::Shown, tasks::Tasks};
