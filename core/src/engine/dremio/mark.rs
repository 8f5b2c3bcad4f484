//! The comment that marks a write as one job of ours, so that a second job with it is a duplicate.
//!
//! It is a line of its own above the SQL. At the end, Dremio would store it as a part of a view,
//! and cut it off a long statement in its list of jobs.

use crate::model::{JOB_ID_PREFIX, Problem};

pub(super) const HEADER_LINES: u32 = 1;

/// What the SQL of each job with this mark starts with.
pub(super) fn comment(mark: &str) -> String {
    format!("/* {mark} */")
}

pub(super) fn add(mark: &str, sql: &str) -> String {
    format!("{}\n{sql}", comment(mark))
}

/// The user's SQL in the server's copy of it, if that has a mark.
pub(super) fn strip(sql: &str) -> Option<&str> {
    let (key, rest) = sql.strip_prefix("/* ")?.strip_prefix(JOB_ID_PREFIX)?.split_once(" */\n")?;
    key.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-').then_some(rest)
}

/// Makes the lines that a problem names count from the start of the user's SQL.
pub(super) fn renumber(problem: &mut Problem, header_lines: u32) {
    let own = |line: u32| line.saturating_sub(header_lines).max(1);
    if let Some(position) = &mut problem.position {
        position.line = own(position.line);
    }
    let mut parts = problem.message.split(" line ");
    let mut message = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let place = part.split_once(", column ");
        message += &match place.and_then(|(line, rest)| Some((line.parse().ok()?, rest))) {
            Some((line, rest)) => format!(" line {}, column {rest}", own(line)),
            None => format!(" line {part}"),
        };
    }
    problem.message = message;
}
