//! Starting one statement so that its rows arrive whole.

use arrow_array::{RecordBatch, cast::AsArray};

use super::{execution::Execution, instance::Session, problem::unwrapped, stream::Stream};
use crate::{
    Error, Result,
    engine::Dialect::DuckDb,
    result::{Column, Kind},
    sql::{Effect, TokenKind, effect, tokens},
};

/// Types that DuckDB's Arrow stream cannot carry, so it is asked for their text: an ENUM comes
/// without its values, a long INTERVAL overflows, and the others are refused.
const AS_TEXT: [(&str, Kind); 4] = [
    ("ENUM", Kind::Text),
    ("INTERVAL", Kind::Interval),
    ("TIME_NS", Kind::Other),
    ("VARIANT", Kind::Other),
];

/// A longer statement is mostly data, and not worth parsing once more for its plan.
const LONGEST_EXPLAINED: usize = 100_000;

/// A query's column as `DESCRIBE` gives it.
pub(super) struct Described {
    name: String,
    type_name: String,
}

impl Described {
    /// Corrects what the Arrow schema alone says of the column.
    pub(super) fn apply(self, column: &mut Column) {
        let bare = self.type_name.split('(').next();
        let as_text = AS_TEXT.iter().find(|(name, _)| Some(*name) == bare);
        if let (Some((_, kind)), Kind::Text) = (as_text, &column.kind) {
            column.kind = kind.clone();
        }
        (column.name, column.type_name) = (self.name, self.type_name);
    }
}

impl Execution {
    /// Starts the statement whose rows are the job's result, and notes its plan on the way.
    pub(super) async fn start_last(&self, session: &Session, sql: &str) -> Result<Stream> {
        let has_word = |word| tokens(sql, DuckDb).any(|token| token.is_any(&[word]));
        let effect = effect(sql, DuckDb);
        // Both probes only bind the statement. If one fails, the statement will say why.
        let mut cause = None;
        let mut probe = async |prefix: &str, suffix: &str| {
            let sent = format!("{prefix}{sql}{suffix}");
            let pairs = self.text_pairs(session, &sent).await.map_err(|e| unwrapped(e, &sent, sql));
            pairs.map_err(|error| _ = cause.get_or_insert(error)).unwrap_or_default()
        };
        // The plan is taken now, because later the tables may differ or the session be in use.
        if effect != Effect::MayWrite && sql.len() <= LONGEST_EXPLAINED {
            // With options of our own, no text of the user's can turn this into EXPLAIN ANALYZE.
            self.set_plan(probe("EXPLAIN (FORMAT TEXT) ", "").await.pop().map(|(_, plan)| plan));
        }
        let described = match effect {
            Effect::Reads => probe("DESCRIBE (", "\n)").await,
            _ => Vec::new(),
        };
        let described: Vec<_> =
            described.into_iter().map(|(name, type_name)| Described { name, type_name }).collect();

        if effect == Effect::ChangesRows && has_word("returning") {
            // This cannot be wrapped in casts, but a file, unlike a stream, has an ENUM's values.
            self.stop_if_canceled(session)?;
            let file = session
                .connection
                .run(sql)
                .await
                .map_err(|error| session.failure_in(sql, error))?;
            return Stream::of_file(file);
        }
        let cast = with_casts(sql, &described);
        let sent = cast.as_deref().unwrap_or(sql);
        match (self.start(session, sent).await.map_err(|error| unwrapped(error, sent, sql)), cause)
        {
            // Some errors end the user's transaction, and the probe met the error first.
            (Err(Error::Failed(problem)), Some(cause))
                if problem.message.starts_with("TransactionContext Error") =>
            {
                Err(cause)
            }
            (schema, _) => Stream::new(schema?, described),
        }
    }

    /// Executes `sql` until its rows begin, and gives their schema's message.
    ///
    /// A cancel counts only between two steps, so a write that a step completes is reported.
    pub(super) async fn start(&self, session: &Session, sql: &str) -> Result<Vec<u8>> {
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

    /// The first two columns of a statement that gives text.
    async fn text_pairs(&self, session: &Session, sql: &str) -> Result<Vec<(String, String)>> {
        let mut stream = Stream::new(self.start(session, sql).await?, Vec::new())?;
        let mut pairs = Vec::new();
        while !stream.has_ended() {
            pairs.extend(pairs_of(&stream.page(self, session, u64::MAX).await?.rows));
        }
        Ok(pairs)
    }
}

fn pairs_of(rows: &RecordBatch) -> Vec<(String, String)> {
    let texts = |at: usize| {
        let column = rows.columns().get(at).and_then(|column| column.as_string_opt::<i32>());
        column.into_iter().flatten().map(|text| text.unwrap_or_default().to_owned())
    };
    texts(0).zip(texts(1)).collect()
}

/// `query` with casts around it, if any of its columns needs one.
fn with_casts(query: &str, columns: &[Described]) -> Option<String> {
    let casts: Vec<_> = columns.iter().map(|column| carried_type(&column.type_name)).collect();
    casts.iter().flatten().next()?;
    let select = casts.iter().zip(1..).map(|(cast, position)| match cast {
        Some(cast) => format!("CAST(#{position} AS {cast})"),
        None => format!("#{position}"),
    });
    Some(format!("SELECT {} FROM ({query}\n)", select.collect::<Vec<_>>().join(", ")))
}

/// The type with `VARCHAR` for each part that the stream cannot carry, unless it has none.
fn carried_type(type_name: &str) -> Option<String> {
    let mut parts = tokens(type_name, DuckDb).peekable();
    let (mut carried, mut changed, mut nameable) = (String::new(), false, true);
    while let Some(part) = parts.next() {
        // A field may be called like a type, but then its own type follows.
        let is_name = parts.peek().is_some_and(|next| next.kind == TokenKind::Space);
        nameable &= !carried.ends_with("STRUCT(") || is_name || part.kind == TokenKind::Quoted;
        if is_name || !AS_TEXT.iter().any(|(name, _)| *name == part.text) {
            carried.push_str(part.text);
            continue;
        }
        if part.text == "ENUM" {
            parts.find(|part| part.text == ")");
        }
        carried.push_str("VARCHAR");
        changed = true;
    }
    // A struct whose fields have no names cannot be written as a type.
    changed.then(|| if nameable { carried } else { "VARCHAR".into() })
}

#[cfg(test)]
mod tests {
    use super::carried_type;

    #[test]
    fn only_types_become_text() {
        for (type_name, carried) in [
            ("ENUM('a)', 'it''s')[3]", Some("VARCHAR[3]")),
            ("MAP(INTERVAL, TIME_NS[])", Some("MAP(VARCHAR, VARCHAR[])")),
            (
                "STRUCT(VARIANT VARIANT, \"ENUM\" DATE)",
                Some("STRUCT(VARIANT VARCHAR, \"ENUM\" DATE)"),
            ),
            ("STRUCT(INTEGER, ENUM('a'))", Some("VARCHAR")),
            ("STRUCT(VARIANT INTEGER)", None),
        ] {
            assert_eq!(carried_type(type_name).as_deref(), carried, "{type_name}");
        }
    }
}
