//! Jobdeck in a browser: the page, which only draws, and the worker, which runs the core.
//!
//! Each is a binary of its own. The page never calls into [`worker`], so the linker leaves Arrow
//! and the engines out of it.

pub mod launch;
pub mod ui;
pub mod worker;
