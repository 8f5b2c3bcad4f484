//! Closed editor tabs, kept whole so that they can be opened again.
//!
//! Each is two records on the shelf of tabs: the tab under `!ID`, and its line in the list under
//! `#ID`. So neither a start nor the list reads their text.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{tabs::CLAIM, vault::Keys};
use crate::{
    Result,
    port::Shelf,
    protocol::{ClosedTab, EditorTab, Event, KeepClosedTabs, ListClosedTabs, ReopenTab},
    workbench::{Answer, Workbench, news::News},
};

/// The oldest go once there are more than this many, or their text is more than this long.
const MOST_TABS: usize = 200;
const MOST_BYTES: u64 = 256 << 20;

const LINES: Keys = Keys { after: Some("#"), before: Some("$") };

#[derive(Serialize, Deserialize)]
struct Line {
    id: String,
    title: String,
    /// Rises with each tab that is closed.
    number: u64,
    bytes: u64,
}

fn tab_key(id: &str) -> String {
    format!("!{id}")
}

fn line_key(id: &str) -> String {
    format!("#{id}")
}

impl Workbench {
    /// The latest first.
    async fn closed_tabs(&self) -> Vec<Line> {
        let mut lines: Vec<Line> = self.all_of(Shelf::Tabs, LINES).await;
        lines.sort_by_key(|line| Reverse(line.number));
        lines
    }

    fn delete_closed_tab(&self, id: &str) {
        self.delete(Shelf::Tabs, &tab_key(id));
        self.delete(Shelf::Tabs, &line_key(id));
    }

    async fn save_closed_tabs(&self) {
        self.save().await;
        let tabs = self.list_closed_tabs().await;
        self.emit(Event::ClosedTabs(tabs.clone()));
        self.announce(&News::ClosedTabs(tabs));
    }

    async fn list_closed_tabs(&self) -> Vec<ClosedTab> {
        let lines = self.closed_tabs().await.into_iter();
        lines.map(|Line { id, title, .. }| ClosedTab { id, title }).collect()
    }
}

impl Answer for KeepClosedTabs {
    async fn answer(self, bench: &Workbench) -> Result<bool> {
        let _claim = bench.host.peers.claim(CLAIM).await;
        let mut lines = bench.closed_tabs().await;
        for tab in self.tabs.iter().rev() {
            if lines.iter().any(|line| line.id == tab.id) {
                continue;
            }
            let line = Line {
                id: tab.id.clone(),
                title: tab.title.clone(),
                number: lines.first().map_or(0, |latest| latest.number.saturating_add(1)),
                bytes: tab.sql.len() as u64,
            };
            bench.put(Shelf::Tabs, &tab_key(&tab.id), Some(tab));
            bench.put(Shelf::Tabs, &line_key(&tab.id), Some(&line));
            lines.insert(0, line);
        }
        let mut newer_bytes = 0_u64;
        for (newer_tabs, line) in lines.iter().enumerate() {
            if newer_tabs >= MOST_TABS || newer_bytes >= MOST_BYTES {
                bench.delete_closed_tab(&line.id);
            }
            newer_bytes = newer_bytes.saturating_add(line.bytes);
        }
        bench.save_closed_tabs().await;
        Ok(bench.storage_problem().is_none())
    }
}

impl Answer for ListClosedTabs {
    async fn answer(self, bench: &Workbench) -> Result<Vec<ClosedTab>> {
        // A list that was read during a change could overtake the event about it.
        let _claim = bench.host.peers.claim(CLAIM).await;
        Ok(bench.list_closed_tabs().await)
    }
}

impl Answer for ReopenTab {
    async fn answer(self, bench: &Workbench) -> Result<Option<EditorTab>> {
        let _claim = bench.host.peers.claim(CLAIM).await;
        let Some(closed) = bench.get::<EditorTab>(Shelf::Tabs, &tab_key(&self.id)).await else {
            return Ok(None);
        };
        let tab = bench.put_copy(EditorTab { position: self.position, ..closed });
        bench.delete_closed_tab(&self.id);
        bench.save_closed_tabs().await;
        bench.announce(&News::TabSaved(tab.clone().into()));
        Ok(Some(tab))
    }
}
