//! Completion and hover, from the query around the cursor and the connection's catalog.

mod candidates;
mod lookup;

use std::{rc::Rc, time::Duration};

use futures::future::join_all;
use jobdeck_core::{
    Result, case,
    catalog::{Entry, Field, Path},
    sql::{self, Cursor, Dialect, Expected, Output, quote_name, quote_path},
    sync::until,
};

use self::{
    candidates::{Candidates, item},
    lookup::{Lookup, Sources, resolve},
};
use crate::{
    catalogs::{Catalogs, Freshness},
    context::Context,
    protocol::{CompletionKind as Kind, *},
};

/// A catalog that takes longer goes on loading, for the next keystroke.
const TIMEOUT: Duration = Duration::from_secs(3);
/// How many containers are listed ahead, in case a bare table name is in one, and how long the
/// answer waits for that.
const PREFETCH: (usize, Duration) = (25, Duration::from_millis(400));

pub(crate) struct Completer {
    pub context: Rc<Context>,
    pub catalogs: Rc<Catalogs>,
}

impl Completer {
    pub(crate) async fn complete(&self, call: Complete) -> Result<Option<Completions>> {
        let Some(at_cursor) = AtCursor::new(self, &call.place)? else { return Ok(None) };
        let Cursor { typed, scope, bytes, .. } = &at_cursor.cursor;
        let is_idle = typed.is_empty() && scope.qualifier.is_empty() && bytes.is_empty();
        if is_idle && !call.asked {
            return Ok(None);
        }
        let mut candidates = Candidates::new(typed);
        let mut knows_columns = true;
        match scope.expected {
            Expected::Table => {
                _ = at_cursor.within_timeout(at_cursor.tables(&mut candidates)).await
            }
            Expected::Value => {
                let levels = at_cursor.sources().await;
                let mut sources = levels.iter().flatten().peekable();
                knows_columns = sources.peek().is_some() && sources.all(|it| !it.fields.is_empty());
                at_cursor.values(&levels, &mut candidates);
            }
            Expected::Keyword => {}
        }
        if scope.qualifier.is_empty() && scope.expected != Expected::Table {
            let words = sql::words(at_cursor.dialect);
            candidates.add_words(&words.keywords, Kind::Keyword);
            match scope.expected {
                Expected::Value => candidates.add_words(&words.functions, Kind::Function),
                _ => candidates.add_words(&words.types, Kind::Keyword),
            }
        }
        let items = candidates.best();
        // After a whole word, Enter must start a new line. One letter is most likely an alias.
        let written = &call.place.sql[bytes.clone()];
        let is_whole = items.iter().any(|item| item.insert.eq_ignore_ascii_case(written));
        let is_alias = scope.expected == Expected::Keyword && typed.len() < 3;
        // Until the columns are known, `date` is as likely to be one as the start of `date_diff`.
        let may_be_column = !knows_columns
            && items.first().is_some_and(|it| matches!(it.kind, Kind::Keyword | Kind::Function));
        let preselect = call.asked || !(at_cursor.cursor.may_be_new_name || may_be_column);
        let reply = at_cursor.reply(&call.place, items, preselect);
        Ok(reply.filter(|_| call.asked || !(is_whole || is_alias)))
    }

    pub(crate) async fn describe_name(&self, call: DescribeName) -> Result<Option<Completions>> {
        let at_cursor = AtCursor::new(self, &call.place)?;
        let Some(at_cursor) = at_cursor.filter(|it| it.cursor.scope.expected == Expected::Value)
        else {
            return Ok(None);
        };
        let Cursor { scope, word, .. } = &at_cursor.cursor;
        let path = [&scope.qualifier[..], std::slice::from_ref(word)].concat();
        let levels = at_cursor.sources().await;
        let field = levels.iter().find_map(|sources| resolve(sources, &path));
        let field = field.filter(|field| !field.type_name.is_empty());
        let items = field.map(|field| at_cursor.column(&[], &[&field.name], field));
        Ok(at_cursor.reply(&call.place, items.into_iter().collect(), true))
    }
}

/// One request's place in the SQL, and the names that can be looked up from there.
struct AtCursor {
    context: Rc<Context>,
    cursor: Cursor,
    dialect: Dialect,
    lookup: Lookup,
}

impl AtCursor {
    fn new(completer: &Completer, place: &Place) -> Result<Option<Self>> {
        let catalog = completer.catalogs.catalog(&place.connection)?;
        let dialect = catalog.client.capabilities().dialect;
        let at = sql::byte_offset(&place.sql, place.at);
        let cursor = Cursor::at(&place.sql, at, &place.temporary_tables, dialect);
        let lookup = Lookup::new(catalog, place.context.clone(), dialect);
        Ok(cursor.map(|cursor| Self {
            context: completer.context.clone(),
            cursor,
            dialect,
            lookup,
        }))
    }

    fn reply(&self, place: &Place, items: Vec<Completion>, preselect: bool) -> Option<Completions> {
        let bytes = &self.cursor.bytes;
        let start = sql::editor_offset(&place.sql, bytes.start);
        let len = sql::editor_offset(&place.sql[bytes.clone()], bytes.len());
        (!items.is_empty()).then_some(Completions { range: start..start + len, items, preselect })
    }

    async fn within_timeout<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        until(self.context.sleep(TIMEOUT), work).await
    }

    /// `name` as it replaces the word, after `prefix`.
    fn quoted(&self, prefix: &[String], name: &[&String]) -> String {
        let path: Vec<_> =
            self.cursor.inside_quotes.iter().chain(prefix).chain(name.iter().copied()).collect();
        quote_path(&path, self.dialect)
    }

    /// The sources of each query around the cursor, the innermost first.
    async fn sources(&self) -> Vec<Sources> {
        let mut levels: Vec<Sources> = Vec::new();
        let read = async {
            for query in self.cursor.scope.queries.iter().rev() {
                let sources = self.lookup.sources(query, &levels.concat()).await;
                levels.insert(0, sources);
            }
        };
        self.within_timeout(read).await;
        levels
    }

    fn values(&self, levels: &[Sources], candidates: &mut Candidates) {
        let scope = &self.cursor.scope;
        if !scope.qualifier.is_empty() {
            // A list has no fields until it is unnested.
            let record = levels.iter().find_map(|sources| resolve(sources, &scope.qualifier));
            for field in record.filter(|it| !it.repeated).into_iter().flat_map(|it| &it.fields) {
                self.add_column(candidates, &[], &[], field);
            }
            return;
        }
        let all: Vec<_> = levels.iter().flatten().collect();
        let mut owners = std::collections::HashMap::<_, u32>::new();
        for source in levels.iter().find(|sources| !sources.is_empty()).into_iter().flatten() {
            for it in source.fields.iter() {
                *owners.entry(it.name.to_lowercase()).or_default() += 1;
            }
        }
        for source in &all {
            for field in &source.fields {
                let is_ambiguous = owners.get(&field.name.to_lowercase()) > Some(&1);
                let prefix =
                    Some(source.name.clone()).filter(|name| is_ambiguous && !name.is_empty());
                self.add_column(candidates, prefix.as_slice(), &[], field);
            }
        }
        let outputs = scope.queries.iter().flat_map(|query| &query.outputs);
        let aliases = outputs.filter_map(|output| match output {
            Output::Column(name, from) if from.as_ref().and_then(|p| p.last()) != Some(name) => {
                Some(name)
            }
            _ => None,
        });
        for name in all.iter().map(|source| &source.name).chain(aliases).filter(|it| !it.is_empty())
        {
            let insert = quote_name(name, self.dialect);
            candidates.add(&case::fold(name), || item(name, insert, Kind::Alias, "alias"));
        }
    }

    /// Offers a column and, once something is typed, the fields inside it.
    fn add_column(
        &self,
        candidates: &mut Candidates,
        prefix: &[String],
        parents: &[&String],
        field: &Field,
    ) {
        let name = [parents, &[&field.name]].concat();
        candidates.add(&case::fold(&field.name), || self.column(prefix, &name, field));
        if !field.repeated && !candidates.typed.is_empty() {
            for inner in field.fields.iter() {
                self.add_column(candidates, prefix, &name, inner);
            }
        }
    }

    fn column(&self, prefix: &[String], name: &[&String], field: &Field) -> Completion {
        let parts: Vec<_> = prefix.iter().chain(name.iter().copied()).map(String::as_str).collect();
        let item =
            item(&parts.join("."), self.quoted(prefix, name), Kind::Column, &field.type_name);
        Completion { comment: field.comment.clone(), ..item }
    }

    async fn tables(&self, candidates: &mut Candidates) {
        let Lookup { catalog, search_path, .. } = &self.lookup;
        let scope = &self.cursor.scope;
        let places = match &scope.qualifier[..] {
            [] => search_path.clone(),
            qualifier => {
                let levels = self.sources().await;
                if let Some(record) = levels.iter().find_map(|sources| resolve(sources, qualifier))
                {
                    let lists = record.fields.iter().filter(|field| field.repeated);
                    for list in lists {
                        self.add_column(candidates, &[], &[], list);
                    }
                }
                self.lookup.entry(qualifier, true).await.into_iter().collect()
            }
        };
        let ctes = scope.ctes.iter().map(|name| (name, Kind::Alias, "WITH"));
        let temporary = scope.temporary_tables.iter().map(|name| (name, Kind::Table, "temporary"));
        for (name, kind, detail) in ctes.chain(temporary).filter(|_| scope.qualifier.is_empty()) {
            let insert = quote_name(name, self.dialect);
            candidates.add(&case::fold(name), || item(name, insert, kind, detail));
        }
        let listed = join_all(places.iter().map(|path| catalog.children(path))).await;
        let searches = scope.qualifier.is_empty() && candidates.typed.len() > 1;
        if let (true, Some(Ok(children))) = (searches, listed.first()) {
            self.prefetch(&places[0], children).await;
        }

        let known = catalog.known.borrow();
        let mut add = |path: &Path, prefix: &[String], containers: bool| {
            let Some(listing) = known.listings.get(path) else { return };
            for (entry, folded) in listing.entries.iter().zip(&listing.folded) {
                let kind = if entry.kind.is_container() { Kind::Container } else { Kind::Table };
                if entry.kind.has_rows() || containers && kind == Kind::Container {
                    candidates.add(folded, || {
                        let detail = if prefix.is_empty() {
                            entry.kind.noun().into()
                        } else {
                            prefix.join(".")
                        };
                        item(&entry.name, self.quoted(prefix, &[&entry.name]), kind, &detail)
                    });
                }
            }
        };
        for path in places.iter() {
            add(path, &[], true);
        }
        for path in known.listings.keys().filter(|path| searches && !places.contains(path)) {
            let prefix = search_path.iter().find_map(|base| path.strip_prefix(&base[..]));
            add(path, prefix.unwrap_or(path), false);
        }
    }

    async fn prefetch(&self, parent: &[String], children: &[Entry]) {
        let catalog = &self.lookup.catalog;
        let (limit, timeout) = PREFETCH;
        let containers = children.iter().take_while(|entry| entry.kind.is_container()).take(limit);
        let mut paths: Vec<_> =
            containers.map(|it| [parent, std::slice::from_ref(&it.name)].concat()).collect();
        paths.retain(|path| *catalog.known.borrow().state(path) == Freshness::Stale);
        let listed = join_all(paths.iter().map(|path| catalog.children(path)));
        until(self.context.sleep(timeout), listed).await;
    }
}
