//! Editor tabs, which several browser tabs may edit without overwriting each other.

mod closed;

use std::rc::Rc;

use jobdeck_core::Result;

use crate::{
    context::Context,
    host::Collection,
    peers::PeerMessage,
    protocol::{AmendTab, CloseTab, EditorTab, Event, SaveTab, SavedTab},
    store::{KeyRange, Record, RecordStore},
};

const CLAIM: &str = "tabs";

/// The ids of open tabs sort behind the keys of closed ones, which share their collection.
const OPEN_TABS: KeyRange = KeyRange { after: Some("$"), before: None };

impl Record for EditorTab {
    const COLLECTION: Collection = Collection::Tabs;
}

pub(crate) struct Tabs {
    pub context: Rc<Context>,
    pub store: Rc<RecordStore>,
}

impl Tabs {
    /// Stores those of `tabs` that are not there yet, behind the others, and gives them.
    pub(crate) async fn add_missing(&self, mut tabs: Vec<EditorTab>) -> Vec<EditorTab> {
        let stored = self.open_tabs().await;
        let is_same = |a: &EditorTab, b: &EditorTab| {
            (&a.title, &a.sql, &a.connection, &a.parameters)
                == (&b.title, &b.sql, &b.connection, &b.parameters)
        };
        tabs.retain(|tab| !stored.iter().any(|it| is_same(it, tab)));
        let last = stored.iter().map(|tab| tab.position).max().unwrap_or_default();
        let place =
            |(step, tab)| self.put_copy(EditorTab { position: last.saturating_add(step), ..tab });
        let tabs = (1..).zip(tabs).map(place).collect();
        self.store.save().await;
        tabs
    }

    pub(crate) async fn open_tabs(&self) -> Vec<EditorTab> {
        self.store.all_in(OPEN_TABS).await
    }

    /// Stores `tab` under a new id.
    fn put_copy(&self, tab: EditorTab) -> EditorTab {
        let copy = EditorTab { id: format!("{:016x}", self.context.random()), revision: 1, ..tab };
        self.store.put(&copy.id, &copy);
        copy
    }

    pub(crate) async fn save_tab(&self, call: SaveTab) -> Result<SavedTab> {
        let _claim = self.context.claim(CLAIM).await;
        let mut tab = call.tab;
        let stored = self.store.get::<EditorTab>(&tab.id).await;
        let unseen = stored.filter(|stored| stored.revision > tab.revision);
        tab.revision =
            unseen.as_ref().map_or(tab.revision, |unseen| unseen.revision).saturating_add(1);
        let rescued = unseen.filter(|unseen| unseen.sql != tab.sql);
        let rescued = rescued.map(|unseen| self.put_copy(unseen.into_conflicting_copy()));
        self.store.put(&tab.id, &tab);
        self.store.save().await;

        let saved = SavedTab { revision: tab.revision, rescued: rescued.clone() };
        for tab in rescued.into_iter().chain([tab]) {
            self.context.announce(&PeerMessage::TabSaved(tab.into()));
        }
        Ok(saved)
    }

    pub(crate) async fn amend_tab(&self, AmendTab { tab }: AmendTab) -> Result<()> {
        let _claim = self.context.claim(CLAIM).await;
        if self.store.get::<EditorTab>(&tab.id).await.is_some_and(|it| it.revision == tab.revision)
        {
            self.store.put(&tab.id, &tab);
            self.store.save().await;
        }
        Ok(())
    }

    pub(crate) async fn close_tab(&self, call: CloseTab) -> Result<()> {
        let _claim = self.context.claim(CLAIM).await;
        match self.store.get::<EditorTab>(&call.id).await {
            Some(newer) if newer.revision > call.revision => {
                self.context.emit(Event::TabSaved(newer.into()))
            }
            _ => {
                self.store.delete::<EditorTab>(&call.id);
                self.store.save().await;
                self.context.announce(&PeerMessage::TabClosed(call.id));
            }
        }
        Ok(())
    }
}
