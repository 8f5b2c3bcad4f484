//! Trino's catalogs, which can only be read by SQL.

use super::Trino;
use crate::{
    Error, Result,
    catalog::{Description, Entry, EntryKind, Field},
    data::cell_text,
    result::Page,
    sql::{Dialect, quote_path, quote_text},
};

impl Trino {
    pub(super) async fn entries(&self, path: &[String]) -> Result<Vec<Entry>> {
        let (sql, kind) = match path {
            [] => ("SHOW CATALOGS".into(), EntryKind::Catalog),
            [_] => (
                format!("SHOW SCHEMAS FROM {}", quote_path(path, Dialect::Trino)),
                EntryKind::Schema,
            ),
            _ => (
                from_information_schema("table_name, table_type", "tables", path) + " ORDER BY 1",
                EntryKind::Table,
            ),
        };
        let entry = |row: Vec<String>| {
            let is_view = row.get(1).is_some_and(|kind| kind == "VIEW");
            Some(Entry::new(row.first()?, if is_view { EntryKind::View } else { kind }))
        };
        Ok(self.texts(&sql).await?.into_iter().filter_map(entry).collect())
    }

    pub(super) async fn description(&self, path: &[String]) -> Result<Description> {
        let [catalog, schema, table] = path else {
            let kind = if path.len() == 1 { EntryKind::Catalog } else { EntryKind::Schema };
            return Ok(Description { kind, ..Description::default() });
        };
        let name = quote_path(path, Dialect::Trino);
        let [catalog, schema, table] =
            [catalog, schema, table].map(|part| quote_text(part, Dialect::Trino));
        let sql = [
            format!("DESCRIBE {name}"),
            from_information_schema("view_definition", "views", path),
            format!(
                "SELECT comment FROM system.metadata.table_comments \
                 WHERE catalog_name = {catalog} AND schema_name = {schema} AND table_name = {table}"
            ),
            format!("SHOW STATS FOR {name}"),
        ];
        let (fields, described, view, comment, stats) = futures::join!(
            self.table_fields(path),
            self.texts(&sql[0]),
            self.texts(&sql[1]),
            self.texts(&sql[2]),
            self.texts(&sql[3]),
        );

        // Only the columns are a must: connectors and permissions differ in what else they tell.
        let cell = |row: &Vec<String>, index: usize| {
            row.get(index).cloned().filter(|text| !text.is_empty())
        };
        let only = |rows: Result<Vec<Vec<String>>>| cell(rows.ok()?.first()?, 0);
        let mut fields = fields?;
        let mut partitioned_by = Vec::new();
        for (field, row) in fields.iter_mut().zip(described.unwrap_or_default()) {
            field.comment = cell(&row, 3);
            partitioned_by.extend(
                cell(&row, 2).filter(|extra| extra == "partition key").map(|_| field.name.clone()),
            );
        }
        // The last row of the statistics is the table's own, with its row count.
        let rows = stats.ok().and_then(|rows| cell(rows.last()?, 4)?.parse::<f64>().ok());
        let sql = only(view);
        Ok(Description {
            kind: if sql.is_some() { EntryKind::View } else { EntryKind::Table },
            comment: only(comment),
            fields,
            rows: rows.filter(|_| sql.is_none()).map(|rows| rows as u64),
            partitioned_by,
            sql,
            ..Description::default()
        })
    }

    pub(super) async fn table_fields(&self, path: &[String]) -> Result<Vec<Field>> {
        let sql = format!("SELECT * FROM {} LIMIT 0", quote_path(path, Dialect::Trino));
        let pages = self.read_whole(&sql).await?;
        Ok(pages.iter().take(1).flat_map(|page| page.columns.iter().map(Field::from)).collect())
    }

    /// The cells of a small result, with NULL as empty text.
    pub(super) async fn texts(&self, sql: &str) -> Result<Vec<Vec<String>>> {
        let row = |page: &Page, row| {
            let cells = page.columns.iter().zip(page.rows.columns());
            cells.map(|(column, array)| cell_text(column, array, row).unwrap_or_default()).collect()
        };
        let pages = self.read_whole(sql).await?;
        Ok(pages
            .iter()
            .flat_map(|page| (0..page.rows.num_rows()).map(move |n| row(page, n)))
            .collect())
    }

    async fn read_whole(&self, sql: &str) -> Result<Vec<Page>> {
        let query =
            super::Query::new(Default::default(), false, &self.statement(sql).send().await?)?
                .into();
        let mut pages = Vec::new();
        while pages.last().is_none_or(|page: &Page| page.total_rows.is_none()) {
            pages.push(super::Query::next_page(&query, &self.transport).await.map_err(
                |error| match error {
                    Error::Canceled => {
                        Error::Invalid("Trino canceled the query that reads the catalog.".into())
                    }
                    error => error,
                },
            )?);
        }
        Ok(pages)
    }
}

/// A query of `view` for the schema, or the table, at `path`.
fn from_information_schema(columns: &str, view: &str, path: &[String]) -> String {
    let (catalog, rest) = path.split_at(path.len().min(1));
    let equals = |(column, name): (&str, &String)| {
        format!("{column} = {}", quote_text(name, Dialect::Trino))
    };
    let filter: Vec<_> = ["table_schema", "table_name"].into_iter().zip(rest).map(equals).collect();
    let catalog = quote_path(catalog, Dialect::Trino);
    format!(
        "SELECT {columns} FROM {catalog}.information_schema.{view} WHERE {}",
        filter.join(" AND ")
    )
}
