//! Closed editor tabs, kept whole so that they can be opened again.
//!
//! Each is two records in the collection of tabs: the tab under `!ID`, and its entry in the list under
//! `#ID`. So neither a start nor the list reads their text.

use std::cmp::Reverse;

use jobdeck_core::Result;
use serde::{Deserialize, Serialize};

use super::{CLAIM, Tabs};
use crate::{
    host::Collection,
    peers::PeerMessage,
    protocol::{ClosedTab, EditorTab, Event, KeepClosedTabs, ListClosedTabs, ReopenTab},
    store::{KeyRange, Record},
};

/// The oldest go once there are more than this many, or their text is more than this long.
const MOST_TABS: usize = 200;
const MOST_BYTES: u64 = 256 << 20;

const LIST_ENTRIES: KeyRange = KeyRange { after: Some("#"), before: Some("$") };

#[derive(Serialize, Deserialize)]
struct ListEntry {
    id: String,
    title: String,
    /// Rises with each tab that is closed.
    number: u64,
    bytes: u64,
}

impl Record for ListEntry {
    const COLLECTION: Collection = Collection::Tabs;
}

fn tab_key(id: &str) -> String {
    format!("!{id}")
}

fn entry_key(id: &str) -> String {
    format!("#{id}")
}

impl Tabs {
    /// The latest first.
    async fn closed_tabs(&self) -> Vec<ListEntry> {
        let mut entries: Vec<ListEntry> = self.store.all_in(LIST_ENTRIES).await;
        entries.sort_by_key(|entry| Reverse(entry.number));
        entries
    }

    fn delete_closed_tab(&self, id: &str) {
        self.store.delete::<EditorTab>(&tab_key(id));
        self.store.delete::<ListEntry>(&entry_key(id));
    }

    async fn save_closed_tabs(&self) {
        self.store.save().await;
        let tabs = self.closed_titles().await;
        self.context.emit(Event::ClosedTabs(tabs.clone()));
        self.context.announce(&PeerMessage::ClosedTabs(tabs));
    }

    async fn closed_titles(&self) -> Vec<ClosedTab> {
        let entries = self.closed_tabs().await.into_iter();
        entries.map(|ListEntry { id, title, .. }| ClosedTab { id, title }).collect()
    }

    pub(crate) async fn keep_closed_tabs(&self, call: KeepClosedTabs) -> Result<bool> {
        let _claim = self.context.claim(CLAIM).await;
        let mut entries = self.closed_tabs().await;
        for tab in call.tabs.iter().rev() {
            if entries.iter().any(|entry| entry.id == tab.id) {
                continue;
            }
            let entry = ListEntry {
                id: tab.id.clone(),
                title: tab.title.clone(),
                number: entries.first().map_or(0, |latest| latest.number.saturating_add(1)),
                bytes: tab.sql.len() as u64,
            };
            self.store.put(&tab_key(&tab.id), tab);
            self.store.put(&entry_key(&tab.id), &entry);
            entries.insert(0, entry);
        }
        let mut newer_bytes = 0_u64;
        for (newer_tabs, entry) in entries.iter().enumerate() {
            if newer_tabs >= MOST_TABS || newer_bytes >= MOST_BYTES {
                self.delete_closed_tab(&entry.id);
            }
            newer_bytes = newer_bytes.saturating_add(entry.bytes);
        }
        self.save_closed_tabs().await;
        Ok(self.store.problem().is_none())
    }

    pub(crate) async fn list_closed_tabs(&self, _: ListClosedTabs) -> Result<Vec<ClosedTab>> {
        // A list that was read during a change could overtake the event about it.
        let _claim = self.context.claim(CLAIM).await;
        Ok(self.closed_titles().await)
    }

    pub(crate) async fn reopen_tab(&self, call: ReopenTab) -> Result<Option<EditorTab>> {
        let _claim = self.context.claim(CLAIM).await;
        let Some(closed) = self.store.get::<EditorTab>(&tab_key(&call.id)).await else {
            return Ok(None);
        };
        let tab = self.put_copy(closed);
        self.delete_closed_tab(&call.id);
        self.save_closed_tabs().await;
        self.context.announce(&PeerMessage::TabSaved(tab.clone().into()));
        Ok(Some(tab))
    }
}
