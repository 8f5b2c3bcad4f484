//! Adding rows to a table that exists. They wait in a temporary table with their own types, since
//! DuckDB would round or respell a value to make it fit.

use super::{instance::LocalSession, rows::text_rows};
use crate::{
    Error, Result,
    data::DuckDbColumns,
    model::Problem,
    sql::{Dialect::DuckDb, quote_name},
};

pub(super) const STAGING: &str = "jobdeck_appended";

/// Refuses rows with a column that `table` lacks, and gives its columns' names and types.
pub(super) async fn check_names(
    session: &LocalSession,
    table: &str,
    rows: &DuckDbColumns,
) -> Result<Vec<[String; 2]>> {
    let describe = format!("DESCRIBE {}", quote_name(table, DuckDb));
    let columns: Vec<[String; 2]> = text_rows(&*session.connection, &describe).await?;
    let is_unknown =
        |name: &&String| !columns.iter().any(|[own, _]| own.eq_ignore_ascii_case(name));
    let unknown: Vec<_> = rows.names.iter().filter(is_unknown).map(String::as_str).collect();
    if unknown.is_empty() {
        return Ok(columns);
    }
    Err(refusal(
        format!("{table} has no column called {}.", unknown.join(" or ")),
        "Add what it lacks with ALTER TABLE, or import the rows as a table of their own.",
    ))
}

/// Moves the rows from [`STAGING`] into `table`, and gives what the user should be told.
pub(super) async fn finish(
    session: &LocalSession,
    table: &str,
    rows: &DuckDbColumns,
) -> Result<Option<String>> {
    let mut absent = Vec::new();
    for [name, sql_type] in check_names(session, table, rows).await? {
        match rows.names.iter().position(|own| own.eq_ignore_ascii_case(&name)) {
            Some(at) => check_fit(session, &name, &rows.types[at], &sql_type).await?,
            None => absent.push(name),
        }
    }
    let table = quote_name(table, DuckDb);
    session
        .run(&format!("INSERT INTO {table} BY NAME FROM {STAGING}; DROP TABLE {STAGING}"))
        .await?;
    let note = || format!("The new rows have NULL or the default in {}.", absent.join(", "));
    Ok((!absent.is_empty()).then(note))
}

/// A value fits a type if it comes back from it unchanged.
async fn check_fit(session: &LocalSession, name: &str, own: &str, wanted: &str) -> Result<()> {
    if own == wanted {
        return Ok(());
    }
    let column = quote_name(name, DuckDb);
    // `1.50` may have been kept as text, to tell it from `1.5`. In a column of numbers they are one.
    let comparable = |value: &str| match own {
        "VARCHAR" => {
            format!(r"regexp_replace({value}, '^(-?\d+)(?:\.0*|(\.\d*[1-9])0*)$', '\1\2')")
        }
        _ => value.into(),
    };
    let returned = comparable(&format!("TRY_CAST(TRY_CAST({column} AS {wanted}) AS {own})"));
    let sql = format!(
        "SELECT left({column}::VARCHAR, 80) FROM {STAGING} WHERE {returned} IS DISTINCT FROM {} LIMIT 1",
        comparable(&column)
    );
    let Some([value]) = text_rows(&*session.connection, &sql).await?.pop() else { return Ok(()) };
    Err(refusal(
        format!("The column {name} is {wanted}, which cannot hold “{value}” exactly."),
        "Give it a wider type with ALTER TABLE, or choose the type that the values are read as.",
    ))
}

fn refusal(message: String, advice: &str) -> Error {
    let advice = Some(format!("Nothing was appended. {advice}"));
    Error::Failed(Box::new(Problem { advice, ..Problem::new(message) }))
}
