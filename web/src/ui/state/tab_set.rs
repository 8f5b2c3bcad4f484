//! The editor tabs on screen, and how they are kept in step with the stored ones. No I/O here.

use jobdeck_core::job::Problem;
use jobdeck_workbench::{
    id::JobKey,
    protocol::{EarlierRun, EditorTab, text_hash},
};
use serde::{Deserialize, Serialize};

/// An editor tab on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tab {
    pub content: EditorTab,
    /// It has changed since the last save was sent.
    dirty: bool,
    /// The hash of the text whose save is under way.
    saving: Option<String>,
    /// That save is with a worker that lives, or waits for one, so its reply will come.
    #[serde(skip)]
    expects_reply: bool,
    #[serde(skip)]
    is_save_held: bool,
    /// A press of Run that has no job, or none yet.
    #[serde(skip)]
    pub attempt: Option<Attempt>,

    /// The result that the user picked among a script's.
    #[serde(skip)]
    pub chosen_result: Option<JobKey>,
    /// Whether the plan is shown in place of the rows, if the user has chosen.
    #[serde(skip)]
    pub shows_plan: Option<bool>,
    /// The earlier run that is shown in place of the latest.
    #[serde(skip)]
    pub shown_run: Option<EarlierRun>,
    /// It only shows a job from a list and was not touched, so the next such job may replace it.
    #[serde(skip)]
    pub preview: bool,
    /// The user has just changed its text from outside the editor.
    #[serde(skip)]
    pub is_last_edit_undoable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Attempt {
    Sending { canceled: bool },
    Refused(Problem),
}

impl Tab {
    fn stored(content: EditorTab) -> Self {
        Self { content, ..Self::default() }
    }

    pub fn is_saved(&self) -> bool {
        !self.dirty && !self.is_saving()
    }

    pub fn is_saving(&self) -> bool {
        self.saving.is_some()
    }

    fn is_saving_text(&self, sql: &str) -> bool {
        self.saving.as_ref().is_some_and(|hash| *hash == text_hash(sql))
    }

    fn adopt(&mut self, content: EditorTab) {
        if content.job != self.content.job {
            self.attempt.take_if(|attempt| matches!(attempt, Attempt::Refused(_)));
        }
        self.content = content;
        self.preview = false;
        self.is_last_edit_undoable = false;
    }
}

#[derive(Debug, Default)]
pub struct TabSet {
    tabs: Vec<Tab>,
    active: String,
}

impl TabSet {
    pub fn all(&self) -> &[Tab] {
        &self.tabs
    }

    pub fn get(&self, id: &str) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.content.id == id)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.content.id == id)
    }

    pub fn active(&self) -> Option<&Tab> {
        self.get(&self.active).or(self.tabs.first())
    }

    pub fn activate(&mut self, id: &str) {
        self.active = id.into();
    }

    /// `Query N`, with the lowest number that is free.
    pub fn free_title(&self) -> String {
        let mut titles = (1..).map(|number| format!("Query {number}"));
        let is_free = |title: &String| self.tabs.iter().all(|tab| tab.content.title != *title);
        titles.find(is_free).unwrap_or_default()
    }

    /// Adds a tab that is not stored yet, and shows it.
    pub fn add(&mut self, content: EditorTab) {
        self.activate(&content.id);
        self.insert(Tab { content, dirty: true, ..Tab::default() });
    }

    pub fn edit(&mut self, id: &str, change: &mut dyn FnMut(&mut EditorTab)) {
        if let Some(tab) = self.get_mut(id) {
            change(&mut tab.content);
            tab.dirty = true;
            tab.preview = false;
            tab.is_last_edit_undoable = false;
        }
    }

    /// Like [`Self::edit`], but gives the tab to amend if no save is to come that takes the change along.
    pub fn amend(&mut self, id: &str, change: &mut dyn FnMut(&mut EditorTab)) -> Option<EditorTab> {
        let was_saved = self.get(id)?.is_saved();
        self.edit(id, change);
        let tab = self.get_mut(id).filter(|_| was_saved)?;
        tab.dirty = false;
        Some(tab.content.clone())
    }

    /// Puts a tab where `other` is, as far as pinned tabs stay in front, and numbers the positions anew.
    pub fn move_to(&mut self, id: &str, other: &str) {
        let index = |id| self.tabs.iter().position(|tab| tab.content.id == id);
        let (Some(from), Some(to)) = (index(id), index(other)) else { return };
        let moved = self.tabs.remove(from);
        self.tabs.insert(to, moved);
        self.tabs.sort_by_key(|tab| !tab.content.is_pinned);
        for (position, tab) in (0..).zip(&mut self.tabs) {
            tab.dirty |= std::mem::replace(&mut tab.content.position, position) != position;
        }
    }

    /// Removes a tab. If it was shown, its neighbour is.
    pub fn remove(&mut self, id: &str) -> Option<Tab> {
        let index = self.tabs.iter().position(|tab| tab.content.id == id)?;
        let removed = self.tabs.remove(index);
        if let Some(neighbour) = self.tabs.get(index).or(self.tabs.last())
            && self.active == id
        {
            self.active = neighbour.content.id.clone();
        }
        Some(removed)
    }

    /// The tabs to save now, each of which must be answered with [`Self::saved`] or
    /// [`Self::reply_lost`].
    pub fn begin_saves(&mut self) -> Vec<EditorTab> {
        let is_due = |tab: &&mut Tab| tab.dirty && tab.saving.is_none() && !tab.is_save_held;
        let due = self.tabs.iter_mut().filter(is_due);
        due.map(|tab| {
            tab.dirty = false;
            tab.saving = Some(text_hash(&tab.content.sql));
            tab.expects_reply = true;
            tab.content.clone()
        })
        .collect()
    }

    /// While they are held, a tab's edits wait to be saved.
    pub fn hold_saves(&mut self, id: &str, is_held: bool) {
        if let Some(tab) = self.get_mut(id) {
            tab.is_save_held = is_held;
        }
    }

    /// A save gave this revision, or failed.
    pub fn saved(&mut self, id: &str, revision: Option<u32>) {
        let Some(tab) = self.get_mut(id) else { return };
        tab.saving = None;
        tab.expects_reply = false;
        match revision {
            Some(revision) => tab.content.revision = revision,
            None => tab.dirty = true,
        }
    }

    /// The worker died during a save. [`Self::reconcile`] finds out whether it was made.
    pub fn reply_lost(&mut self, id: &str) {
        if let Some(tab) = self.get_mut(id) {
            tab.expects_reply = false;
        }
    }

    /// A tab was saved elsewhere. Unsaved edits stay, and saving them rescues the other text.
    pub fn saved_elsewhere(&mut self, content: EditorTab) {
        match self.get_mut(&content.id) {
            Some(tab) if tab.is_saved() && tab.content.revision < content.revision => {
                tab.adopt(content);
                self.tabs.sort_by_key(|tab| tab.content.position);
            }
            Some(_) => {}
            None => self.insert(Tab::stored(content)),
        }
    }

    pub fn closed_elsewhere(&mut self, id: &str) {
        if self.get(id).is_some_and(Tab::is_saved) {
            self.remove(id);
        }
    }

    /// Takes in a tab that a page could not save before it closed. It displaces no newer work.
    pub fn recover(&mut self, draft: Tab, spare_id: String) {
        if self.get(&spare_id).is_some() {
            return;
        }
        let content = match self.get_mut(&draft.content.id) {
            None => draft.content,
            Some(tab)
                if tab.is_saved()
                    && (tab.content.revision <= draft.content.revision
                        || draft.is_saving_text(&tab.content.sql)) =>
            {
                tab.adopt(EditorTab { revision: tab.content.revision, ..draft.content });
                tab.dirty = true;
                return self.tabs.sort_by_key(|tab| tab.content.position);
            }
            Some(Tab { content, .. })
                if content.sql == draft.content.sql
                    && content.parameters == draft.content.parameters =>
            {
                return;
            }
            Some(_) => EditorTab { id: spare_id, ..draft.content.into_conflicting_copy() },
        };
        self.insert(Tab { dirty: true, ..Tab::stored(EditorTab { revision: 0, ..content }) });
    }

    /// Brings in what a worker that has just started found in the store.
    pub fn reconcile(&mut self, stored: Vec<EditorTab>) {
        for tab in self.tabs.iter_mut().filter(|tab| !tab.expects_reply) {
            let found = stored.iter().find(|stored| stored.id == tab.content.id);
            let revision = found.map_or(0, |found| found.revision);
            let is_our_save = found.is_some_and(|found| tab.is_saving_text(&found.sql));
            tab.dirty |= tab.saving.take().is_some();
            if revision < tab.content.revision || is_our_save {
                tab.content.revision = revision;
                tab.dirty = true;
            }
        }
        for content in stored {
            self.saved_elsewhere(content);
        }
    }

    fn insert(&mut self, tab: Tab) {
        let index =
            self.tabs.partition_point(|other| other.content.position <= tab.content.position);
        self.tabs.insert(index, tab);
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    fn tab(revision: u32, sql: &str) -> EditorTab {
        EditorTab { id: "a".into(), revision, sql: sql.into(), ..EditorTab::default() }
    }

    fn opened() -> TabSet {
        let mut set = TabSet::default();
        set.reconcile(vec![tab(1, "stored")]);
        set
    }

    fn write(set: &mut TabSet, sql: &str) {
        set.edit("a", &mut |tab| tab.sql = sql.into());
    }

    #[wasm_bindgen_test]
    fn an_edit_whose_save_is_held_counts_as_unsaved_and_is_saved_afterwards() {
        let mut set = opened();
        set.hold_saves("a", true);
        write(&mut set, "x");
        assert_eq!(set.begin_saves(), []);
        assert!(!set.all()[0].is_saved());
        set.hold_saves("a", false);
        assert_eq!(set.begin_saves(), [tab(1, "x")]);
    }

    #[wasm_bindgen_test]
    fn saves_one_at_a_time_and_again_after_a_failure() {
        let mut set = opened();
        write(&mut set, "x");
        assert_eq!(set.begin_saves(), [tab(1, "x")]);
        write(&mut set, "xy");
        assert_eq!(set.begin_saves(), []);
        set.saved("a", Some(2));
        assert_eq!(set.begin_saves(), [tab(2, "xy")]);
        set.saved("a", None);
        assert_eq!(set.begin_saves(), [tab(2, "xy")]);
    }

    #[wasm_bindgen_test]
    fn follows_another_browser_tab_only_while_nothing_is_unsaved() {
        let mut set = opened();
        set.saved_elsewhere(tab(2, "theirs"));
        assert_eq!(set.all()[0].content, tab(2, "theirs"));
        write(&mut set, "mine");
        set.saved_elsewhere(tab(3, "theirs again"));
        set.closed_elsewhere("a");
        assert_eq!(set.begin_saves(), [tab(2, "mine")]);
    }

    #[wasm_bindgen_test]
    fn after_a_restart_tells_its_own_save_from_a_foreign_one() {
        let restart = |stored: Vec<EditorTab>| {
            let mut set = opened();
            write(&mut set, "x");
            set.begin_saves();
            set.reply_lost("a");
            write(&mut set, "xy");
            set.reconcile(stored);
            set.begin_saves()
        };
        assert_eq!(restart(vec![tab(2, "x")]), [tab(2, "xy")]);
        assert_eq!(restart(vec![tab(2, "theirs")]), [tab(1, "xy")]);
        assert_eq!(restart(vec![]), [tab(0, "xy")]);
    }

    #[wasm_bindgen_test]
    fn a_save_that_waits_for_the_next_worker_is_not_overtaken() {
        let mut set = opened();
        write(&mut set, "x");
        set.begin_saves();
        write(&mut set, "xy");
        set.reconcile(vec![tab(1, "stored")]);
        assert_eq!(set.begin_saves(), []);
        set.saved("a", Some(2));
        assert_eq!(set.begin_saves(), [tab(2, "xy")]);
    }

    #[wasm_bindgen_test]
    fn an_amendment_goes_with_an_edit_and_is_no_edit_itself() {
        let mut set = opened();
        let amend = |set: &mut TabSet| set.amend("a", &mut |tab| tab.sql.push('!'));
        assert_eq!(amend(&mut set), Some(tab(1, "stored!")));
        set.saved_elsewhere(tab(2, "theirs"));
        assert_eq!((set.begin_saves(), &set.all()[0].content), (vec![], &tab(2, "theirs")));
        write(&mut set, "mine");
        assert_eq!(amend(&mut set), None);
        assert_eq!(set.begin_saves(), [tab(2, "mine!")]);
    }

    #[wasm_bindgen_test]
    fn a_draft_takes_its_tabs_place_unless_that_has_other_work() {
        let recovered = |stored: EditorTab, drafts: &[&str]| {
            let mut set = TabSet::default();
            set.reconcile(vec![stored]);
            for sql in drafts {
                let saving = Some(text_hash("sent"));
                set.recover(Tab { saving, ..Tab::stored(tab(1, sql)) }, "b".into());
            }
            set.begin_saves()
        };
        let copy = |sql| EditorTab { id: "b".into(), ..tab(0, sql).into_conflicting_copy() };
        assert_eq!(recovered(tab(1, "old"), &["draft"]), [tab(1, "draft")]);
        assert_eq!(recovered(tab(2, "sent"), &["draft"]), [tab(2, "draft")]);
        assert_eq!(recovered(tab(2, "newer"), &["draft"]), [copy("draft")]);
        assert_eq!(recovered(tab(2, "newer"), &["draft", "draft"]), [copy("draft")]);
        assert_eq!(recovered(tab(2, "draft"), &["draft"]), []);
        assert_eq!(recovered(tab(1, "old"), &["one", "two"]), [tab(1, "one"), copy("two")]);
    }
}
