//! Jobs in a workbench: stored before they are sent, followed to their end, and kept as history.

mod calls;
mod cancel;
mod drive;
mod follow;
mod history;
mod record;
mod script;
mod streaming;
mod submit;

pub(super) use self::{follow::Followed, history::History, record::Job};
