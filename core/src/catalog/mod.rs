//! What a connection holds: projects, datasets, folders and tables, whatever an engine calls them,
//! and what can be done with those.

mod access;
mod form;
mod model;
mod storage;

pub use self::{access::*, form::*, model::*, storage::*};
pub use crate::sql::Path;
