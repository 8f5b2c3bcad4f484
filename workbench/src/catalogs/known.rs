//! What has been listed of one connection's catalog so far. No I/O here.

use std::{collections::BTreeMap, rc::Rc};

use jobdeck_core::{
    Error,
    catalog::{Entry, Path},
};

#[derive(Default)]
pub(crate) struct Known {
    pub listings: BTreeMap<Path, Listing>,
}

/// The children of one container.
#[derive(Default)]
pub(crate) struct Listing {
    /// In the order of their folded names.
    pub entries: Rc<Vec<Entry>>,
    /// Each entry's name and label in lower case, for searching.
    pub folded: Vec<String>,
    pub state: Freshness,
    pub warning: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Freshness {
    /// The entries, if there are any, are from before a change.
    #[default]
    Stale,
    /// The fetch with this number is under way. Any other's pages are ignored.
    Loading(u64),
    Fresh,
    /// The entries are those that came before the failure.
    Failed(Error),
}

impl Freshness {
    pub(crate) fn is_pending(&self) -> bool {
        matches!(self, Self::Stale | Self::Loading(_))
    }
}

impl Known {
    /// How many listings are under way.
    pub(crate) fn loading(&self) -> usize {
        self.listings.values().filter(|it| matches!(it.state, Freshness::Loading(_))).count()
    }

    pub(crate) fn state(&self, path: &[String]) -> &Freshness {
        self.listings.get(path).map_or(&Freshness::Stale, |listing| &listing.state)
    }

    /// Has everything at and below `path` fetched again when it is next needed.
    pub(crate) fn expire(&mut self, path: &[String]) {
        let below = self.listings.iter_mut().filter(|(other, _)| other.starts_with(path));
        below.for_each(|(_, listing)| listing.state = Freshness::Stale);
    }
}

impl Listing {
    pub(crate) fn has_entries(&self) -> bool {
        !self.entries.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        (self.entries, self.folded) = Default::default();
    }

    /// Takes more entries. One that two pages both held is kept once.
    pub(crate) fn extend(&mut self, more: Vec<Entry>) {
        let old = Rc::unwrap_or_clone(std::mem::take(&mut self.entries));
        let mut all: Vec<_> = self.folded.drain(..).zip(old).collect();
        all.extend(more.into_iter().map(|entry| (fold(&entry), entry)));
        all.sort_by(|(a, first), (b, second)| {
            let containers_first = second.kind.is_container().cmp(&first.kind.is_container());
            containers_first.then_with(|| a.cmp(b)).then_with(|| first.name.cmp(&second.name))
        });
        all.dedup_by(|(_, first), (_, second)| first == second);
        let (folded, entries) = all.into_iter().unzip();
        (self.folded, self.entries) = (folded, Rc::new(entries));
    }
}

/// The label comes first, because that is what the user sees and expects to be in order.
pub(super) fn fold(entry: &Entry) -> String {
    match &entry.label {
        Some(label) => format!("{label}\n{}", entry.name).to_lowercase(),
        None => entry.name.to_lowercase(),
    }
}
