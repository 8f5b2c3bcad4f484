//! The contract that an engine fulfils, and the engines that do.

// First, so that the engines can use its macros.
#[macro_use]
mod resource;

#[cfg(feature = "bigquery")]
mod bigquery;
mod budget;
mod contract;
#[cfg(feature = "dremio")]
mod dremio;
mod driver;
mod info;
#[cfg(feature = "local")]
mod local;
mod parts;
mod plan_builder;
mod poll_schedule;
mod registry;
mod transport;
#[cfg(feature = "trino")]
mod trino;

pub use self::{
    contract::*,
    driver::{Driver, Naming, Setup},
    info::{Capabilities, EngineInfo, SessionCapabilities, Setting},
    parts::*,
    poll_schedule::PollSchedule,
    registry::{driver, engines, has_setting},
    transport::{Call, Explain, Refresh, Transport, escaped},
};
