//! The lists of jobs: our history, the server's list, and the jobs under way.

mod filters;
mod list;
mod opener;
mod own;
mod server;
mod table;
mod under_way;

pub use self::{own::History, server::ServerList, table::JobTable, under_way::UnderWay};
