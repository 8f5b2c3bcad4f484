//! From DuckDB's error texts to problems that say what to do.

use serde::Deserialize;

use super::extensions::Source;
use crate::{
    Error,
    catalog::STORAGE_REASON,
    model::{Position, Problem},
    port::DatabaseError,
};

/// What the port's files fail with.
const FULL: &str = "The browser's storage is full";
/// How browsers tell that DuckDB's own stack, or theirs, has run out.
const STACK_OVERFLOWS: [&str; 4] = [
    "memory access out of bounds",
    "index out of bounds",
    "Maximum call stack size exceeded",
    "too much recursion",
];
const FLATTEN: &str = "Hundreds of UNIONs, joins or nested expressions in one statement overflow \
    DuckDB's stack. Use VALUES, or insert the parts into a table one by one.";
const NO_ROOM: &str = "The browser’s storage for this site is full, so nothing of this was saved.";

pub(super) fn explain(error: DatabaseError, extensions: &Source) -> Problem {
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
        DatabaseError::Stopped(cause) if STACK_OVERFLOWS.iter().any(|it| cause.contains(it)) => {
            return advised(
                format!(
                    "DuckDB has stopped, most likely at SQL that is nested too deeply: {cause}"
                ),
                &format!(
                    "{FLATTEN} DuckDB starts anew with the next job. Saved tables are kept, and temporary ones lost."
                ),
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
    if message.contains("Max expression depth limit") {
        return advised("The SQL is nested too deeply for Local.".into(), FLATTEN);
    }
    if let Some(rest) = message.strip_prefix("Out of Memory Error: ") {
        // What follows is about spilling to disk and about threads, and DuckDB has neither here.
        let cause = rest.lines().next().unwrap_or_default().trim_end_matches('.');
        return advised(
            format!("Local ran out of memory: {cause}."),
            "It works within the browser's memory, and cannot spill to disk. Filter or aggregate \
             earlier, select fewer columns, or do the work in parts.",
        );
    }
    extensions.explain(&message).unwrap_or_else(|| Problem::new(message))
}

/// What to tell of an error in SQL of our own, which needs no extension.
pub(super) fn failure(error: DatabaseError) -> Error {
    Error::Failed(Box::new(explain(error, &Source::SiteOnly)))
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
        // The parser's errors come wrapped once more. So do those after a query's first rows,
        // below a line on the closed query.
        let message = outer.exception_message.as_str();
        let cause = message.split_once("\nError: ").map_or(message, |(_, cause)| cause);
        let inner = serde_json::from_str(cause).unwrap_or(outer);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_of_the_stack_is_told_from_others() {
        let told = |cause: &str| explain(DatabaseError::Stopped(cause.into()), &Source::SiteOnly);
        assert!(told("memory access out of bounds").message.contains("nested too deeply"));
        assert_eq!(told("unreachable").message, "DuckDB has stopped: unreachable");
    }
}
