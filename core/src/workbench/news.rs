//! What workbenches that share a store tell each other. It never includes a secret.

use serde::{Deserialize, Serialize};

use super::Workbench;
use crate::{
    job::{JobKey, JobRecord},
    protocol::{ClosedTab, EditorTab, Event, to_json},
};

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Job(Box<JobRecord>),
    /// Whoever follows this job is to cancel it.
    Cancel(JobKey),
    JobsDeleted(Vec<JobKey>),
    JobsImported,
    TabSaved(Box<EditorTab>),
    TabClosed(String),
    ClosedTabs(Vec<ClosedTab>),
    ConnectionsChanged,
}

impl Workbench {
    /// Takes what another workbench announced through [`Peers`](crate::port::Peers).
    pub fn hear(&self, message: &str) {
        let Ok(news) = serde_json::from_str(message) else { return };
        self.spawn(async |bench| {
            bench.until_open().await;
            match news {
                News::Job(record) => bench.heard_of(*record),
                News::Cancel(key) => bench.followed.cancel(&key),
                News::JobsDeleted(keys) => bench.forget(&keys),
                News::JobsImported => bench.reindex(),
                News::TabSaved(tab) => bench.emit(Event::TabSaved(*tab)),
                News::TabClosed(id) => bench.emit(Event::TabClosed(id)),
                News::ClosedTabs(tabs) => bench.emit(Event::ClosedTabs(tabs)),
                News::ConnectionsChanged => _ = bench.load_own_connections().await,
            }
        });
    }

    pub(super) fn announce(&self, news: &News) {
        self.host.peers.announce(&to_json(news));
    }
}
