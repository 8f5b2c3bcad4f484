//! The built-in engines. A new one is one folder, one Cargo feature and one entry here.

use super::{Driver, EngineInfo};

const DRIVERS: &[Driver] = &[
    #[cfg(feature = "local")]
    super::local::DRIVER,
    #[cfg(feature = "bigquery")]
    super::bigquery::DRIVER,
    #[cfg(feature = "dremio")]
    super::dremio::DRIVER,
    #[cfg(feature = "trino")]
    super::trino::DRIVER,
];

/// Every built-in engine, with the settings that its connections take.
pub fn engines() -> Vec<EngineInfo> {
    DRIVERS.iter().map(|driver| (driver.info)()).collect()
}

/// The built-in engine with this [`EngineInfo::id`].
pub fn driver(id: &str) -> Option<Driver> {
    DRIVERS.iter().find(|driver| (driver.info)().id == id).copied()
}
