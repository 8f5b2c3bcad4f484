//! What each target does with its input, through the public API of the core and the workbench.

pub mod files;
pub mod plans;
pub mod replies;
#[allow(dead_code, unused_imports)]
#[path = "../../../workbench/tests/support/mod.rs"]
mod support;
pub mod texts;
pub mod values;
