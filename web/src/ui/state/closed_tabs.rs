//! The editor tabs that were closed last, so that they can be opened again.

use jobdeck_core::Result;
use jobdeck_workbench::protocol::{
    ClosedTab, EditorTab, Event, KeepClosedTabs, ListClosedTabs, ReopenTab,
};
use leptos::prelude::*;

use super::Tabs;
use crate::ui::{
    backend::Backend,
    browser::{dom, random_id, storage::WebStorage},
    kit::{Tasks, restarting},
};

/// The tabs that an earlier page could not have stored, and all that 0.1.0 kept.
const LEFT_BEHIND: &str = "jobdeck.closed-tabs";

/// The latest first.
#[derive(Clone, Copy)]
pub struct ClosedTabs {
    backend: Backend,
    tasks: Tasks,
    listed: RwSignal<Vec<ClosedTab>>,
    /// Those that the worker has not stored yet, and would lose if it died.
    unsaved: RwSignal<Vec<EditorTab>>,
}

impl ClosedTabs {
    pub(super) fn new(backend: Backend) -> Self {
        let listed = RwSignal::new(Vec::new());
        backend.subscribe(move |event| {
            if let Event::ClosedTabs(tabs) = event {
                listed.set(tabs.clone());
            }
        });
        restarting(move || {
            backend.restarts();
            let reply = backend.call(ListClosedTabs {});
            Some(async move { listed.set(reply.await.unwrap_or_default()) })
        });
        let unsaved = RwSignal::new(left_behind());
        dom::on_window_event("pagehide", move || leave_behind(unsaved.get_untracked()));
        Self { backend, tasks: Tasks::here(), listed, unsaved }
    }

    /// Each one's id and title.
    pub fn titles(self) -> Vec<(String, String)> {
        let (listed, unsaved) = (self.listed.read(), self.unsaved.read());
        let unlisted = unsaved.iter().filter(|tab| listed.iter().all(|other| other.id != tab.id));
        let unlisted = unlisted.map(|tab| (tab.id.clone(), tab.title.clone()));
        unlisted.chain(listed.iter().map(|tab| (tab.id.clone(), tab.title.clone()))).collect()
    }

    /// Keeps a tab that is about to be closed, and gives the id by which it can be reopened.
    pub fn push(self, tab: EditorTab) -> String {
        // Two browser tabs may each close their own text of one tab.
        let id = random_id();
        self.unsaved.write().insert(0, EditorTab { id: id.clone(), ..tab });
        self.keep_unsaved();
        id
    }

    /// Hands the worker the tabs that it may lack.
    pub fn keep_unsaved(self) {
        let tabs = self.unsaved.get_untracked();
        if tabs.is_empty() {
            return;
        }
        let sent: Vec<_> = tabs.iter().map(|tab| tab.id.clone()).collect();
        let kept = self.backend.call(KeepClosedTabs { tabs });
        self.tasks.spawn(async move {
            if kept.await == Ok(true) {
                self.unsaved.write().retain(|tab| !sent.contains(&tab.id));
                forget_left_behind(&sent);
            }
        });
    }

    /// Opens a tab again and shows it, unless that has been done already.
    ///
    /// The worker may be busy, so an empty tab takes the input from this call until its reply.
    pub fn reopen(
        self,
        id: String,
        blank: EditorTab,
        tabs: Tabs,
    ) -> impl Future<Output = Result<()>> {
        let listed = untrack(|| self.titles()).into_iter().find(|(other, _)| *other == id);
        let title = listed.map(|(_, title)| title).unwrap_or_default();
        let reply = self.backend.call(ReopenTab { id: id.clone() });
        let unsaved = self.unsaved.write().extract_if(.., |tab| tab.id == id).next();
        self.listed.write().retain(|tab| tab.id != id);
        forget_left_behind(&[id]);
        let previous = tabs.active_id.get_untracked();
        let placeholder = tabs.add_placeholder(EditorTab { title, ..blank });
        async move {
            let reply = reply.await;
            let in_use = tabs.active_id.get_untracked();
            let (next, outcome) = match (reply, unsaved) {
                (Ok(Some(tab)), _) => (tabs.add_stored(tab), Ok(())),
                (_, Some(tab)) => (tabs.add(tab), Ok(())),
                (reply, None) => (previous, reply.map(drop)),
            };
            let was_unused = tabs.end_placeholder(&placeholder);
            tabs.activate(if was_unused && in_use == placeholder.id { &next } else { &in_use });
            outcome
        }
    }
}

fn left_behind() -> Vec<EditorTab> {
    WebStorage::Local.get(LEFT_BEHIND).unwrap_or_default()
}

/// Adds as many of `tabs` as fit to those that other pages have left.
fn leave_behind(tabs: Vec<EditorTab>) {
    let mut all = left_behind();
    for tab in tabs.into_iter().rev() {
        if all.iter().all(|other| other.id != tab.id) {
            all.insert(0, tab);
            if !WebStorage::Local.set(LEFT_BEHIND, &all) {
                all.remove(0);
            }
        }
    }
}

fn forget_left_behind(ids: &[String]) {
    let mut rest = left_behind();
    rest.retain(|tab| !ids.contains(&tab.id));
    if rest.is_empty() {
        WebStorage::Local.remove(LEFT_BEHIND);
    } else {
        WebStorage::Local.set(LEFT_BEHIND, &rest);
    }
}
