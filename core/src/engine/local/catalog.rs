//! Schemas and tables. Those of the main database go by `[schema, table]`, and those of one that
//! the user has attached by `[database, schema, table]`.

use super::{Local, execution::Execution, rows::text_rows};
use crate::{
    Error, Result,
    catalog::{Description, Entry, EntryKind, EntryPage, Field},
    result::Page,
    sql::{Dialect::DuckDb, quote_path, quote_text},
};

/// Each entry as its parent's path, its name and its kind.
const ENTRIES: &str = "
    WITH schemas AS (
        SELECT database_name, schema_name, database_name = current_database() AS is_main,
            if(is_main, [schema_name], [database_name, schema_name]) AS path
        FROM duckdb_schemas()
        WHERE database_name NOT IN ('system', 'temp')),
    entries AS (
        SELECT DISTINCT []::VARCHAR[] AS parent, database_name AS name, 'catalog' AS kind,
            NULL::VARCHAR AS comment, NULL::VARCHAR AS sql, NULL::BIGINT AS id
        FROM schemas WHERE NOT is_main
        UNION ALL SELECT path[:-2], schema_name, 'schema', NULL, NULL, NULL FROM schemas
        UNION ALL SELECT path, table_name, 'table', comment, NULL, table_oid
        FROM duckdb_tables() JOIN schemas USING (database_name, schema_name)
        UNION ALL SELECT path, view_name, 'view', comment, sql, view_oid
        FROM duckdb_views() JOIN schemas USING (database_name, schema_name) WHERE NOT internal)";

impl Local {
    pub(super) async fn list_children(&self, path: &[String]) -> Result<EntryPage> {
        let sql = format!("{ENTRIES} SELECT name, kind FROM entries WHERE parent = {}", list(path));
        let entry = |[name, word]: [String; 2]| Entry::new(name, kind(&word));
        let session = self.instance.session(None).await?;
        let entries = text_rows(&*session.connection, &sql).await?.into_iter().map(entry).collect();
        Ok(EntryPage { entries, ..EntryPage::default() })
    }

    pub(super) async fn description(&self, path: &[String]) -> Result<Description> {
        let name = quote_path(path, DuckDb);
        let wanted = list(path);
        // As in SQL, the case of a name does not matter.
        let entry = format!(
            "FROM entries WHERE lower(list_append(parent, name)::VARCHAR) = lower({wanted}::VARCHAR)
            ORDER BY list_append(parent, name) = {wanted} DESC LIMIT 1"
        );
        let session = self.instance.session(None).await?;
        let connection = &*session.connection;
        let query = format!("{ENTRIES} SELECT kind, comment, sql {entry}");
        let found = text_rows(connection, &query).await?.pop();
        let [word, comment, sql] =
            found.ok_or_else(|| Error::Invalid(format!("Local has no {name}.")))?;
        let mut description = Description {
            kind: kind(&word),
            comment: unless_empty(comment),
            sql: unless_empty(sql),
            ..Description::default()
        };
        if description.kind.is_container() {
            return Ok(description);
        }

        description.fields = self.table_fields(path).await?;
        let notes = format!(
            "{ENTRIES} SELECT is_nullable, comment FROM duckdb_columns()
            WHERE table_oid IN (SELECT id {entry}) ORDER BY column_index"
        );
        for (field, [nullable, comment]) in
            description.fields.iter_mut().zip(text_rows(connection, &notes).await?)
        {
            field.required = nullable == "false";
            field.comment = unless_empty(comment);
        }
        // A view's rows may take any time to compute.
        if description.kind == EntryKind::Table {
            let count = text_rows(connection, &format!("SELECT count(*) FROM {name}")).await?.pop();
            description.rows = count.and_then(|[count]| count.parse().ok());
            description.has_free_preview = true;
        }
        Ok(description)
    }

    pub(super) async fn table_fields(&self, path: &[String]) -> Result<Vec<Field>> {
        Ok(self.first_rows(path, 0).await?.columns.iter().map(Field::from).collect())
    }

    pub(super) async fn first_rows(&self, path: &[String], limit: u64) -> Result<Page> {
        let sql = format!("FROM {} LIMIT {limit}", quote_path(path, DuckDb));
        let page = self.first_page(sql).await?;
        Ok(Page { total_rows: page.total_rows.filter(|rows| *rows < limit), ..page })
    }

    /// Runs a query of our own, in a session of its own.
    async fn first_page(&self, sql: String) -> Result<Page> {
        let execution = Execution::new(self.instance.clone(), self.clock.clone());
        execution.look_up(&sql).await
    }
}

fn list(path: &[String]) -> String {
    let parts: Vec<_> = path.iter().map(|part| quote_text(part, DuckDb)).collect();
    format!("[{}]::VARCHAR[]", parts.join(", "))
}

fn kind(word: &str) -> EntryKind {
    let kinds = [EntryKind::Catalog, EntryKind::Schema, EntryKind::View];
    kinds.into_iter().find(|kind| kind.noun() == word).unwrap_or(EntryKind::Table)
}

fn unless_empty(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}
