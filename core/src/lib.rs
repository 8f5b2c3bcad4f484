//! Submit, follow and read SQL jobs exactly.
//!
//! This crate opens no socket, reads no clock and starts no thread. A [`port::Platform`] supplies
//! those, so the same code runs in a browser's worker, in a native program and on a virtual clock
//! in tests. Its futures are not `Send`: drive them on one thread. Outside a browser, the
//! `jobdeck-native` crate has a ready platform.
//!
//! | Module | Holds |
//! |---|---|
//! | [`connection`] | Where jobs go, and as whom |
//! | [`job`] | [`Client`](job::Client), which submits, waits and cancels, and the job model |
//! | [`result`] | Columns, rows as Arrow, their text, and copying, exporting and comparing them |
//! | [`catalog`] | Projects, datasets and tables |
//! | [`check`] | Whether a server behaves as Jobdeck expects |
//! | [`display`] | Sizes, durations, prices and invisible characters, for people to read |
//! | [`engine`] | The engines, their settings and what each can do |
//! | [`data`] | Column kinds, and reading and printing Arrow values |
//! | [`sql`] | Splitting, quoting and parameters |
//! | [`saved_query`] | The header of a `.sql` file: its connection, context and parameters |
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
//! # Cargo features
//!
//! All are on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `bigquery`, `dremio`, `trino` | That engine |
//! | `local` | The embedded DuckDB, on a platform that supplies one |
//! | `parquet`, `xlsx` | That format of [`result::export`] |
//!
//! # Adding an engine
//!
//! Implement [`engine::Engine`], and hand its [`Driver`](engine::Driver) to
//! [`Client::with_driver`](job::Client::with_driver). [`engine::Transport`] makes its HTTP calls,
//! and [`data::rows_from_json`] decodes its rows. The example `custom_engine` of `jobdeck-native`
//! does so in one file.

#![warn(missing_docs, unreachable_pub)]
// Engines and formats share many helpers. Only the full build can tell which of them nobody uses.
#![cfg_attr(
    not(all(
        feature = "bigquery",
        feature = "dremio",
        feature = "trino",
        feature = "local",
        feature = "parquet",
        feature = "xlsx"
    )),
    allow(dead_code, unused_imports, unused_macros)
)]

pub mod case;
pub mod catalog;
pub mod check;
pub mod connection;
pub mod data;
pub mod display;
pub mod engine;
mod error;
pub mod job;
pub mod json;
pub mod list;
mod model;
pub mod port;
pub mod result;
pub mod saved_query;
pub mod sql;
pub mod sync;
pub mod time;

pub use self::{
    error::{Error, Refusal, Result},
    time::Millis,
};
