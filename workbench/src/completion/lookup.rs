//! From the names in a query to the catalog's tables and their columns.

use std::{cell::Cell, rc::Rc};

use futures::{FutureExt, future::LocalBoxFuture};
use jobdeck_core::{
    catalog::{Field, Path},
    sql::{Dialect, Output, Query, Relation},
};

use crate::catalogs::Catalog;

/// How many queries and tables one lookup reads. Queries that build on each other can multiply.
const MAX_STEPS: u32 = 200;

pub(super) struct Lookup {
    pub catalog: Rc<Catalog>,
    /// The containers that a name can start from, in the order in which the engine tries them.
    pub search_path: Vec<Path>,
    steps: Cell<u32>,
}

/// A query's sources are records, named by their aliases.
pub(super) type Sources = Vec<Field>;

impl Lookup {
    pub(super) fn new(catalog: Rc<Catalog>, context: Path, dialect: Dialect) -> Self {
        let start = if context.is_empty() { catalog.home() } else { context };
        Self { catalog, search_path: dialect.search_path(&start), steps: Cell::new(0) }
    }

    /// The entry that `name` stands for, whatever its case.
    pub(super) async fn entry(&self, name: &[String], is_container: bool) -> Option<Path> {
        for base in &self.search_path {
            if let Some(path) = self.below(base.clone(), name, is_container).await {
                return Some(path);
            }
        }
        None
    }

    async fn below(&self, mut path: Path, name: &[String], is_container: bool) -> Option<Path> {
        for (index, part) in name.iter().enumerate() {
            let wants_container = is_container || index + 1 < name.len();
            // A container that cannot be listed may still be readable, as a public project is.
            let Ok(children) = self.catalog.children(&path).await else {
                path.push(part.clone());
                continue;
            };
            let fitting = || children.iter().filter(|it| it.kind.is_container() == wants_container);
            let found = fitting().find(|entry| entry.name == *part);
            let found = found.or_else(|| fitting().find(|it| it.name.eq_ignore_ascii_case(part)));
            let unlisted = (path.is_empty() && wants_container).then_some(part);
            path.push(found.map(|entry| &entry.name).or(unlisted)?.clone());
        }
        Some(path)
    }

    /// The sources of `query`, which can refer to the `outer` ones.
    pub(super) async fn sources(&self, query: &Query, outer: &[Field]) -> Sources {
        let mut sources = Sources::new();
        for source in &query.sources {
            let list = |path| resolve(&sources, path).or_else(|| resolve(outer, path));
            let fields = match &source.relation {
                Relation::Query(query) => self.columns(query).await,
                Relation::Unnest(path) => {
                    list(path).map(|it| it.fields.clone()).unwrap_or_default()
                }
                Relation::Named(path) => match list(path).filter(|field| field.repeated) {
                    Some(list) => list.fields.clone(),
                    None => self.table(path).await.unwrap_or_default(),
                },
            };
            let name = source.name.clone().unwrap_or_default();
            sources.push(Field { name, fields, ..Field::default() });
        }
        sources
    }

    async fn table(&self, name: &[String]) -> Option<Vec<Field>> {
        self.step()?;
        let table = self.catalog.describe(&self.entry(name, false).await?).await.ok()?;
        let mut fields = table.fields.clone();
        for field in fields.iter_mut().filter(|field| table.partitioned_by.contains(&field.name)) {
            field.type_name.push_str(" · partition");
        }
        Some(fields)
    }

    /// The columns that `query` gives.
    fn columns<'a>(&'a self, query: &'a Query) -> LocalBoxFuture<'a, Vec<Field>> {
        async move {
            let Some(()) = self.step() else { return Vec::new() };
            let sources = self.sources(query, &[]).await;
            let mut columns = Vec::new();
            for output in &query.outputs {
                match output {
                    Output::Star(path) if path.is_empty() => {
                        columns.extend(sources.iter().flat_map(|source| source.fields.clone()));
                    }
                    Output::Star(path) => columns.extend(
                        resolve(&sources, path).into_iter().flat_map(|it| it.fields.clone()),
                    ),
                    Output::Column(name, from) => {
                        let from = from.as_ref().and_then(|path| resolve(&sources, path));
                        columns.push(Field {
                            name: name.clone(),
                            ..from.cloned().unwrap_or_default()
                        });
                    }
                }
            }
            let mut seen = std::collections::BTreeSet::new();
            columns.retain(|column| seen.insert(column.name.to_lowercase()));
            columns
        }
        .boxed_local()
    }

    fn step(&self) -> Option<()> {
        self.steps.update(|steps| steps.saturating_add(1));
        (self.steps.get() <= MAX_STEPS).then_some(())
    }
}

/// The source, column or nested field that `path` names.
pub(super) fn resolve<'a>(sources: &'a [Field], path: &[String]) -> Option<&'a Field> {
    let find = |fields: &'a [Field], name: &str| {
        fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))
    };
    let (first, rest) = path.split_first()?;
    let column = || sources.iter().find_map(|source| find(&source.fields, first));
    rest.iter()
        .try_fold(find(sources, first).or_else(column)?, |field, part| find(&field.fields, part))
}
