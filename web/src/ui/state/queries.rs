//! What the page knows of saved queries, besides the rows that the pane draws.

use std::collections::{BTreeMap, BTreeSet};

use jobdeck_core::Result;
use jobdeck_workbench::protocol::{Event, FolderAccess, QuerySource, QueryState, ScanFolder};
use leptos::prelude::*;

use crate::ui::backend::Backend;

#[derive(Clone, Copy)]
pub struct SavedQueries {
    backend: Backend,
    /// Notified when a query or a source has changed.
    pub changed: Trigger,
    pub folder: RwSignal<FolderAccess>,
    /// By tab, each saved query that is gone, or has changed although the tab has edits too.
    pub conflicts: RwSignal<BTreeMap<String, QueryState>>,
    /// The folders that the user has closed in the pane.
    pub collapsed: RwSignal<BTreeSet<(QuerySource, String)>>,
}

impl SavedQueries {
    pub(super) fn new(backend: Backend) -> Self {
        let changed = Trigger::new();
        backend.subscribe(move |event| {
            if let Event::QueriesChanged = event {
                changed.notify();
            }
        });
        Self {
            backend,
            changed,
            folder: RwSignal::default(),
            conflicts: RwSignal::default(),
            collapsed: RwSignal::default(),
        }
    }

    pub async fn scan_folder(self) -> Result<()> {
        let access = self.backend.call(ScanFolder {}).await?;
        if *self.folder.read_untracked() != access {
            self.folder.set(access);
        }
        Ok(())
    }
}
