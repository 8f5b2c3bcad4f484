//! Variables, which are made again from their values.

use super::{Step, needs_lost};
use crate::{
    Result,
    engine::local::rows::text_rows,
    model::{Definition, ObjectKind, SessionObject},
    sql::{self, Dialect::DuckDb, quote_name, quote_text},
};

/// The state is stored with every job. A longer value lasts only as long as its connection.
const LONGEST_VALUE: usize = 16 << 10;

impl Step<'_> {
    pub(super) async fn restore_variables(&mut self) -> Result<()> {
        let is_variable = |object: &&SessionObject| object.kind == ObjectKind::Variable;
        let applied = self.session.applied.borrow().clone();
        for extra in applied.objects.iter().filter(is_variable) {
            // One that could not be made again is kept, unless it would be read.
            let is_in_the_way = extra.definition.is_some() || self.mentions(extra) > 0;
            if self.state.object(extra).is_none() && is_in_the_way {
                self.session
                    .run(&format!("RESET VARIABLE {}", quote_name(&extra.name, DuckDb)))
                    .await?;
                self.session.applied.borrow_mut().remove_object(extra);
            }
        }
        for wanted in self.state.objects.iter().filter(is_variable) {
            if applied.object(wanted) == Some(wanted) {
                continue;
            }
            if self.set_variable(wanted).await {
                self.session.applied.borrow_mut().put_object(wanted.clone());
            } else if self.mentions(wanted) > 0 && !self.makes(wanted) {
                return Err(needs_lost(wanted));
            }
        }
        Ok(())
    }

    /// Tells whether it could be done.
    async fn set_variable(&self, variable: &SessionObject) -> bool {
        let Some(Definition::Value { type_name, text }) = &variable.definition else {
            return false;
        };
        let name = quote_name(&variable.name, DuckDb);
        let sql = format!("SET VARIABLE {name} = CAST(?::VARCHAR AS {type_name})");
        is_type_name(type_name)
            && self.session.connection.run_with(&sql, text.as_deref()).await.is_ok()
    }

    pub(super) async fn read_variable(&mut self, name: &str) -> Result<()> {
        let connection = &*self.session.connection;
        let mut variable = SessionObject::new(ObjectKind::Variable, name);
        let name = quote_text(name, DuckDb);
        let listed =
            format!("SELECT type FROM duckdb_variables() WHERE lower(name) = lower({name})");
        let Some([type_name]) = text_rows(connection, &listed).await?.pop() else {
            self.state.remove_object(&variable);
            self.session.applied.borrow_mut().remove_object(&variable);
            return Ok(());
        };
        // A value counts as known only if its text reads back as the same.
        let exact = format!(
            "SELECT text, text IS NULL FROM (SELECT getvariable({name}) AS value, value::VARCHAR AS text) \
             WHERE coalesce(strlen(text), 0) <= {LONGEST_VALUE} AND TRY_CAST(text AS {type_name}) IS NOT DISTINCT FROM value"
        );
        if let Some([text, is_null]) = text_rows(connection, &exact).await.unwrap_or_default().pop()
        {
            variable.definition =
                Some(Definition::Value { type_name, text: (is_null == "false").then_some(text) });
        }
        self.state.put_object(variable.clone());
        self.session.applied.borrow_mut().put_object(variable);
        Ok(())
    }
}

/// Whether `text` stays inside the brackets of a cast. It may come from a link.
fn is_type_name(text: &str) -> bool {
    let closed = format!("{text})");
    let mut depth = 1;
    for token in sql::tokens(&closed, DuckDb) {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        if depth == 0 || token.text == ";" {
            return token.start == text.len();
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::is_type_name;

    #[test]
    fn a_type_cannot_leave_its_cast() {
        for name in ["INTEGER", "DECIMAL(9,2)[]", "STRUCT(\"a)\" ENUM(';'))"] {
            assert!(is_type_name(name), "{name}");
        }
        for name in
            ["INT) + (SELECT 1", "INT; DROP TABLE t", "INT --", "INT /*", "ENUM('", "DECIMAL("]
        {
            assert!(!is_type_name(name), "{name}");
        }
    }
}
