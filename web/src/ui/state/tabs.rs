//! The editor tabs, saved as they change.

use jobdeck_core::{Error, sql::Dialect};
use jobdeck_workbench::{
    editor::suggest_title,
    id::{JobKey, numbered_names},
    protocol::{AmendTab, CloseTab, ConnectionInfo, EditorTab, EndSession, Event, SaveTab},
    record::JobRecord,
};
use leptos::prelude::*;

use super::{
    Batches, Connections, Jobs, Overlays, drafts,
    tab_set::{Tab, TabSet},
};
use crate::ui::{
    backend::Backend,
    browser::{now, random_id, storage::WebStorage},
    kit::{Tasks, sleep, watch},
};

const ACTIVE: &str = "jobdeck.active-tab";
/// To save a long text at every key would slow typing, so its saves are further apart.
const PAUSE_PER_KILOBYTE: u32 = 2;
/// A longer text gets no such pause, since it may not fit a draft if the page closes meanwhile.
const MOST_HELD_KILOBYTES: u32 = 450;
const PAUSE_AFTER_FAILURE: u32 = 3000;

#[derive(Clone, Copy)]
pub struct Tabs {
    backend: Backend,
    batches: Batches,
    connections: Connections,
    tasks: Tasks,
    overlays: Overlays,
    storage_problem: RwSignal<Option<Error>>,
    set: RwSignal<TabSet>,
    pub active_id: Memo<String>,
    /// The connection of the active tab.
    pub connection: Memo<String>,
    /// The latest job of the active tab.
    pub job: Memo<Option<JobKey>>,
    /// When the user last typed, unless they have pressed Run since.
    pub typed_at: StoredValue<Option<jobdeck_core::Millis>>,
}

impl Tabs {
    pub(super) fn new(
        backend: Backend,
        batches: Batches,
        connections: Connections,
        overlays: Overlays,
        storage_problem: RwSignal<Option<Error>>,
    ) -> Self {
        let mut start = TabSet::default();
        // A new browser tab starts where the last one was.
        let active =
            WebStorage::Session.get(ACTIVE).or_else(|| WebStorage::Local.get::<String>(ACTIVE));
        start.activate(&active.unwrap_or_default());
        let set = RwSignal::new(start);
        let text = move |part: fn(&EditorTab) -> &String| {
            Memo::new(move |_| {
                set.read().active().map(|tab| part(&tab.content).clone()).unwrap_or_default()
            })
        };
        let tabs = Self {
            backend,
            batches,
            connections,
            tasks: Tasks::here(),
            overlays,
            storage_problem,
            set,
            active_id: text(|tab| &tab.id),
            connection: text(|tab| &tab.connection),
            job: Memo::new(move |_| set.read().active()?.content.job.clone()),
            typed_at: StoredValue::new(None),
        };
        backend.subscribe(move |event| match event {
            Event::TabSaved(tab) => set.write().saved_elsewhere((**tab).clone()),
            Event::TabClosed(id) => set.write().closed_elsewhere(id),
            Event::Storage(problem) => storage_problem.set(problem.clone()),
            _ => {}
        });
        watch(move || {
            let id = tabs.active_id.get();
            if !id.is_empty() {
                set.write_untracked().activate(&id);
                WebStorage::Session.set(ACTIVE, &id);
                WebStorage::Local.set(ACTIVE, &id);
            }
        });
        let is_failing = move || storage_problem.read_untracked().is_some();
        drafts::leave_when_the_page_goes(move || {
            let is_at_risk = |tab: &&Tab| is_failing() || !tab.is_saved();
            set.read_untracked().all().iter().filter(is_at_risk).cloned().collect()
        });
        drafts::on_left_elsewhere(move || {
            // Unless this page can store them, they must stay for the next.
            if !is_failing() && !set.read_untracked().all().is_empty() {
                tabs.recover_drafts();
            }
        });
        tabs
    }

    /// Reads the tabs, and tracks them.
    pub fn with<T>(self, read: impl FnOnce(&TabSet) -> T) -> T {
        read(&self.set.read())
    }

    /// Reads the active tab, and tracks it.
    pub fn active<T: Default>(self, read: impl FnOnce(&Tab) -> T) -> T {
        self.with(|set| set.active().map(read).unwrap_or_default())
    }

    /// The ids of the tabs, in order.
    pub fn ids(self) -> Vec<String> {
        self.with(|set| set.all().iter().map(|tab| tab.content.id.clone()).collect())
    }

    /// The dialect of the active tab.
    pub fn dialect(self) -> Dialect {
        self.connections.capabilities(&self.connection.read()).dialect
    }

    /// A tab as it is now.
    pub fn content(self, id: &str) -> Option<EditorTab> {
        Some(self.set.read_untracked().get(id)?.content.clone())
    }

    /// The id of the first tab that is `wanted`.
    pub fn find(self, wanted: impl Fn(&Tab) -> bool) -> Option<String> {
        let set = self.set.read_untracked();
        set.all().iter().find(|tab| wanted(tab)).map(|tab| tab.content.id.clone())
    }

    /// An empty tab on the default connection, or else one that works where the active tab does.
    pub fn blank(self) -> EditorTab {
        let connection = self.connection.get_untracked();
        match self.connections.default_id() {
            Some(default) if default != connection => self.connections.blank_tab(&default),
            _ => {
                let state = untrack(|| self.active(|tab| tab.content.state.settings()));
                EditorTab { connection, state, ..EditorTab::default() }
            }
        }
    }

    /// Puts a tab where `other` is.
    pub fn move_to(self, id: &str, other: &str) {
        self.set.write().move_to(id, other);
        self.save();
    }

    pub fn activate(self, id: &str) {
        self.set.write().activate(id);
    }

    /// Takes the stored tabs from a worker that has just started.
    pub fn opened(self, stored: Vec<EditorTab>) {
        self.set.write().reconcile(stored);
        self.recover_drafts();
    }

    fn recover_drafts(self) {
        for (draft, spare_id) in drafts::take() {
            self.set.write().recover(draft, spare_id);
        }
        self.save();
    }

    /// Adds a tab at the end and shows it. Without a title it is named after its query.
    pub fn add(self, content: EditorTab) -> String {
        let (id, position) = (random_id(), self.next_position());
        let mut tab = EditorTab { id: id.clone(), revision: 0, position, ..content };
        tab.adopt_header(&self.connections.all.read_untracked());
        if tab.title.is_empty() {
            let suggested = self.suggest_title(&tab, &tab.sql);
            tab.title = suggested.unwrap_or_else(|| self.set.read_untracked().free_title());
            tab.has_automatic_title = true;
        }
        self.set.write().add(tab);
        self.save();
        id
    }

    /// Names a tab after `sql`, unless the user has named it.
    pub fn name_after(self, id: &str, sql: &str) {
        let tab = self.content(id).filter(|tab| tab.has_automatic_title);
        if let Some(title) = tab.and_then(|tab| self.suggest_title(&tab, sql)) {
            self.edit(id, |tab| tab.title.clone_from(&title));
        }
    }

    fn suggest_title(self, tab: &EditorTab, sql: &str) -> Option<String> {
        let dialect = untrack(|| self.connections.capabilities(&tab.connection).dialect);
        Some(self.unused_title(&suggest_title(sql, dialect)?, &tab.id))
    }

    /// `title`, with a number if a tab other than `id` has it.
    pub fn unused_title(self, title: &str, id: &str) -> String {
        let is_free = |title: &String| {
            self.find(|it| it.content.title == *title && it.content.id != id).is_none()
        };
        numbered_names(title).find(is_free).unwrap_or_default()
    }

    /// The position behind the last tab.
    pub(super) fn next_position(self) -> i64 {
        let set = self.set.read_untracked();
        set.all().last().map_or(0, |tab| tab.content.position.saturating_add(1))
    }

    /// Adds a tab that the worker has stored, and gives its id.
    pub(super) fn add_stored(self, content: EditorTab) -> String {
        let id = content.id.clone();
        self.set.write().saved_elsewhere(content);
        id
    }

    /// Shows a tab in place of one that is on its way. It is stored only if it is edited.
    pub(super) fn add_placeholder(self, content: EditorTab) -> EditorTab {
        let placeholder = EditorTab { id: random_id(), position: self.next_position(), ..content };
        self.activate(&self.add_stored(placeholder.clone()));
        placeholder
    }

    /// Closes a placeholder and gives true, or if it was typed in, makes it a tab of its own.
    pub(super) fn end_placeholder(self, placeholder: &EditorTab) -> bool {
        let id = &placeholder.id;
        let Some(tab) = self.set.read_untracked().get(id).map(|tab| tab.content.clone()) else {
            return false;
        };
        if tab.sql.is_empty() {
            self.close(id);
        } else if tab.title == placeholder.title {
            let title = self.set.read_untracked().free_title();
            self.edit(id, |tab| tab.title = title.clone());
        }
        tab.sql.is_empty()
    }

    /// Changes what is stored of a tab.
    pub fn edit(self, id: &str, mut change: impl FnMut(&mut EditorTab)) {
        self.set.write_untracked().edit(id, &mut change);
        self.batches.defer(move || {
            self.set.notify();
            self.save();
        });
    }

    /// Changes the active tab's connection, state or parameters, and its header with them.
    pub fn change_settings(self, mut change: impl FnMut(&mut EditorTab)) {
        self.edit_undoably(|tab, all| tab.change_settings(all, &mut change));
    }

    /// Changes the active tab so that Undo in the editor takes back what that does to its text.
    pub fn edit_undoably(self, change: impl FnMut(&mut EditorTab, &[ConnectionInfo])) {
        let id = self.active_id.get_untracked();
        self.edit_with_connections(&id, change);
        self.annotate(&id, |tab| tab.is_last_edit_undoable = true);
    }

    /// Like `edit`, for a change that needs the connections and may move the tab to another.
    pub fn edit_with_connections(
        self,
        id: &str,
        change: impl FnMut(&mut EditorTab, &[ConnectionInfo]),
    ) {
        self.edit(id, self.with_connections(change));
    }

    /// Like `edit_with_connections`, for a change that every browser tab makes by itself. It gives
    /// way to whatever the user has done in another.
    pub fn amend(self, id: &str, change: impl FnMut(&mut EditorTab, &[ConnectionInfo])) {
        let amended = self.set.write().amend(id, &mut self.with_connections(change));
        if let Some(tab) = amended {
            self.backend.send(AmendTab { tab });
        }
    }

    fn with_connections(
        self,
        mut change: impl FnMut(&mut EditorTab, &[ConnectionInfo]),
    ) -> impl FnMut(&mut EditorTab) {
        move |tab| {
            let before = tab.connection.clone();
            change(tab, &self.connections.all.read_untracked());
            if tab.connection != before {
                self.backend.send(EndSession { session: tab.id.clone() });
            }
        }
    }

    /// Has each tab take over what its job has done to its state, also after a reload.
    pub(super) fn follow_state_changes(self, jobs: Jobs) {
        let awaited = Memo::new(move |_| {
            let awaited =
                |tab: &Tab| Some((tab.content.id.clone(), tab.content.awaited_job.clone()?));
            self.set.read().all().iter().filter_map(awaited).collect::<Vec<_>>()
        });
        watch(move || {
            for (_, key) in
                awaited.get().into_iter().filter(|(_, key)| untrack(|| jobs.get(key)).is_none())
            {
                jobs.load(key);
            }
        });
        watch(move || {
            for (id, key) in awaited.get() {
                let can_take = |job: &JobRecord| {
                    self.set
                        .read_untracked()
                        .get(&id)
                        .is_some_and(|tab| tab.content.can_take_state(job))
                };
                match jobs.get(&key) {
                    Some(Some(job)) if can_take(&job) => {
                        self.amend(&id, |tab, _| tab.take_state(&job))
                    }
                    Some(None) => self.amend(&id, |tab, _| tab.awaited_job = None),
                    _ => {}
                }
            }
        });
    }

    /// Changes what only this page knows of a tab.
    pub fn annotate(self, id: &str, change: impl FnOnce(&mut Tab)) {
        if let Some(tab) = self.set.write_untracked().get_mut(id) {
            change(tab);
        }
        self.batches.defer(move || self.set.notify());
    }

    pub fn type_text(self, id: &str, mut sql: String) {
        self.typed_at.set_value(Some(now()));
        self.edit_with_connections(id, |tab, all| tab.set_text(std::mem::take(&mut sql), all));
    }

    /// Gives the tabs that have only a name, as from a link, the connection that has come to bear it.
    pub fn resolve_names(self) {
        let connections = self.connections;
        for tab in self.contents() {
            let is_name = connections.find(&tab.connection).is_none()
                && !connections.is_removed(&tab.connection);
            if is_name && let Some(id) = connections.id_of(&tab.connection) {
                self.amend(&tab.id, |tab, _| tab.connection.clone_from(&id));
            }
        }
    }

    /// The tabs as they are on screen.
    pub fn contents(self) -> Vec<EditorTab> {
        self.set.read_untracked().all().iter().map(|tab| tab.content.clone()).collect()
    }

    /// The jobs that any tab shows, or lists as an earlier run.
    pub fn jobs(self) -> Vec<JobKey> {
        let set = self.set.read_untracked();
        let mut jobs = Vec::new();
        for tab in set.all().iter().map(|tab| &tab.content) {
            jobs.extend(tab.job.iter().chain(&tab.earlier_jobs).cloned());
            for run in &tab.earlier_runs {
                jobs.extend(run.earlier_jobs.iter().chain([&run.job]).cloned());
            }
        }
        jobs
    }

    pub fn close(self, id: &str) {
        let Some(tab) = self.set.write().remove(id) else { return };
        self.backend.send(EndSession { session: id.into() });
        // Otherwise that save's reply brings the revision to close.
        if !tab.is_saving() {
            self.backend.send(CloseTab { id: id.into(), revision: tab.content.revision });
        }
    }

    /// Goes to the tab that shows a job, or opens one with the job's SQL.
    pub fn show_job(self, job: &JobRecord) {
        if let Some(id) = self.find(|tab| tab.content.job.as_ref() == Some(&job.key)) {
            self.annotate(&id, |tab| tab.shown_run = None);
            return self.activate(&id);
        }
        if let Some(id) = self.find(|tab| tab.preview) {
            self.close(&id);
        }
        let content =
            EditorTab::for_query(job.connection.clone(), self.connections.spec_to_repeat(job));
        let id = self.add(EditorTab { job: Some(job.key.clone()), ..content });
        self.annotate(&id, |tab| tab.preview = true);
    }

    fn save(self) {
        let due = self.set.write_untracked().begin_saves();
        for tab in due {
            self.tasks.spawn(self.save_one(tab));
        }
    }

    async fn save_one(self, tab: EditorTab) {
        let id = tab.id.clone();
        let kilobytes = tab.sql.len() as u32 / 1000;
        let reply = self.backend.call(SaveTab { tab }).await;
        match reply {
            Ok(saved) => {
                if self.set.read_untracked().get(&id).is_none() {
                    // It was closed meanwhile.
                    self.backend.send(CloseTab { id: id.clone(), revision: saved.revision });
                }
                self.set.write_untracked().saved(&id, Some(saved.revision));
                if let Some(rescued) = saved.rescued {
                    self.overlays.tell(format!(
                        "Another browser tab changed this query too. Its text is kept as “{}”.",
                        rescued.title
                    ));
                    self.set.write().saved_elsewhere(rescued);
                }
                if (1..=MOST_HELD_KILOBYTES).contains(&kilobytes) {
                    self.set.write_untracked().hold_saves(&id, true);
                    sleep(kilobytes * PAUSE_PER_KILOBYTE).await;
                    self.set.write_untracked().hold_saves(&id, false);
                }
            }
            Err(Error::Stopped(_)) => return self.set.write_untracked().reply_lost(&id),
            Err(error) => {
                self.set.write_untracked().saved(&id, None);
                self.storage_problem.set(Some(error));
                sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
        self.save();
    }
}
