//! Laying out what is known as rows, and finding what has yet to be listed for them. No I/O here.

use std::{collections::HashMap, ops::Range};

use jobdeck_core::{
    catalog::{Entry, EntryKind, Path},
    job::Problem,
};

use super::{
    known::{Freshness, Known, KnownColumn, Listing, fold},
    search::{WordSet, Words},
};
use crate::protocol::{Outline, TreeColumn, TreeRow, TreeWindow};

/// Unasked, a search reads no columns in a container of more entries, since each takes a request.
const MAX_TABLES_READ: usize = 1000;
/// So many of the tables whose columns were not searched are named.
const MAX_TABLES_NAMED: usize = 100;

/// Something to ask the engine for.
pub(crate) enum Fetch {
    Children(Path),
    Columns(Path),
}

/// Walks the known catalog once.
pub(crate) struct Outliner<'a> {
    known: &'a Known,
    home: &'a [String],
    /// Roots that come first, whether or not the engine lists them, each with its folded name.
    first: &'a [(Entry, String)],
    opened: HashMap<&'a [String], bool>,
    words: Words,
    everywhere: bool,
    all_columns: bool,
    has_free_columns: bool,
    /// The entry or column that is being walked, and the kind of its root.
    path: Path,
    root_kind: EntryKind,
    slots: Vec<Slot<'a>>,
    figures: TreeWindow,
    /// What is due for the entries that the user has opened.
    pub needed: Vec<Fetch>,
    /// What the search would like to have.
    pub wanted: Vec<Fetch>,
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Entry(&'a Entry),
    Column(&'a KnownColumn),
    /// About its parent.
    Note,
}

/// A row, before anything is copied for it.
struct Slot<'a> {
    item: Item<'a>,
    parent: Option<u32>,
    open: bool,
    is_match: bool,
}

impl<'a> Outliner<'a> {
    pub(crate) fn walk(
        known: &'a Known,
        home: &'a [String],
        first: &'a [(Entry, String)],
        outline: &'a Outline,
        has_free_columns: bool,
    ) -> Self {
        let mut outliner = Self {
            known,
            home,
            first,
            opened: outline.opened.iter().map(|(path, open)| (&path[..], *open)).collect(),
            words: Words::of(&outline.search),
            everywhere: outline.everywhere,
            all_columns: outline.all_columns,
            has_free_columns,
            path: Path::new(),
            root_kind: EntryKind::Project,
            slots: Vec::new(),
            figures: TreeWindow::default(),
            needed: Vec::new(),
            wanted: Vec::new(),
        };
        if outliner.words.is_empty() {
            outliner.browse(None);
        } else {
            outliner.search(None, 0);
        }
        outliner
    }

    /// The rows in `range`, moved up if the tree ends before it does.
    pub(crate) fn window(&self, range: Range<u32>, pinned: &[String]) -> TreeWindow {
        let total = self.slots.len() as u32;
        let end = range.end.min(total);
        let first = end.saturating_sub(range.len() as u32);
        TreeWindow {
            total,
            first,
            rows: (first..end).map(|index| self.row(index, pinned)).collect(),
            problem: self.known.listings.get(&[][..]).and_then(problem),
            ..self.figures.clone()
        }
    }

    /// The tables and views that match the search.
    pub(crate) fn tables(&self) -> impl Iterator<Item = (Path, EntryKind)> {
        self.slots.iter().zip(0..).filter_map(|(slot, index)| {
            let Item::Entry(entry) = slot.item else { return None };
            (slot.is_match && !entry.kind.is_container()).then(|| (self.path_of(index), entry.kind))
        })
    }

    /// Adds all the children of the current container.
    fn browse(&mut self, parent: Option<u32>) {
        let state = self.known.state(&self.path);
        if *state == Freshness::Stale {
            self.needed.push(Fetch::Children(self.path.clone()));
        }
        self.figures.busy |= state.is_pending();
        let listing = self.known.listings.get(&self.path);
        if parent.is_some() && listing.is_none_or(|it| !it.has_entries() || problem(it).is_some()) {
            self.push(Item::Note, parent, false);
        }
        for (entry, _) in self.children() {
            self.browse_item(Item::Entry(entry), parent);
        }
    }

    /// Adds all the columns of the current table.
    fn browse_table(&mut self, parent: u32) {
        let state = self.known.table_state(&self.path);
        if *state == Freshness::Stale {
            self.needed.push(Fetch::Columns(self.path.clone()));
        }
        self.figures.busy |= state.is_pending();
        let columns = self.known.table(&self.path).map_or(&[][..], |table| &table.columns);
        if columns.is_empty() {
            self.push(Item::Note, Some(parent), false);
        }
        self.browse_columns(columns, parent);
    }

    fn browse_columns(&mut self, columns: &'a [KnownColumn], parent: u32) {
        for column in columns {
            self.browse_item(Item::Column(column), Some(parent));
        }
    }

    /// Adds a row, and its children if it is open.
    fn browse_item(&mut self, item: Item<'a>, parent: Option<u32>) {
        let index = self.enter(item, parent, false);
        let is_home = item.is_container() && self.home.starts_with(&self.path);
        if item.can_open() && self.choice().unwrap_or(is_home) {
            self.slots[index as usize].open = true;
            self.browse_inside(index);
        }
        self.path.pop();
    }

    fn browse_inside(&mut self, index: u32) {
        match self.slots[index as usize].item {
            Item::Column(column) => self.browse_columns(&column.fields, index),
            item if item.is_container() => self.browse(Some(index)),
            _ => self.browse_table(index),
        }
    }

    /// Adds the matches in the current container, whose own path holds the words `above`.
    fn search(&mut self, parent: Option<u32>, above: WordSet) {
        let state = self.known.state(&self.path);
        match state {
            Freshness::Stale => self.wanted.push(Fetch::Children(self.path.clone())),
            Freshness::Failed(_) if parent.is_some() => self.figures.unreadable += 1,
            _ => {}
        }
        self.figures.busy |= state.is_pending();
        let size = self.known.listings.get(&self.path).map_or(0, |listing| listing.entries.len());
        let reads_columns = self.all_columns || self.has_free_columns && size <= MAX_TABLES_READ;
        // Until it is listed whole, a container may yet turn out to be large.
        let is_listed = !state.is_pending();
        for (entry, folded) in self.children() {
            let (is_match, words) = self.words.find(folded, above);
            let index = self.enter(Item::Entry(entry), parent, is_match);
            if entry.kind.is_container() {
                self.search_container(entry.kind, index, words);
            } else if entry.kind.has_columns() && is_listed {
                self.search_table(index, words, reads_columns);
            }
            self.leave_searched(index);
        }
    }

    fn search_container(&mut self, kind: EntryKind, index: u32, words: WordSet) {
        if self.path.len() == 1 {
            self.root_kind = kind;
        }
        // Listing all that lies in somebody else's project, or in a data lake, could take hours.
        let is_vast = matches!(kind, EntryKind::Project | EntryKind::Catalog)
            || self.root_kind == EntryKind::Source;
        let is_familiar = || {
            self.home.starts_with(&self.path)
                || self.known.listings.contains_key(&self.path)
                || self.path.last().is_some_and(|name| self.words.lead_into(name))
        };
        if self.everywhere || !is_vast || is_familiar() {
            self.search(Some(index), words);
        } else {
            self.figures.unsearched += 1;
        }
    }

    fn search_table(&mut self, index: u32, words: WordSet, may_read: bool) {
        let table = self.known.table(&self.path);
        let unread = &mut self.figures.unread;
        match table.map_or(&Freshness::Stale, |table| &table.state) {
            Freshness::Fresh => {}
            Freshness::Loading(_) => self.figures.busy = true,
            Freshness::Stale if may_read => {
                self.figures.busy = true;
                self.wanted.push(Fetch::Columns(self.path.clone()));
            }
            state => {
                match state {
                    Freshness::Failed(_) => unread.failed += 1,
                    _ => unread.skipped += 1,
                }
                if unread.first.len() < MAX_TABLES_NAMED {
                    unread.first.push(self.path.clone());
                }
                return;
            }
        }
        if let Some(table) = table {
            self.search_columns(&table.columns, index, words);
        }
    }

    fn search_columns(&mut self, columns: &'a [KnownColumn], parent: u32, above: WordSet) {
        for column in columns {
            let (is_match, words) = self.words.find(&column.folded, above);
            if is_match || !column.fields.is_empty() {
                let index = self.enter(Item::Column(column), Some(parent), is_match);
                self.search_columns(&column.fields, index, words);
                self.leave_searched(index);
            }
        }
    }

    /// Adds a row, and makes it the current one.
    fn enter(&mut self, item: Item<'a>, parent: Option<u32>, is_match: bool) -> u32 {
        self.path.extend(item.name().cloned());
        self.push(item, parent, is_match)
    }

    /// Opens or closes the current row, at `index`, or takes it back if it has no match.
    fn leave_searched(&mut self, index: u32) {
        let at = index as usize;
        let Slot { item, is_match, .. } = self.slots[at];
        self.figures.matches += u32::from(is_match);
        let holds_matches = self.slots.len() > at + 1;
        if is_match || holds_matches {
            let open = item.can_open() && self.choice().unwrap_or(holds_matches);
            self.slots[at].open = open;
            // A table that the user opens shows all its columns, whichever of them match.
            let shows_all = !holds_matches || !item.is_container() && self.choice().is_some();
            if !open || shows_all {
                self.slots.truncate(at + 1);
            }
            if open && shows_all {
                self.browse_inside(index);
            }
        } else {
            self.slots.truncate(at);
        }
        self.path.pop();
    }

    fn choice(&self) -> Option<bool> {
        self.opened.get(&self.path[..]).copied()
    }

    fn children(&self) -> impl Iterator<Item = (&'a Entry, &'a String)> + use<'a> {
        let first = if self.path.is_empty() { self.first } else { &[] };
        let listing = self.known.listings.get(&self.path);
        let listed = listing.into_iter().flat_map(|it| it.entries.iter().zip(&it.folded));
        let rest =
            listed.filter(move |(entry, _)| first.iter().all(|(it, _)| it.name != entry.name));
        first.iter().map(|(entry, folded)| (entry, folded)).chain(rest)
    }

    fn push(&mut self, item: Item<'a>, parent: Option<u32>, is_match: bool) -> u32 {
        self.slots.push(Slot { item, parent, open: false, is_match });
        self.slots.len() as u32 - 1
    }

    fn path_of(&self, index: u32) -> Path {
        let slot = &self.slots[index as usize];
        let mut path = slot.parent.map(|parent| self.path_of(parent)).unwrap_or_default();
        path.extend(slot.item.name().cloned());
        path
    }

    /// The row at `index` if it is an entry's, or else the nearest entry above it.
    fn entry_at(&self, index: u32) -> Option<(u32, &'a Entry)> {
        match &self.slots[index as usize] {
            Slot { item: Item::Entry(entry), .. } => Some((index, entry)),
            slot => self.entry_at(slot.parent?),
        }
    }

    /// Whether the children of the entry at `path` are still to come, and what went wrong.
    fn progress(&self, path: &[String], kind: EntryKind) -> (bool, Option<Problem>) {
        if kind.is_container() {
            let problem = self.known.listings.get(path).and_then(problem);
            return (self.known.state(path).is_pending(), problem);
        }
        match self.known.table_state(path) {
            Freshness::Failed(error) => (false, Some(error.clone().into())),
            state => (state.is_pending(), None),
        }
    }

    fn row(&self, index: u32, pinned: &[String]) -> TreeRow {
        let (slot, path) = (&self.slots[index as usize], self.path_of(index));
        let (entry_index, entry) = self.entry_at(index).expect("every root is an entry");
        let mut row = TreeRow {
            parent: slot.parent,
            kind: None,
            column: None,
            text: String::new(),
            can_open: slot.item.can_open(),
            open: slot.open,
            pinned: slot.parent.is_none() && path.first().is_some_and(|name| pinned.contains(name)),
            busy: false,
            problem: None,
            path,
        };
        if let Item::Column(column) = slot.item {
            let table_depth = self.path_of(entry_index).len() as u32;
            row.column = Some(TreeColumn { type_name: column.type_name.clone(), table_depth });
            row.text.clone_from(&column.name);
            return row;
        }
        let (is_pending, problem) = self.progress(&row.path, entry.kind);
        let is_note = entry_index != index;
        let text = match &problem {
            _ if !is_note => entry.label.as_ref().unwrap_or(&entry.name),
            Some(problem) => &problem.message,
            None if is_pending => "Loading…",
            None => "Empty",
        };
        TreeRow {
            kind: (!is_note).then_some(entry.kind),
            text: text.into(),
            busy: is_pending && (slot.open || is_note),
            problem,
            ..row
        }
    }
}

impl<'a> Item<'a> {
    fn name(self) -> Option<&'a String> {
        match self {
            Self::Entry(entry) => Some(&entry.name),
            Self::Column(column) => Some(&column.name),
            Self::Note => None,
        }
    }

    fn is_container(self) -> bool {
        matches!(self, Self::Entry(entry) if entry.kind.is_container())
    }

    fn can_open(self) -> bool {
        match self {
            Self::Entry(entry) => entry.kind.is_container() || entry.kind.has_columns(),
            Self::Column(column) => !column.fields.is_empty(),
            Self::Note => false,
        }
    }
}

impl Known {
    /// The projects named `ids` as entries, with their labels where the engine lists them.
    pub(crate) fn projects<'a>(
        &self,
        ids: impl Iterator<Item = &'a String>,
    ) -> Vec<(Entry, String)> {
        let listed = self.listings.get(&[][..]).map_or(&[][..], |root| &root.entries);
        let mut projects: Vec<(Entry, String)> = Vec::new();
        for id in ids {
            let entry = listed.iter().find(|entry| entry.name == *id).cloned();
            let entry = entry.unwrap_or_else(|| Entry::new(id, EntryKind::Project));
            if projects.iter().all(|(other, _)| other.name != *id) {
                let folded = fold(&entry);
                projects.push((entry, folded));
            }
        }
        projects
    }
}

fn problem(listing: &Listing) -> Option<Problem> {
    match &listing.state {
        Freshness::Failed(error) => Some(error.clone().into()),
        Freshness::Fresh => listing.warning.as_ref().map(Problem::new),
        _ => None,
    }
}
