//! Scripts on an engine that takes one statement at a time.

use crate::{
    Error, Result, display,
    engine::Capabilities,
    model::{JobKind, JobSpec},
    sql::{self, Dialect, Statement},
};

/// In the page, each is a stored job with a result tab.
const MAX_STATEMENTS: usize = 2000;

/// The statements of `spec`, if each has to be a job of its own. Run them in order, each under
/// the [state](super::Client::state_after) that the one before has left.
pub fn stepwise_statements(spec: &JobSpec, engine: Capabilities) -> Result<Option<Vec<Statement>>> {
    if engine.runs_scripts || spec.kind != JobKind::Query {
        return Ok(None);
    }
    let statements = sql::statements(&spec.sql, engine.dialect);
    match statements.len() {
        0 | 1 => Ok(None),
        ..=MAX_STATEMENTS => Ok(Some(statements)),
        number => Err(Error::Invalid(format!(
            "The script has {} statements, and one run takes up to {}. Select a part of it.",
            display::count(number as u64),
            display::count(MAX_STATEMENTS as u64)
        ))),
    }
}

/// The job for `text`, which follows `statements_before` others in the `script`.
pub fn statement_spec(
    script: &JobSpec,
    text: &str,
    statements_before: u32,
    dialect: Dialect,
) -> JobSpec {
    let parameters = sql::used_parameters(text, &script.parameters, dialect);
    JobSpec { sql: text.into(), parameters, statements_before, ..script.clone() }
}

/// Says that a script did not begin its statement `index`, from 0.
pub fn stopped_before(index: u32, count: usize) -> String {
    format!("The script stopped before statement {} of {count}.", index + 1)
}

/// Says that a script's statement `index`, from 0, was its last.
pub fn stopped_at(index: u32, count: usize) -> String {
    format!("The script stopped at statement {} of {count}.", index + 1)
}
