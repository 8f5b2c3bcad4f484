//! Laying out what is known as rows, and finding what has yet to be listed for them. No I/O here.

use std::{collections::HashMap, ops::Range};

use jobdeck_core::{
    catalog::{Entry, EntryKind, Path},
    job::Problem,
};

use super::known::{Freshness, Known, Listing, fold};
use crate::protocol::{Outline, TreeRow, TreeWindow};

/// A set of the search's words, as bits.
type Words = u32;

/// Walks the known catalog once.
pub(crate) struct Outliner<'a> {
    known: &'a Known,
    home: &'a [String],
    /// Roots that come first, whether or not the engine lists them, each with its folded name.
    first: &'a [(Entry, String)],
    opened: HashMap<&'a [String], bool>,
    words: Vec<String>,
    everywhere: bool,
    /// The container that is being walked, and the kind of its root.
    path: Path,
    root_kind: EntryKind,
    slots: Vec<Slot<'a>>,
    figures: TreeWindow,
    /// Containers that the user has opened, and whose listing is due.
    pub needed: Vec<Path>,
    /// Containers that the search would like listed.
    pub wanted: Vec<Path>,
}

/// A row, before anything is copied for it. Without an entry it is a note about its parent.
struct Slot<'a> {
    entry: Option<&'a Entry>,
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
    ) -> Self {
        // Dots and quotes part words too, so that a name can be pasted from SQL.
        let search = outline.search.to_lowercase();
        let words = search.split(|c: char| c.is_whitespace() || ".`\"".contains(c));
        let words = words.filter(|word| !word.is_empty()).take(Words::BITS as usize - 1);
        let mut outliner = Self {
            known,
            home,
            first,
            opened: outline.opened.iter().map(|(path, open)| (&path[..], *open)).collect(),
            words: words.map(String::from).collect(),
            everywhere: outline.everywhere,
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
            let entry = slot.entry.filter(|entry| slot.is_match && !entry.kind.is_container())?;
            Some((self.path_of(index), entry.kind))
        })
    }

    /// Adds all the children of the current container.
    fn browse(&mut self, parent: Option<u32>) {
        let state = self.known.state(&self.path);
        if *state == Freshness::Stale {
            self.needed.push(self.path.clone());
        }
        self.figures.busy |= state.is_pending();
        let listing = self.known.listings.get(&self.path);
        if parent.is_some() && listing.is_none_or(|it| !it.has_entries() || problem(it).is_some()) {
            self.push(None, parent, false);
        }
        for (entry, _) in self.children() {
            let index = self.push(Some(entry), parent, false);
            if entry.kind.is_container() {
                self.path.push(entry.name.clone());
                if self.choice().unwrap_or(self.home.starts_with(&self.path)) {
                    self.slots[index as usize].open = true;
                    self.browse(Some(index));
                }
                self.path.pop();
            }
        }
    }

    /// Adds the matches in the current container, whose own path holds the words `above`.
    fn search(&mut self, parent: Option<u32>, above: Words) {
        let state = self.known.state(&self.path);
        match state {
            Freshness::Stale => self.wanted.push(self.path.clone()),
            Freshness::Failed(_) if parent.is_some() => self.figures.unreadable += 1,
            _ => {}
        }
        self.figures.busy |= state.is_pending();
        let all = (1 << self.words.len()) - 1;
        for (entry, folded) in self.children() {
            let found = self.words.iter().zip(0..).filter(|(word, _)| folded.contains(*word));
            let own = found.fold(0, |words: Words, (_, bit)| words | 1 << bit);
            let is_match = own != 0 && own | above == all;
            self.figures.matches += u32::from(is_match);
            if entry.kind.is_container() {
                let index = self.push(Some(entry), parent, is_match);
                self.path.push(entry.name.clone());
                self.search_inside(entry.kind, index, own | above);
                self.path.pop();
            } else if is_match {
                self.push(Some(entry), parent, true);
            }
        }
    }

    /// Fills in the container that was just added at `index`, or takes it back if it has no match.
    fn search_inside(&mut self, kind: EntryKind, index: u32, words: Words) {
        if self.path.len() == 1 {
            self.root_kind = kind;
        }
        // Listing all that lies in somebody else's project, or in a data lake, could take hours.
        let is_vast = matches!(kind, EntryKind::Project | EntryKind::Catalog)
            || self.root_kind == EntryKind::Source;
        let is_familiar =
            || self.home.starts_with(&self.path) || self.known.listings.contains_key(&self.path);
        if self.everywhere || !is_vast || is_familiar() {
            self.search(Some(index), words);
        } else {
            self.figures.unsearched += 1;
        }

        let at = index as usize;
        let holds_matches = self.slots.len() > at + 1;
        let open = self.choice().unwrap_or(holds_matches);
        self.slots[at].open = open;
        match (holds_matches, open) {
            (false, _) if !self.slots[at].is_match => self.slots.truncate(at),
            (false, true) => self.browse(Some(index)),
            (true, false) => self.slots.truncate(at + 1),
            _ => {}
        }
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

    fn push(&mut self, entry: Option<&'a Entry>, parent: Option<u32>, is_match: bool) -> u32 {
        self.slots.push(Slot { entry, parent, open: false, is_match });
        self.slots.len() as u32 - 1
    }

    fn path_of(&self, index: u32) -> Path {
        let slot = &self.slots[index as usize];
        let mut path = slot.parent.map(|parent| self.path_of(parent)).unwrap_or_default();
        path.extend(slot.entry.map(|entry| entry.name.clone()));
        path
    }

    fn row(&self, index: u32, pinned: &[String]) -> TreeRow {
        let (slot, path) = (&self.slots[index as usize], self.path_of(index));
        let busy = (slot.open || slot.entry.is_none()) && self.known.state(&path).is_pending();
        let problem = self.known.listings.get(&path).and_then(problem);
        let text = match (slot.entry, &problem) {
            (Some(entry), _) => entry.label.as_ref().unwrap_or(&entry.name),
            (None, Some(problem)) => &problem.message,
            (None, None) if busy => "Loading…",
            (None, None) => "Empty",
        };
        TreeRow {
            parent: slot.parent,
            kind: slot.entry.map(|entry| entry.kind),
            text: text.into(),
            open: slot.open,
            pinned: slot.parent.is_none() && path.first().is_some_and(|name| pinned.contains(name)),
            busy,
            problem,
            path,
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
