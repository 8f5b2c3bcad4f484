//! The [`Platform`] for using `jobdeck-core` outside a browser. It works under any executor, such
//! as `futures::executor::block_on`. See `examples/query.rs`.

#![warn(missing_docs)]
#![allow(clippy::disallowed_methods, reason = "this is where the system's clock comes in")]

use std::{
    hash::{BuildHasher, RandomState},
    rc::Rc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use async_trait::async_trait;
use futures::{FutureExt, future::LocalBoxFuture};
use jobdeck_core::{Millis, port::*};

/// HTTP through `ureq` on a pool of threads, the system's clock, and no embedded database.
pub fn platform() -> Platform {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        // Following a redirect could carry a password in the body to another server.
        .max_redirects(0)
        // Google compresses replies only for agents with "gzip" in their name.
        .user_agent(concat!("jobdeck/", env!("CARGO_PKG_VERSION"), " (gzip)"))
        .max_idle_connections_per_host(8)
        // The core gives up sooner. This only frees the thread of a request that it abandoned.
        .timeout_global(Some(Duration::from_secs(300)));
    let system = Rc::new(System(config.build().into()));
    Platform {
        http: system.clone(),
        clock: system.clone(),
        random: system,
        database: None,
        user_files: None,
    }
}

struct System(ureq::Agent);

#[async_trait(?Send)]
impl Http for System {
    async fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> Result<http::Response<Vec<u8>>, NoReply> {
        let agent = self.0.clone();
        let exchange = move || {
            let response = match *request.method() {
                http::Method::GET => agent.run(request.map(drop)),
                _ => agent.run(request),
            };
            let (head, body) = response?.into_parts();
            Ok(http::Response::from_parts(head, body.into_with_config().read_to_vec()?))
        };
        blocking::unblock(exchange).await.map_err(|_: ureq::Error| NoReply::Unreachable)
    }
}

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
