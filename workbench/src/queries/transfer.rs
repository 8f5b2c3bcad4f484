//! The user's own queries to a zip, and from a workspace file.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{Cursor, Write},
};

use jobdeck_core::{Error, Result};
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::{
    CLAIM, check_count,
    mine::{Mine, OwnQuery, Versions, id_of},
    path::{self, SUFFIX},
};
use crate::{
    id::numbered_names,
    protocol::{ExportQueries, QueryId, QuerySource},
};

/// What became of a file's queries.
pub(crate) struct ImportedQueries {
    /// The id that each has here, by its id in the file.
    pub ids: BTreeMap<String, String>,
    /// How many were new.
    pub added: u32,
}

impl Mine {
    pub(crate) async fn export(&self, _: ExportQueries) -> Result<String> {
        let zipped = zip(&self.store.all::<OwnQuery>().await)
            .map_err(|error| Error::Invalid(format!("The zip could not be written: {error}.")))?;
        let mut file = self.context.host.files.create("application/zip").await?;
        file.write(&zipped).await?;
        file.finish().await
    }

    /// Refuses a file's queries if they could not be added, and tidies their paths.
    pub(crate) async fn check(&self, queries: &mut [OwnQuery]) -> Result<()> {
        self.load().await;
        for query in &mut *queries {
            query.path = path::parse(&query.path)?;
        }
        let mut paths = self.lower_paths();
        paths.extend(queries.iter().map(|query| query.path.to_lowercase()));
        check_count(paths.len())
    }

    /// Adds those that are not here yet. One whose name is taken by another text gets a number.
    pub(crate) async fn import(
        &self,
        queries: Vec<OwnQuery>,
        versions: Vec<Versions>,
    ) -> ImportedQueries {
        let _claim = self.context.claim(CLAIM).await;
        let mut versions: BTreeMap<_, _> =
            versions.into_iter().map(|it| (it.id, it.earlier)).collect();
        let mut paths = self.lower_paths();
        let mut ids = BTreeMap::new();
        let mut added = Vec::new();
        for (same, query) in self.find_copies(&queries).into_iter().zip(queries) {
            if let Some(id) = same {
                ids.insert(query.id, id);
                continue;
            }
            let is_taken =
                self.index.borrow().get(&id_of(&query.id)).is_some() || ids.contains_key(&query.id);
            let id = if is_taken { self.new_id() } else { query.id.clone() };
            if let Some(earlier) = versions.remove(&query.id) {
                self.store.put(&id, &Versions { id: id.clone(), earlier });
            }
            let path = numbered_names(&query.path).find(|name| paths.insert(name.to_lowercase()));
            ids.insert(query.id.clone(), id.clone());
            added.push(OwnQuery { id, path: path.unwrap_or_default(), ..query });
        }
        let imported = ImportedQueries { ids, added: added.len() as u32 };
        self.commit(added).await;
        imported
    }

    /// For each, the id of the query here that has its text, and its id or a name that an import gives it.
    fn find_copies(&self, queries: &[OwnQuery]) -> Vec<Option<String>> {
        let index = self.index.borrow();
        let ids: BTreeMap<_, _> =
            index.of(QuerySource::Mine).map(|(id, item)| (&item.lower_path, id)).collect();
        let find = |query: &OwnQuery| {
            let namesakes =
                numbered_names(&query.path).map_while(|name| ids.get(&name.to_lowercase()));
            let mut candidates =
                [id_of(&query.id)].into_iter().chain(namesakes.map(|id| (*id).clone()));
            let has_its_text =
                |id: &QueryId| index.get(id).is_some_and(|it| it.text.as_ref() == Ok(&query.text));
            candidates.find(has_its_text).map(|id| id.key)
        };
        queries.iter().map(find).collect()
    }
}

fn zip(queries: &[OwnQuery]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut paths = BTreeSet::new();
    for query in queries {
        // Two browser tabs may have saved under one name at the same moment.
        let path = numbered_names(&query.path).find(|path| paths.insert(path.to_lowercase()));
        zip.start_file(path.unwrap_or_default() + SUFFIX, SimpleFileOptions::default())?;
        zip.write_all(query.text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
