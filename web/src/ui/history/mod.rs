//! The lists of jobs: our history, the server's list, and the jobs under way.

mod filters;
mod list;
mod own;
mod server;
mod under_way;

pub use self::{own::History, server::ServerList, under_way::UnderWay};
