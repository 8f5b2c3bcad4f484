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
    protocol::{ExportQueries, QuerySource},
};

/// What became of a file's queries.
#[derive(Default)]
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

    /// Adds those that are not here yet. One whose name is taken by another text gets a number.
    pub(crate) async fn import(
        &self,
        mut queries: Vec<OwnQuery>,
        versions: Vec<Versions>,
    ) -> Result<ImportedQueries> {
        self.load().await;
        let _claim = self.context.claim(CLAIM).await;
        for query in &mut queries {
            query.path = path::parse(&query.path)?;
        }
        let mut paths = self.lower_paths();
        let mut imported = ImportedQueries::default();
        let mut added = Vec::new();
        let mut added_ids = BTreeSet::new();
        {
            let index = self.index.borrow();
            let here: BTreeMap<_, _> =
                index.of(QuerySource::Mine).map(|it| (&it.1.lower_path, it)).collect();
            for query in queries {
                let names = || numbered_names(&query.path);
                let same_id = index.get(&id_of(&query.id));
                let namesakes = names().map_while(|name| here.get(&name.to_lowercase()));
                let mut candidates = same_id
                    .map(|item| (&query.id, item))
                    .into_iter()
                    .chain(namesakes.map(|(id, item)| (&id.key, *item)));
                if let Some((id, _)) =
                    candidates.find(|(_, item)| item.text.as_ref() == Ok(&query.text))
                {
                    imported.ids.insert(query.id.clone(), id.clone());
                    continue;
                }
                let is_free = same_id.is_none() && !imported.ids.contains_key(&query.id);
                let id = if is_free { query.id.clone() } else { self.new_id() };
                let path =
                    names().find(|name| paths.insert(name.to_lowercase())).unwrap_or_default();
                imported.ids.insert(query.id.clone(), id.clone());
                added_ids.insert(id.clone());
                added.push(OwnQuery { id, path, ..query.clone() });
            }
        }
        check_count(paths.len())?;
        for Versions { id, earlier } in versions {
            if let Some(id) = imported.ids.get(&id).filter(|id| added_ids.contains(*id)) {
                self.store.put(id, &Versions { id: id.clone(), earlier });
            }
        }
        imported.added = added.len() as u32;
        self.commit(added).await;
        Ok(imported)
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
