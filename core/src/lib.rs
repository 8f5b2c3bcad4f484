//! Submit, follow and read SQL jobs exactly.
//!
//! This crate opens no socket, reads no clock and starts no thread. A [`port::Platform`] supplies
//! those, so the same code runs in a browser's worker, in a native program and on a virtual clock
//! in tests. Its futures are not `Send`: drive them on one thread. Outside a browser, the
//! `jobdeck-native` crate has a ready platform.
//!
//! # The library
//!
//! | Module | Holds |
//! |---|---|
//! | [`connection`] | Where jobs go, and as whom |
//! | [`job`] | [`Client`](job::Client), which submits, waits and cancels, and the job model |
//! | [`result`] | Columns, rows as Arrow, their text, and copying, exporting and comparing them |
//! | [`catalog`] | Projects, datasets and tables |
//! | [`engine`] | The engines, their settings and what each can do |
//! | [`sql`] | Splitting, quoting and parameters |
//! | [`port`] | What a platform supplies |
//!
//! ```
//! use std::time::Duration;
//!
//! use futures::TryStreamExt;
//! use jobdeck_core::{
//!     connection::Connection,
//!     job::{Client, JobSpec, Waited},
//!     port::Platform,
//!     result::cell_text,
//! };
//!
//! async fn print_ids(platform: &Platform) -> jobdeck_core::Result<()> {
//!     let lake = Connection::new("Lake", "dremio").with("url", "http://localhost:9047");
//!     let client = Client::new(&lake, platform)?;
//!
//!     // The handle can be stored, and waited on by another process.
//!     let handle = client.submit(&JobSpec::query("SELECT id FROM orders")).await?;
//!     let results = match client.wait(&handle, Duration::from_secs(60)).await? {
//!         Waited::Succeeded(success) => success.results().await?,
//!         Waited::Failed(problem) => return Ok(eprintln!("{}", problem.message)),
//!         Waited::Canceled(_) => return Ok(()),
//!         Waited::Pending(handle) => return client.cancel(&handle).await,
//!     };
//!
//!     // Arrow batches, in order, none of which is kept.
//!     let mut batches = results.stream(0);
//!     while let Some(batch) = batches.try_next().await? {
//!         for row in 0..batch.num_rows() {
//!             println!("{:?}", cell_text(&results.columns()[0], batch.column(0), row));
//!         }
//!     }
//!     Ok(())
//! }
//! ```
//!
//! # For the page
//!
//! A program that only runs jobs needs none of these. They change along with Jobdeck's page.
//!
//! | Module | Holds |
//! |---|---|
//! | [`workbench`] | The program behind the page: history, resuming, tabs and open results |
//! | [`protocol`] | The calls and events between the two |
//! | [`grid`] | The geometry, selection and keys of the result grid |
//! | [`import`] | The options and previews of loading a file into the embedded database |

#![warn(missing_docs, unreachable_pub)]

mod calendar;
pub mod catalog;
pub mod connection;
pub mod engine;
mod error;
pub mod grid;
pub mod import;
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
