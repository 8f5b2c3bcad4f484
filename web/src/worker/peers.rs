//! The site's other tabs, through Web Locks and a broadcast channel.

use async_trait::async_trait;
use jobdeck_workbench::host::{Claim, Peers};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, BroadcastChannel};

use super::js::AbortOnDrop;

#[wasm_bindgen(raw_module = "./bundles/turns.js")]
extern "C" {
    async fn claim(name: &str, release: &AbortSignal);
}

pub struct Tabs {
    pub channel: BroadcastChannel,
}

impl Tabs {
    pub fn new(workspace: &str) -> Self {
        Self { channel: BroadcastChannel::new(workspace).expect("any name is allowed") }
    }
}

#[async_trait(?Send)]
impl Peers for Tabs {
    async fn claim(&self, name: &str) -> Claim {
        let release = AbortOnDrop::new();
        claim(&format!("{}/{name}", self.channel.name()), &release.signal()).await;
        Box::new(release)
    }

    fn announce(&self, message: &str) {
        _ = self.channel.post_message(&message.into());
    }
}
