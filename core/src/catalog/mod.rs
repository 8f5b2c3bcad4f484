//! What a connection holds: projects, datasets, folders and tables, whatever an engine calls them.

mod client;
mod known;
mod model;

pub(crate) use self::known::*;
pub use self::model::*;
