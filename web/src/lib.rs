//! Jobdeck in a browser: the page, which only draws, and the worker, which runs the core.
//!
//! Each is a binary of its own. The page never calls into [`worker`], so the linker leaves Arrow
//! and the engines out of it. The file readers are a third binary, which the worker loads on need.

pub mod launch;
pub mod ui;
pub mod worker;
