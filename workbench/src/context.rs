//! What every part of a workbench has: its host, and the way to the page and to its peers.

use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use jobdeck_core::{Millis, json::to_json, port::NoReply, sync::until};

use crate::{
    host::{Claim, Host},
    peers::PeerMessage,
    protocol::Event,
};

pub(crate) struct Context {
    pub host: Host,
    pub on_event: Box<dyn Fn(Event)>,
}

impl Context {
    /// Tells the page.
    pub(crate) fn emit(&self, event: Event) {
        (self.on_event)(event);
    }

    /// Tells the other workbenches.
    pub(crate) fn announce(&self, message: &PeerMessage) {
        self.host.peers.announce(&to_json(message));
    }

    pub(crate) async fn claim(&self, name: &str) -> Claim {
        self.host.peers.claim(name).await
    }

    /// A file of a static site, or `None` if it has none there. It fails if the site does not say.
    pub(crate) async fn fetch_file(&self, url: &str) -> Result<Option<Vec<u8>>, NoReply> {
        const TIMEOUT: Duration = Duration::from_secs(10);

        let Ok(request) = http::Request::get(url).body(Vec::new()) else { return Ok(None) };
        let reply = until(self.sleep(TIMEOUT), self.host.platform.http.send(request)).await;
        let response = reply.ok_or(NoReply::Unreachable)??;
        if response.status().is_server_error() {
            return Err(NoReply::Unreachable);
        }
        // For a missing file, hosts answer 404, 403 or the site's own page.
        let is_page = response.body().trim_ascii_start().starts_with(b"<");
        Ok((response.status().is_success() && !is_page).then(|| response.into_body()))
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        (self.host.spawn)(task.boxed_local());
    }

    pub(crate) fn now(&self) -> Millis {
        self.host.platform.clock.now()
    }

    pub(crate) fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        self.host.platform.clock.sleep(duration)
    }

    pub(crate) fn random(&self) -> u64 {
        self.host.platform.random.next_u64()
    }
}
