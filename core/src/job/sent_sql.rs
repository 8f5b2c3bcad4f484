//! The SQL that an engine is sent for a job, and the way back from a place in it.

use std::{collections::BTreeSet, ops::Range};

use crate::{
    engine::Capabilities,
    model::{JobSpec, Position},
    sql::{Rewritten, bracketed_after, list_literal, literal, named, statements, token_at},
};

/// The SQL of `spec` for an engine: with literals if it binds no parameters, and without the
/// semicolon after a lone statement if it runs no scripts.
fn for_engine(spec: &JobSpec, engine: Capabilities) -> Rewritten {
    let lone = match &statements(&spec.sql, engine.dialect)[..] {
        [only] if !engine.runs_scripts => Some(only.code.clone()),
        _ => None,
    };
    let (brackets, in_brackets) = lists_after_in(spec, engine);
    Rewritten::new(&spec.sql, engine.dialect, |token, previous| {
        if lone.as_ref().is_some_and(|code| !code.contains(&token.start)) {
            return Some(String::new());
        }
        if engine.binds_parameters {
            // A list is bound as one array.
            return brackets.contains(&token.start).then(|| "UNNEST(".into());
        }
        let parameter = named(token, &spec.parameters)?;
        Some(match parameter.is_list {
            true => list_literal(parameter, in_brackets.contains(&token.start), engine.dialect),
            false => literal(parameter, previous, engine.dialect),
        })
    })
}

/// The offsets of the `(` and of the `@` in each `IN (@list)`.
fn lists_after_in(spec: &JobSpec, engine: Capabilities) -> (BTreeSet<usize>, BTreeSet<usize>) {
    if !spec.parameters.iter().any(|parameter| parameter.is_list) {
        return Default::default();
    }
    let found = bracketed_after(&spec.sql, &["in"], engine.dialect).into_iter();
    let lists =
        found.filter(|[_, token]| named(*token, &spec.parameters).is_some_and(|it| it.is_list));
    lists.map(|[open, token]| (open.start, token.start)).unzip()
}

/// The bytes of `spec.sql` that an error at `position` is about.
pub fn locate(spec: &JobSpec, engine: Capabilities, position: Position) -> Option<Range<usize>> {
    let sent = for_engine(spec, engine);
    token_at(&spec.sql, sent.original(position.byte_in(&sent.text)?), engine.dialect)
}

/// The SQL that an engine is sent for `spec`, and so lists for its job.
pub fn sent_sql(spec: &JobSpec, engine: Capabilities) -> String {
    for_engine(spec, engine).text
}
