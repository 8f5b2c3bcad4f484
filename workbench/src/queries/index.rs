//! The queries of every source, in the order of the tree.

use std::collections::BTreeMap;

use jobdeck_core::{Result, case};

use crate::protocol::{QueryId, QuerySource, SavedQuery};

#[derive(Default)]
pub(super) struct Index {
    items: BTreeMap<(SortKey, QueryId), Item>,
    sort_keys: BTreeMap<QueryId, SortKey>,
}

/// A source, and for each part of a path whether it is the last, in lower case and as it is. So
/// folders come first.
type SortKey = (QuerySource, Vec<(bool, String, String)>);

pub(super) struct Item {
    pub path: String,
    /// Or why it could not be read.
    pub text: Result<String>,
    /// In lower case, for searching.
    pub lower_path: String,
    pub lower_text: String,
}

impl Item {
    pub(super) fn saved(&self, id: &QueryId) -> Result<SavedQuery> {
        let (path, text) = (self.path.clone(), self.text.clone()?);
        Ok(SavedQuery { id: id.clone(), path, text, cached_at: None })
    }
}

impl Index {
    /// Adds or replaces a query, and tells whether that changed anything.
    pub(super) fn put(&mut self, id: QueryId, path: &str, text: Result<String>) -> bool {
        if self.get(&id).is_some_and(|old| old.path == path && old.text == text) {
            return false;
        }
        self.remove(&id);
        let last = path.matches('/').count();
        let part = |(at, part): (usize, &str)| (at == last, part.to_lowercase(), part.into());
        let sort_key: SortKey = (id.source, path.split('/').enumerate().map(part).collect());
        let item = Item {
            path: path.into(),
            lower_path: case::fold(path),
            lower_text: case::fold(text.as_deref().unwrap_or_default()),
            text,
        };
        self.sort_keys.insert(id.clone(), sort_key.clone());
        self.items.insert((sort_key, id), item);
        true
    }

    /// Tells whether it was there.
    pub(super) fn remove(&mut self, id: &QueryId) -> bool {
        let Some(sort_key) = self.sort_keys.remove(id) else { return false };
        self.items.remove(&(sort_key, id.clone())).is_some()
    }

    /// Removes those of `source` whose key is not `wanted`, and gives their keys.
    pub(super) fn retain(
        &mut self,
        source: QuerySource,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let ids = self.of(source).map(|(id, _)| id);
        let unwanted: Vec<_> = ids.filter(|id| !wanted(&id.key)).cloned().collect();
        for id in &unwanted {
            self.remove(id);
        }
        unwanted.into_iter().map(|id| id.key).collect()
    }

    pub(super) fn get(&self, id: &QueryId) -> Option<&Item> {
        self.items.get(&(self.sort_keys.get(id)?.clone(), id.clone()))
    }

    pub(super) fn of(&self, source: QuerySource) -> impl Iterator<Item = (&QueryId, &Item)> {
        let first = ((source, Vec::new()), QueryId { source, key: String::new() });
        let items = self.items.range(first..).map(|((_, id), item)| (id, item));
        items.take_while(move |(id, _)| id.source == source)
    }
}
