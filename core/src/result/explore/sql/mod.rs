//! A view's filters, search and sort as a query, for the engine to apply.

mod condition;

use std::collections::BTreeSet;

use arrow_array::RecordBatch;

use super::{check_view, search::Needle};
use crate::{
    Error, Result,
    data::{Column, ColumnPath, Kind, Zone, arrays::column_at, unique_names},
    result::{HiddenFields, SortKey, View, literal::Literals},
    sql::{self, Dialect, Effect, quote_name, quote_path},
};

/// The words that a statement can start with and still stand in a `FROM` clause.
const QUERY_WORDS: [&str; 8] =
    ["(", "select", "with", "values", "from", "table", "pivot", "unpivot"];

/// A query that gives the rows of `view`, where `query` gave `columns`. `sample` is any batch of
/// those, and may be empty.
///
/// A filter that SQL cannot express is an error. Where the engine's text of a value may differ from
/// the grid's, a comment above the query says so.
pub fn view_as_sql(
    query: &str,
    columns: &[Column],
    sample: &RecordBatch,
    view: &View,
    hidden: &HiddenFields,
    dialect: Dialect,
) -> Result<String> {
    check_view(view, columns, sample)?;
    let subquery = subquery(query, dialect)?;
    let mut writer =
        Writer::new(columns, sample, hidden, Zone::named(view.zone.as_deref())?, dialect);

    let mut conditions = Vec::new();
    for filter in &view.filters {
        conditions.push(writer.filter(filter)?);
    }
    if !view.search.is_empty() {
        conditions.push(writer.search(&view.search)?);
    }
    let keys = view.sort.iter().map(|key| writer.sort_key(key)).collect::<Result<Vec<_>>>()?;

    // The subquery is not indented, since that would change a string that spans lines.
    let mut lines = writer.caveats();
    lines.push(format!("SELECT *\nFROM (\n{subquery}\n) AS {}", writer.alias()));
    if !conditions.is_empty() {
        lines.push(format!("WHERE {}", conditions.join("\n  AND ")));
    }
    if !keys.is_empty() {
        lines.push(format!("ORDER BY {}", keys.join(", ")));
    }
    Ok(lines.join("\n"))
}

/// `query` without its semicolon.
fn subquery(query: &str, dialect: Dialect) -> Result<&str> {
    if let [statement] = &sql::statements(query, dialect)[..]
        && sql::effect(query, dialect) == Effect::Reads
        && let Some(first) = sql::tokens(&query[statement.code.clone()], dialect).next()
        && first.is_any(&QUERY_WORDS)
    {
        return Ok(&query[statement.text.clone()]);
    }
    let why = "These rows do not come from a plain query, so no other query can select from them.";
    Err(Error::Invalid(format!("{why} Keep them as a local table instead.")))
}

struct Writer<'a> {
    columns: &'a [Column],
    sample: &'a RecordBatch,
    hidden: &'a HiddenFields,
    zone: Zone,
    dialect: Dialect,
    literals: Literals,
    /// What the outer query calls the subquery, and its columns.
    table: String,
    names: Vec<String>,
    /// Whether those names must be given in the subquery's alias.
    needs_aliases: bool,
    /// The columns whose text is looked at, and may not be the grid's.
    spelt_by_engine: BTreeSet<String>,
    /// The columns that a search should read, but that have no text in SQL.
    not_searched: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    fn new(
        columns: &'a [Column],
        sample: &'a RecordBatch,
        hidden: &'a HiddenFields,
        zone: Zone,
        dialect: Dialect,
    ) -> Self {
        let names = unique_names(columns);
        // BigQuery takes a name for the table's before a column's.
        let mut table = String::from("result");
        while names.iter().any(|name| name.eq_ignore_ascii_case(&table)) {
            table.push('_');
        }
        Self {
            columns,
            sample,
            hidden,
            zone,
            dialect,
            literals: Literals::new(dialect),
            table,
            needs_aliases: names.iter().zip(columns).any(|(name, column)| *name != column.name),
            names,
            spelt_by_engine: BTreeSet::new(),
            not_searched: BTreeSet::new(),
        }
    }

    /// How the outer query refers to a column or field.
    fn reference(&mut self, path: &ColumnPath) -> Result<String> {
        let name = self.name(path);
        let position = path.0[0] as usize;
        let mut column = &self.columns[position];
        let is_unnamed = self.is_generated(&column.name) || !has_own_name(column, self.columns);
        if is_unnamed && !self.dialect.syntax().column_aliases {
            let advice = "Give it a name of its own in the query, with AS.";
            return Err(Error::Invalid(format!("SQL cannot refer to the column {name}. {advice}")));
        }
        self.needs_aliases |= is_unnamed;

        let mut parts = vec![self.names[position].clone()];
        for &step in &path.0[1..] {
            let Kind::Struct(fields) = &column.kind else { break };
            column = &fields[step as usize];
            if !has_own_name(column, fields) {
                return Err(Error::Invalid(format!("SQL cannot refer to the field {name}.")));
            }
            parts.push(column.name.clone());
        }
        if parts.len() > 1 {
            parts.insert(0, self.table.clone());
        }
        Ok(quote_path(&parts, self.dialect))
    }

    fn name(&self, path: &ColumnPath) -> String {
        path.name(self.columns).unwrap_or_default()
    }

    fn is_generated(&self, name: &str) -> bool {
        let Some([before, after]) = self.dialect.syntax().generated_name else { return false };
        let number = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        number.is_some_and(|number| number.parse::<u32>().is_ok())
    }

    fn alias(&self) -> String {
        if !(self.needs_aliases && self.dialect.syntax().column_aliases) {
            return self.table.clone();
        }
        let names: Vec<_> = self.names.iter().map(|name| quote_name(name, self.dialect)).collect();
        format!("{} ({})", self.table, names.join(", "))
    }

    fn search(&mut self, text: &str) -> Result<String> {
        let needle = Needle::new(text);
        let mut tests = Vec::new();
        for path in self.hidden.cell_paths(self.columns) {
            let column = column_at(self.columns, &path)?;
            if !needle.may_occur_in(&column.kind) {
                continue;
            }
            match self.contains(&path, &column, text)? {
                Some(test) => tests.push(test),
                None => _ = self.not_searched.insert(self.name(&path)),
            }
        }
        Ok(match &tests[..] {
            [] => "FALSE".into(),
            [only] => only.clone(),
            _ => format!("({})", tests.join("\n    OR ")),
        })
    }

    fn sort_key(&mut self, key: &SortKey) -> Result<String> {
        if self.hidden.column(self.columns, &key.column)? != column_at(self.columns, &key.column)? {
            return Err(Error::Invalid(format!(
                "SQL would sort {} by its hidden fields too. Expand it, and sort by its fields.",
                self.name(&key.column)
            )));
        }
        let direction = if key.descending { " DESC" } else { "" };
        Ok(format!("{}{direction} NULLS LAST", self.reference(&key.column)?))
    }

    fn caveats(&self) -> Vec<String> {
        let caveats = [
            (
                "The engine may spell these unlike the grid, and so match other rows",
                &self.spelt_by_engine,
            ),
            ("The search leaves out these, which SQL cannot read as text", &self.not_searched),
        ];
        let mut comments = Vec::new();
        for (text, names) in caveats.into_iter().filter(|(_, names)| !names.is_empty()) {
            let names = names.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
            // A line break in a name would end the comment.
            let is_break = |c: char| c.is_control() || c.is_whitespace();
            comments.push(format!("-- {text}: {}.", names.replace(is_break, " ")));
        }
        comments
    }
}

/// Whether `column` has a name that no other of `all` has, in any case.
fn has_own_name(column: &Column, all: &[Column]) -> bool {
    let name = column.name.to_lowercase();
    !name.is_empty() && all.iter().filter(|other| other.name.to_lowercase() == name).count() == 1
}
