//! The SQL that an engine is sent for a job, and the way back from a place in it.

use std::ops::Range;

use crate::{
    engine::Capabilities,
    model::{JobSpec, Position},
    sql::{Rewritten, literal, named, statements, token_at},
};

/// The SQL of `spec` for an engine: with literals if it binds no parameters, and without the
/// semicolon after a lone statement if it runs no scripts.
pub(super) fn for_engine(spec: &JobSpec, engine: Capabilities) -> Rewritten {
    let lone = match &statements(&spec.sql, engine.dialect)[..] {
        [only] if !engine.runs_scripts => Some(only.code.clone()),
        _ => None,
    };
    Rewritten::new(&spec.sql, engine.dialect, |token, previous| {
        if lone.as_ref().is_some_and(|code| !code.contains(&token.start)) {
            return Some(String::new());
        }
        let parameter = named(token, &spec.parameters).filter(|_| !engine.binds_parameters)?;
        Some(literal(parameter, previous, engine.dialect))
    })
}

/// The bytes of `spec.sql` that an error at `position` is about.
pub fn locate(spec: &JobSpec, engine: Capabilities, position: Position) -> Option<Range<usize>> {
    let sent = for_engine(spec, engine);
    token_at(&spec.sql, sent.original(position.byte_in(&sent.text)?), engine.dialect)
}
