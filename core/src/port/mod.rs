//! What the platform supplies. The core does no I/O except through these traits.

mod database;
mod user_file;

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::future::LocalBoxFuture;

pub use self::{database::*, user_file::*};
use crate::{Millis, Result};

/// What a client needs to run jobs.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Platform {
    pub http: Rc<dyn Http>,
    pub clock: Rc<dyn Clock>,
    pub random: Rc<dyn Random>,
    /// The embedded database, where there is one.
    pub database: Option<Rc<dyn Database>>,
    /// The files that the user has handed over, where that can be done.
    pub user_files: Option<Rc<dyn UserFiles>>,
}

/// An HTTP client that does not retry, follow redirects or keep cookies of its own.
#[async_trait(?Send)]
pub trait Http {
    /// Sends one request. Any status is a success here. Dropping the future abandons the request.
    async fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> Result<http::Response<Vec<u8>>, NoReply>;
}

/// Why no whole reply arrived.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoReply {
    /// No connection came about, for this reason, so nothing of the request was sent.
    NotConnected(String),
    /// The network or the server failed.
    Unreachable,
    /// The server seems to be up, but does not allow this origin.
    Blocked,
}

/// Wall time and timers.
pub trait Clock {
    /// The time now.
    fn now(&self) -> Millis;
    /// Ends after `duration`. Zero lets waiting messages and tasks have their turn first.
    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()>;
}

/// Random bits, for job ids and jitter.
pub trait Random {
    /// The next 64 bits.
    fn next_u64(&self) -> u64;
}

/// Somewhere to write a file for the user.
#[async_trait(?Send)]
pub trait Files {
    /// Starts a file that nobody can see until it is finished.
    async fn create(&self, media_type: &str) -> Result<Box<dyn FileSink>>;
}

/// A file being written. Dropping it unfinished discards it.
#[async_trait(?Send)]
pub trait FileSink {
    /// Appends `bytes`.
    async fn write(&mut self, bytes: &[u8]) -> Result<()>;
    /// Ends the file and gives the address from which the page can download it.
    async fn finish(self: Box<Self>) -> Result<String>;
}
