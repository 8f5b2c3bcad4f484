//! The program behind Jobdeck's page. A [`Workbench`] answers the [`protocol`]'s calls, follows jobs
//! and keeps the workspace. Several workbenches can share one store.
//!
//! Like `jobdeck-core`, it does no I/O of its own: a [`Host`](host::Host) supplies that.

#![warn(missing_docs, unreachable_pub)]

mod answers;
mod catalogs;
mod comparison;
mod completion;
mod connections;
mod context;
pub mod editor;
pub mod grid;
pub mod host;
pub mod id;
pub mod import;
mod jobs;
mod local_storage;
mod peers;
pub mod protocol;
mod queries;
pub mod record;
mod results;
mod server;
mod store;
mod stored;
mod tabs;
mod workbench;
mod workspace;

pub use self::{answers::Answer, server::Server, workbench::Workbench};
