//! From DuckDB's error texts to problems that say what to do.

use serde::Deserialize;

use crate::{
    Error,
    catalog::STORAGE_REASON,
    model::{Position, Problem},
    port::DatabaseError,
};

/// What the port's files fail with.
const FULL: &str = "The browser's storage is full";
const NO_ROOM: &str = "The browser’s storage for this site is full, so nothing of this was saved.";

pub(super) fn explain(error: DatabaseError, has_repository: bool) -> Problem {
    let advised = |message: String, advice: &str| Problem {
        advice: Some(advice.into()),
        ..Problem::new(message)
    };
    let message = match error {
        DatabaseError::Sql(text) => error_text(text),
        DatabaseError::Stopped(cause) if cause.contains(FULL) => {
            return storage_problem(
                NO_ROOM.into(),
                "DuckDB starts anew, without its temporary tables. Drop tables that you no longer need, or free disk space.",
            );
        }
        DatabaseError::Stopped(cause) => {
            return advised(
                format!("DuckDB has stopped: {cause}"),
                "It starts anew with the next job. Saved tables are kept, and temporary ones lost.",
            );
        }
    };
    if message.contains(FULL) {
        return storage_problem(
            NO_ROOM.into(),
            "Drop tables that you no longer need, or free disk space. Reading and exporting still work.",
        );
    }
    match missing_extension(&message) {
        Some(name) => advised(
            format!("This SQL needs DuckDB's {name} extension, which is not built in."),
            match (has_repository, name) {
                (true, _) => "The repository in this site's config.json does not supply it.",
                (false, "icu") => {
                    "Cast the value to TIMESTAMP to work in UTC, or name an \
                     \"extension_repository\" in this site's config.json."
                }
                (false, _) => {
                    "Nothing is downloaded unless this site's config.json names an \
                     \"extension_repository\"."
                }
            },
        ),
        None => Problem::new(message),
    }
}

/// What to tell of an error in SQL of our own, which needs no extension.
pub(super) fn failure(error: DatabaseError) -> Error {
    Error::Failed(Box::new(explain(error, false)))
}

/// An error beside which the page offers the view of Local's storage.
pub(super) fn about_storage(message: String, advice: &str) -> Error {
    Error::Failed(Box::new(storage_problem(message, advice)))
}

fn storage_problem(message: String, advice: &str) -> Problem {
    Problem {
        reason: Some(STORAGE_REASON.into()),
        advice: Some(advice.into()),
        ..Problem::new(message)
    }
}

/// An error as sessions are set to give it.
#[derive(Deserialize)]
struct Exception {
    exception_type: String,
    exception_message: String,
    position: Option<String>,
}

fn error_text(text: String) -> String {
    serde_json::from_str(&text).map_or(text, |outer: Exception| {
        // The parser's errors come wrapped once more.
        let inner = serde_json::from_str(&outer.exception_message).unwrap_or(outer);
        format!("{} Error: {}", inner.exception_type, inner.exception_message)
    })
}

/// The place of an error in `sql`. The parser counts code points, and all else bytes.
pub(super) fn position(error: &DatabaseError, sql: &str) -> Option<Position> {
    let DatabaseError::Sql(text) = error else { return None };
    let exception: Exception = serde_json::from_str(text).ok()?;
    let offset = exception.position?.parse().ok()?;
    Some(match exception.exception_type.as_str() {
        "Parser" => Position::of_code_point(sql, offset),
        _ => Position::of(sql, offset),
    })
}

fn missing_extension(message: &str) -> Option<&str> {
    message.split_once(".duckdb_extension.wasm is not available")?.0.rsplit('/').next()
}

/// Moves the position of a failure from the text that was `sent` to the `source` of that text.
pub(super) fn relocated(
    mut error: Error,
    sent: &str,
    source: &str,
    byte: impl Fn(usize) -> Option<usize>,
) -> Error {
    if let Error::Failed(problem) = &mut error {
        let at = problem.position.and_then(|position| byte(position.byte_in(sent)?));
        problem.position = at.map(|at| Position::of(source, at));
    }
    error
}

/// Like [`relocated`], for a statement that was sent with other text around it.
pub(super) fn unwrapped(error: Error, sent: &str, statement: &str) -> Error {
    relocated(error, sent, statement, |at| at.checked_sub(sent.rfind(statement)?))
}
