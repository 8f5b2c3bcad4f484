//! Strict fake BigQuery, Dremio, Trino and OAuth servers, written from the protocols alone.
//!
//! The library has no sockets and no clock. A [`Fake`] is handed a request and the time, and
//! gives a [`Reply`]. What a job does is scripted by a [`Scenario`]; what goes wrong on the way is
//! scripted by [`Fault`]s.

mod bigquery;
mod data;
mod dremio;
mod fake;
mod fault;
mod job;
mod oauth;
mod scenario;
mod settings;
mod statement;
mod tokens;
mod trino;
mod wire;

pub use bigquery::{TimestampFormat, bigquery_workload_page};
pub use data::Data;
pub use dremio::dremio_workload_page;
pub use fake::{Fake, Held, Logged, Reply};
pub use fault::{Effect, Fault};
pub use job::{JobReport, Outcome};
pub use scenario::Scenario;
pub use settings::{Consent, Settings};
pub use wire::{Millis, Request, Response};
