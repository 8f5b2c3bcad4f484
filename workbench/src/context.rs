//! What every part of a workbench has: its host, and the way to the page and to its peers.

use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use jobdeck_core::{Millis, json::to_json};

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
