//! Submit, follow and read SQL jobs exactly.
//!
//! This crate opens no socket, reads no clock and starts no thread. A [`port::Platform`] supplies
//! those, so the same code runs in a browser's worker, in a native program and on a virtual clock
//! in tests. Its futures are not `Send`: drive them on one thread.

#![warn(missing_docs)]

pub mod catalog;
pub mod connection;
pub mod engine;
mod error;
pub mod grid;
pub mod job;
pub mod port;
pub mod protocol;
mod race;
pub mod result;
pub mod sql;
pub mod workbench;

pub use error::{Error, Refusal, Result};

/// A moment, in milliseconds since 1970-01-01 00:00 UTC.
pub type Millis = i64;
