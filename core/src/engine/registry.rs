//! The built-in engines. A new one is one folder, one Cargo feature and one entry here.

use super::{Driver, EngineInfo, Setting};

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

/// The setting with this key, if the built-in `engine` has one.
pub(super) fn setting(engine: &str, key: &str) -> Option<Setting> {
    (driver(engine)?.info)().settings.into_iter().find(|setting| setting.key == key)
}

/// Whether the built-in `engine` has a setting with this key.
pub fn has_setting(engine: &str, key: &str) -> bool {
    setting(engine, key).is_some()
}
