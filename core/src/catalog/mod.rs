//! What a connection holds: projects, datasets, folders and tables, whatever an engine calls them,
//! and what can be done with those.

mod access;
mod client;
mod form;
mod known;
mod model;
mod outline;
mod storage;
mod tree;

pub use self::{access::*, form::*, model::*, storage::*, tree::*};
pub(crate) use self::{known::*, outline::Outliner};
