//! From DuckDB's error texts to problems that say what to do.

use serde::Deserialize;

use crate::{job::Problem, port::DatabaseError};

pub(super) fn explain(error: DatabaseError, has_repository: bool) -> Problem {
    let advised = |message: String, advice: &str| Problem {
        advice: Some(advice.into()),
        ..Problem::new(message)
    };
    let message = match error {
        DatabaseError::Sql(text) => in_words(text),
        DatabaseError::Stopped(cause) => {
            return advised(
                format!("DuckDB has stopped: {cause}"),
                "It starts anew with the next job. Saved tables are kept, and temporary ones lost.",
            );
        }
    };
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

/// Some errors, those of the parser among them, come as JSON.
fn in_words(text: String) -> String {
    #[derive(Deserialize)]
    struct Exception {
        exception_type: String,
        exception_message: String,
    }
    serde_json::from_str(&text).map_or(text, |exception: Exception| {
        format!("{} Error: {}", exception.exception_type, exception.exception_message)
    })
}

fn missing_extension(message: &str) -> Option<&str> {
    message.split_once(".duckdb_extension.wasm is not available")?.0.rsplit('/').next()
}

/// Moves the `LINE n:` excerpt that ends a message down by `lines`, and keeps its caret in place.
pub(super) fn shift_lines(message: &str, lines: usize) -> Option<String> {
    let (head, excerpt) = message.split_once("\n\nLINE ")?;
    let (old, excerpt) = excerpt.split_once(':')?;
    let (text, caret) = excerpt.rsplit_once('\n')?;
    let new = old.parse::<usize>().ok()?.checked_add(lines)?.to_string();
    let indent = " ".repeat(new.len().saturating_sub(old.len()));
    Some(format!("{head}\n\nLINE {new}:{text}\n{indent}{caret}"))
}
