//! The [`Platform`] for using `jobdeck-core` outside a browser. It works under any executor, such
//! as `futures::executor::block_on`. See `examples/query.rs`.

#![warn(missing_docs)]
#![allow(clippy::disallowed_methods, reason = "this is where the system's clock comes in")]

mod http_client;

use std::{
    hash::{BuildHasher, RandomState},
    rc::Rc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use futures::{FutureExt, future::LocalBoxFuture};
use jobdeck_core::{Millis, port::*};

/// HTTP through `ureq` on a pool of threads, the system's clock, and no embedded database.
///
/// It trusts the system's certificates, and follows `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and
/// `NO_PROXY`.
pub fn platform() -> Platform {
    Platform {
        http: Rc::new(http_client::HttpClient::new()),
        clock: Rc::new(System),
        random: Rc::new(System),
        database: None,
        user_files: None,
    }
}

struct System;

impl Clock for System {
    fn now(&self) -> Millis {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        futures_timer::Delay::new(duration).boxed_local()
    }
}

impl Random for System {
    fn next_u64(&self) -> u64 {
        // Each RandomState has its own key, seeded by the operating system.
        RandomState::new().hash_one(())
    }
}
