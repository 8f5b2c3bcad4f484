//! The editor tabs that were closed last, so that they can be opened again.

use jobdeck_core::protocol::EditorTab;
use leptos::prelude::*;

use crate::ui::browser::storage::Shelf;

const KEY: &str = "jobdeck.closed-tabs";
const MOST: usize = 20;
/// A longer one lasts only until the page closes. Unsaved drafts need the storage's room more.
const LONGEST_STORED: usize = 100_000;

/// The latest first.
#[derive(Clone, Copy)]
pub struct ClosedTabs(RwSignal<Vec<EditorTab>>);

impl ClosedTabs {
    pub(super) fn remembered() -> Self {
        Self(RwSignal::new(Shelf::Lasting.get(KEY).unwrap_or_default()))
    }

    /// Each one's id and title.
    pub fn titles(self) -> Vec<(String, String)> {
        self.0.read().iter().map(|tab| (tab.id.clone(), tab.title.clone())).collect()
    }

    pub fn push(self, tab: EditorTab) {
        self.change(|all| {
            all.insert(0, tab.clone());
            all.truncate(MOST);
        });
    }

    pub fn take(self, id: &str) -> Option<EditorTab> {
        let taken = self.0.read_untracked().iter().find(|tab| tab.id == id).cloned();
        self.change(|all| all.retain(|tab| tab.id != id));
        taken
    }

    /// The stored list is changed apart from ours, as other browser tabs add to it too.
    fn change(self, change: impl Fn(&mut Vec<EditorTab>)) {
        self.0.update(&change);
        let mut stored = Shelf::Lasting.get(KEY).unwrap_or_default();
        change(&mut stored);
        stored.retain(|tab| tab.sql.len() <= LONGEST_STORED);
        Shelf::Lasting.set(KEY, &stored);
    }
}
