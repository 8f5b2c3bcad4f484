//! The contract that an engine fulfils, and the engines that do.

mod contract;
mod info;

pub(crate) use self::contract::*;
pub use self::info::{Capabilities, Dialect, EngineInfo, Setting};
