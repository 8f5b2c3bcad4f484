//! What has been listed of one connection's catalog so far. No I/O here.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use jobdeck_core::{
    Error, case,
    catalog::{Entry, Field, Path},
};

#[derive(Default)]
pub(crate) struct Known {
    pub listings: BTreeMap<Path, Listing>,
    /// By container, and then by the table's name.
    pub tables: BTreeMap<Path, HashMap<String, TableColumns>>,
}

/// The columns of one table or view.
#[derive(Default)]
pub(crate) struct TableColumns {
    pub columns: Vec<KnownColumn>,
    pub state: Freshness,
}

/// What the tree needs of a [`Field`].
pub(crate) struct KnownColumn {
    pub name: String,
    /// In lower case, for searching.
    pub folded: String,
    pub type_name: String,
    pub fields: Vec<KnownColumn>,
}

impl From<&Field> for KnownColumn {
    fn from(field: &Field) -> Self {
        Self {
            name: field.name.clone(),
            folded: case::fold(&field.name),
            type_name: field.type_name.clone(),
            fields: field.fields.iter().map(Self::from).collect(),
        }
    }
}

impl From<&[Field]> for TableColumns {
    fn from(fields: &[Field]) -> Self {
        Self { columns: fields.iter().map(KnownColumn::from).collect(), state: Freshness::Fresh }
    }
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
    /// How many fetches are under way.
    pub(crate) fn loading(&self) -> usize {
        let of_listings = self.listings.values().map(|listing| &listing.state);
        let of_tables = self.tables.values().flat_map(HashMap::values).map(|table| &table.state);
        of_listings.chain(of_tables).filter(|state| matches!(state, Freshness::Loading(_))).count()
    }

    pub(crate) fn table(&self, path: &[String]) -> Option<&TableColumns> {
        let (name, container) = path.split_last()?;
        self.tables.get(container)?.get(name)
    }

    /// `None` for the root, which is no table.
    pub(crate) fn table_mut(&mut self, path: &[String]) -> Option<&mut TableColumns> {
        let (name, container) = path.split_last()?;
        Some(self.tables.entry(container.into()).or_default().entry(name.clone()).or_default())
    }

    pub(crate) fn table_state(&self, path: &[String]) -> &Freshness {
        self.table(path).map_or(&Freshness::Stale, |table| &table.state)
    }

    pub(crate) fn state(&self, path: &[String]) -> &Freshness {
        self.listings.get(path).map_or(&Freshness::Stale, |listing| &listing.state)
    }

    /// Has everything at and below `path` fetched again when it is next needed.
    pub(crate) fn expire(&mut self, path: &[String]) {
        let below = self.listings.iter_mut().filter(|(other, _)| other.starts_with(path));
        below.for_each(|(_, listing)| listing.state = Freshness::Stale);
        for (container, tables) in &mut self.tables {
            for (name, table) in tables {
                if container.starts_with(path) || path.split_last() == Some((name, container)) {
                    table.state = Freshness::Stale;
                }
            }
        }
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
        Some(label) => case::fold(&format!("{label}\n{}", entry.name)),
        None => case::fold(&entry.name),
    }
}
