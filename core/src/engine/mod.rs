//! The contract that an engine fulfils, and the engines that do.

// First, so that the engines can use its macros.
#[macro_use]
mod resource;

mod bigquery;
mod budget;
mod contract;
mod dremio;
mod info;
mod local;
mod registry;
mod steward;
mod storage;
mod transport;
mod trino;

pub(crate) use self::{
    contract::*,
    local::to_known_types,
    registry::{Setup, open},
    steward::Steward,
    storage::StorageAdmin,
};
pub use self::{
    info::{Capabilities, Dialect, EngineInfo, Setting},
    registry::engines,
};
