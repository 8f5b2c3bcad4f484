//! The built-in engines. A new one is one folder and one line here.

use super::{Driver, EngineInfo};

const DRIVERS: &[Driver] =
    &[super::local::DRIVER, super::bigquery::DRIVER, super::dremio::DRIVER, super::trino::DRIVER];

/// Every built-in engine, with the settings that its connections take.
pub fn engines() -> Vec<EngineInfo> {
    DRIVERS.iter().map(|driver| (driver.info)()).collect()
}

/// The built-in engine with this [`EngineInfo::id`].
pub fn driver(id: &str) -> Option<Driver> {
    DRIVERS.iter().find(|driver| (driver.info)().id == id).copied()
}
