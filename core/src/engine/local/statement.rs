//! Starting one statement so that its rows arrive whole.

use super::{
    execution::Execution, instance::LocalSession, problem::unwrapped, rows::texts_of,
    stream::Stream,
};
use crate::{
    Error, Result,
    data::convert::{DeclaredType, Described},
    sql::{Dialect::DuckDb, Effect, effect, quote_text, tokens, unquote_path},
};

/// The name under which a write is prepared, to learn the types that it returns.
const PREPARED: &str = "jobdeck_described";

impl Execution {
    /// Starts the statement whose rows are the job's result.
    pub(super) async fn start_last(&self, session: &LocalSession, sql: &str) -> Result<Stream> {
        let has_word = |word| tokens(sql, DuckDb).any(|token| token.is_any(&[word]));
        let effect = effect(sql, DuckDb);
        // Probes only bind the statement. If one fails, the statement will say why.
        let mut cause = None;
        let mut probe = async |prefix: &str, statement: &str, suffix: &str| {
            let sent = format!("{prefix}{statement}{suffix}");
            let rows = self.run_probe(session, &sent).await.map_err(|e| unwrapped(e, &sent, sql));
            rows.unwrap_or_else(|error| {
                cause.get_or_insert(error);
                Vec::new()
            })
        };
        let is_returning = effect == Effect::ChangesRows && has_word("returning");
        let described = if effect == Effect::Reads {
            let (names, types) = probe("DESCRIBE (", sql, "\n)")
                .await
                .into_iter()
                .map(|[name, type_name]| (name, type_name))
                .unzip();
            Described::new(names, types)
        } else if is_returning {
            probe(&format!("PREPARE {PREPARED} AS "), sql, "").await;
            let types = probe(&prepared_types(PREPARED), "", "").await;
            probe(&format!("DEALLOCATE {PREPARED}"), "", "").await;
            Described::unnamed(types)
        } else if let Some(name) = executed_name(sql) {
            Described::unnamed(probe(&prepared_types(&name), "", "").await)
        } else {
            Described::default()
        };

        let stream = if is_returning {
            // This cannot be wrapped in casts, but a file, unlike a stream, has an ENUM's values.
            self.stop_if_canceled(session)?;
            let file = session.connection.run(sql).await.map_err(|e| session.failure_in(sql, e));
            file.and_then(|file| Stream::of_file(file, described))
        } else {
            let cast = with_casts(sql, &described.types).filter(|_| effect == Effect::Reads);
            let sent = cast.as_deref().unwrap_or(sql);
            let schema = self.start(session, sent).await.map_err(|e| unwrapped(e, sent, sql));
            schema.and_then(|schema| Stream::new(schema, described))
        };
        match (stream, cause) {
            // Some errors end the user's transaction, and the probe met the error first.
            (Err(Error::Failed(problem)), Some(cause))
                if problem.message.starts_with("TransactionContext Error") =>
            {
                Err(cause)
            }
            (stream, _) => stream,
        }
    }

    /// Executes `sql` until its rows begin, and gives their schema's message.
    ///
    /// A cancel counts only between two steps, so a write that a step completes is reported.
    pub(super) async fn start(&self, session: &LocalSession, sql: &str) -> Result<Vec<u8>> {
        self.stop_if_canceled(session)?;
        // A checkpoint at the wrong moment hangs DuckDB, and the job ends with a safe one anyway.
        let is_checkpoint = tokens(sql, DuckDb)
            .filter(|token| token.is_code())
            .take_while(|token| token.is_any(&["force", "checkpoint"]))
            .any(|token| token.is_any(&["checkpoint"]));
        let sql = if is_checkpoint { "RESET VARIABLE jobdeck_unused" } else { sql };
        let mut step = session.connection.start(sql).await;
        loop {
            if let Some(schema) = step.map_err(|error| session.failure_in(sql, error))? {
                return Ok(schema);
            }
            self.stop_if_canceled(session)?;
            step = session.connection.poll().await;
        }
    }

    /// Runs a statement about the user's SQL. Unlike `text_rows`, it takes a `PREPARE`,
    /// can be canceled, and gives an error's position.
    async fn run_probe(&self, session: &LocalSession, sql: &str) -> Result<Vec<[String; 2]>> {
        let mut stream = Stream::new(self.start(session, sql).await?, Described::default())?;
        let mut rows = Vec::new();
        while !stream.has_ended() {
            rows.extend(texts_of(&stream.page(self, session, u64::MAX).await?.rows));
        }
        Ok(rows)
    }
}

/// The prepared statement that `sql` executes, if that is what it does.
fn executed_name(sql: &str) -> Option<String> {
    let mut code = tokens(sql, DuckDb).filter(|token| token.is_code());
    if !code.next()?.is_any(&["execute"]) {
        return None;
    }
    unquote_path(code.next()?.text)?.pop()
}

/// A query for the type of each column that a prepared statement gives, in its second column.
fn prepared_types(name: &str) -> String {
    format!(
        "SELECT name, unnest(result_types) FROM duckdb_prepared_statements() \
         WHERE lower(name) = lower({})",
        quote_text(name, DuckDb)
    )
}

/// `query` with casts around it, if any of its columns needs one.
fn with_casts(query: &str, types: &[DeclaredType]) -> Option<String> {
    if !types.iter().any(DeclaredType::needs_cast) {
        return None;
    }
    let select = types.iter().zip(1..).map(|(declared, position)| {
        if declared.needs_cast() {
            format!("CAST(#{position} AS {})", declared.streamable_type())
        } else {
            format!("#{position}")
        }
    });
    Some(format!("SELECT {} FROM ({query}\n)", select.collect::<Vec<_>>().join(", ")))
}
