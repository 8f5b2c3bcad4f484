//! Binding parameters.
//!
//! A prepared statement can be neither polled nor canceled, and cannot create a table. So each
//! value is bound into a variable of the session, which the statement reads.

use super::instance::LocalSession;
use crate::{
    Error, Result,
    model::Parameter,
    sql::{self, Dialect::DuckDb, Rewritten, quote_name, quote_text},
};

fn variable(parameter: &Parameter) -> String {
    format!("@{}", parameter.name)
}

impl LocalSession {
    /// Sets the variables that `statement` needs, and gives the text that reads them.
    pub(super) async fn bind(
        &self,
        statement: &str,
        parameters: &[Parameter],
    ) -> Result<Rewritten> {
        let used = sql::used_parameters(statement, parameters, DuckDb);
        if !used.is_empty() && keeps_its_text(statement) {
            return Err(Error::Invalid(
                "A view or macro outlasts the value of a parameter. Write the value itself.".into(),
            ));
        }
        for parameter in &used {
            let (name, type_name) =
                (quote_name(&variable(parameter), DuckDb), sql::standard_type(parameter));
            let set = format!("SET VARIABLE {name} = CAST(? AS {type_name})");
            let bound = self.connection.run_with(&set, parameter.text().as_deref()).await;
            bound.map_err(|error| self.failure(error))?;
        }
        Ok(Rewritten::new(statement, DuckDb, |token, _| {
            Some(format!(
                "getvariable({})",
                quote_text(&variable(sql::named(token, &used)?), DuckDb)
            ))
        }))
    }
}

fn keeps_its_text(statement: &str) -> bool {
    let mut words = sql::tokens(statement, DuckDb).filter(|token| token.is_code());
    words.next().is_some_and(|first| first.is_any(&["create"]))
        && words
            .find(|word| !word.is_any(&["or", "replace", "temp", "temporary", "recursive"]))
            .is_some_and(|kind| kind.is_any(&["view", "macro", "function"]))
}
