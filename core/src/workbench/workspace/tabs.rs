//! Editor tabs, which several browser tabs may edit without overwriting each other.

use super::vault::Keys;
use crate::{
    Result,
    port::Shelf,
    protocol::{CloseTab, EditorTab, Event, SaveTab, SavedTab},
    workbench::{Answer, Workbench, news::News},
};

pub(super) const CLAIM: &str = "tabs";

/// The ids of open tabs sort behind the keys of closed ones, which share their shelf.
const OPEN_TABS: Keys = Keys { after: Some("$"), before: None };

impl Workbench {
    pub(in crate::workbench) async fn open_tabs(&self) -> Vec<EditorTab> {
        self.all_of(Shelf::Tabs, OPEN_TABS).await
    }

    /// Stores `tab` under a new id.
    pub(super) fn put_copy(&self, tab: EditorTab) -> EditorTab {
        let copy = EditorTab { id: format!("{:016x}", self.random()), revision: 1, ..tab };
        self.put(Shelf::Tabs, &copy.id, Some(&copy));
        copy
    }
}

impl Answer for SaveTab {
    async fn answer(self, bench: &Workbench) -> Result<SavedTab> {
        let _claim = bench.host.peers.claim(CLAIM).await;
        let mut tab = self.tab;
        let stored = bench.get::<EditorTab>(Shelf::Tabs, &tab.id).await;
        let unseen = stored.filter(|stored| stored.revision > tab.revision);
        tab.revision =
            unseen.as_ref().map_or(tab.revision, |unseen| unseen.revision).saturating_add(1);
        let rescued = unseen.filter(|unseen| unseen.sql != tab.sql).map(|unseen| {
            bench
                .put_copy(EditorTab { title: format!("{} (other window)", unseen.title), ..unseen })
        });
        bench.put(Shelf::Tabs, &tab.id, Some(&tab));
        bench.save().await;

        let saved = SavedTab { revision: tab.revision, rescued: rescued.clone() };
        rescued
            .into_iter()
            .chain([tab])
            .for_each(|tab| bench.announce(&News::TabSaved(tab.into())));
        Ok(saved)
    }
}

impl Answer for CloseTab {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        let _claim = bench.host.peers.claim(CLAIM).await;
        match bench.get::<EditorTab>(Shelf::Tabs, &self.id).await {
            Some(newer) if newer.revision > self.revision => bench.emit(Event::TabSaved(newer)),
            _ => {
                bench.delete(Shelf::Tabs, &self.id);
                bench.save().await;
                bench.announce(&News::TabClosed(self.id));
            }
        }
        Ok(())
    }
}
