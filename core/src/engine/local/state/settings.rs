//! The context, and what `SET` changes.

use std::collections::{BTreeMap, BTreeSet};

use super::Step;
use crate::{
    Result,
    engine::local::{extensions::SET_UTC, rows::text_rows, storage::MAIN},
    model::{SessionState, unrestorable},
    sql::{self, Dialect::DuckDb, SessionStatement, quote_name, quote_path, quote_text},
};

const TIME_ZONE: &str = "timezone";
/// As a property, it holds the schemas that are searched after the context.
const SEARCH_PATH: &str = "search_path";

/// Whether a setting belongs in the state. That is stored and shared, so it holds no secret, and
/// nothing that Local depends on.
fn is_tracked(name: &str) -> bool {
    let left_out = [
        "secret",
        "password",
        "token",
        "key",
        "checkpoint",
        "extension",
        "errors_as_json",
        "expression_depth",
    ];
    let name = name.to_lowercase();
    name != SEARCH_PATH && !left_out.iter().any(|part| name.contains(part))
}

fn settings_of(state: &SessionState) -> BTreeMap<String, String> {
    let mut settings = state.properties.clone();
    settings.remove(SEARCH_PATH);
    settings.extend(state.time_zone.clone().map(|zone| (TIME_ZONE.into(), zone)));
    settings
}

impl Step<'_> {
    pub(super) async fn restore_settings(&mut self) -> Result<()> {
        let wanted = settings_of(self.state);
        let own = settings_of(&self.session.applied.borrow());
        // Many settings hold for the whole database, so another connection may have changed them.
        let shared = self.session.shared_settings.borrow().clone();
        for name in wanted.keys().chain(own.keys()).chain(shared.keys()).collect::<BTreeSet<_>>() {
            let value = wanted.get(name);
            if own.get(name) != value || shared.get(name) != value {
                match self.set(name, value).await {
                    Ok(()) => self.note_setting(name, value.cloned()),
                    Err(_) if self.replaces_setting(name) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    /// Whether the statement gives the setting another value, and so does not need the old one.
    fn replaces_setting(&self, setting: &str) -> bool {
        matches!(
            &self.change,
            Some(SessionStatement::Set { name, .. } | SessionStatement::Reset(name)) if name == setting
        )
    }

    async fn set(&self, name: &str, value: Option<&String>) -> Result<()> {
        let setting = quote_name(name, DuckDb);
        let Some(value) = value else {
            // A setting may have either scope, and some cannot be taken back.
            _ = self.session.run(&format!("RESET {setting}")).await;
            let global = match name {
                TIME_ZONE => SET_UTC.into(),
                _ => format!("RESET GLOBAL {setting}"),
            };
            _ = self.session.run(&global).await;
            return Ok(());
        };
        let refusal = |why: String| {
            let message =
                format!("This was not run, because {name} cannot be set to {value}. {why}");
            unrestorable(message, "Change it, or take it out of the session.")
        };
        if !is_tracked(name) {
            return Err(refusal("Only SQL can set that.".into()));
        }
        let sql = format!("SET {setting} = {}", quote_text(value, DuckDb));
        self.session.run(&sql).await.map_err(|error| refusal(error.to_string()))
    }

    /// Notes what the connection and the database now have.
    fn note_setting(&self, name: &str, value: Option<String>) {
        put_setting(&mut self.session.applied.borrow_mut(), name, value.clone());
        let mut shared = self.session.shared_settings.borrow_mut();
        shared.remove(name);
        shared.extend(value.map(|value| (name.into(), value)));
    }

    pub(super) async fn read_setting(&mut self, name: &str, is_set: bool) -> Result<()> {
        if name == SEARCH_PATH || name == "schema" {
            return self.read_context().await;
        }
        if !is_tracked(name) {
            return Ok(());
        }
        let mut value = None;
        if is_set {
            let sql = format!("SELECT current_setting({})", quote_text(name, DuckDb));
            // Some pragmas look like settings, and are none.
            let rows = text_rows(&*self.session.connection, &sql).await.unwrap_or_default();
            value = rows.into_iter().next().map(|[value]| value);
        }
        put_setting(self.state, name, value.clone());
        self.note_setting(name, value);
        Ok(())
    }

    /// It is entered for each statement, since its schema may have been dropped since the last.
    pub(super) async fn restore_context(&mut self) -> Result<()> {
        let context = Some(&self.state.context).filter(|context| !context.is_empty());
        let first = context.map(|context| quote_path(context, DuckDb));
        let path: Vec<_> =
            first.iter().chain(self.state.properties.get(SEARCH_PATH)).cloned().collect();
        if self.session.has_search_path.replace(!path.is_empty()) {
            self.session.run("RESET search_path").await?;
        }
        let sql = match (&first, &path[..]) {
            (_, []) => return Ok(()),
            (Some(context), [_]) => format!("USE {context}"),
            _ => format!("SET search_path = {}", quote_text(&path.join(","), DuckDb)),
        };
        if self.session.run(&sql).await.is_ok() || !self.looks_up_names() {
            return Ok(());
        }
        Err(unrestorable(
            format!("This was not run, because its context {} does not exist.", path.join(", ")),
            "Clear the context or choose another, or make the schema again.",
        ))
    }

    /// Whether the statement could read or write another table in another context.
    fn looks_up_names(&self) -> bool {
        let code: Vec<_> = sql::tokens(self.sql, DuckDb).filter(|token| token.is_code()).collect();
        let has = |at: usize, words: &[&str]| code.get(at).is_some_and(|token| token.is_any(words));
        let has_no_table = has(0, &["select", "set", "reset"])
            && !code.iter().any(|token| token.is_any(&["from", "table"]));
        let makes_schema = has(0, &["attach"]) || (has(0, &["create"]) && has(1, &["schema"]));
        use SessionStatement::{Begin, Commit, Rollback, Use};
        !(has_no_table
            || makes_schema
            || matches!(self.change, Some(Use(_) | Begin | Commit | Rollback)))
    }

    pub(super) async fn read_context(&mut self) -> Result<()> {
        let sql = "SELECT current_database(), current_schema(), current_setting('search_path')";
        let rows = text_rows(&*self.session.connection, sql).await?;
        let Some([database, schema, path]) = rows.into_iter().next() else { return Ok(()) };
        self.session.has_search_path.set(true);
        self.state.context = if path.is_empty() {
            Vec::new()
        } else if database == MAIN {
            vec![schema]
        } else {
            vec![database, schema]
        };
        self.state.properties.remove(SEARCH_PATH);
        if let Some(comma) = sql::tokens(&path, DuckDb).find(|token| token.text == ",") {
            self.state.properties.insert(SEARCH_PATH.into(), path[comma.end()..].into());
        }
        Ok(())
    }
}

fn put_setting(state: &mut SessionState, name: &str, value: Option<String>) {
    if name == TIME_ZONE {
        state.time_zone = value;
    } else {
        state.properties.remove(name);
        state.properties.extend(value.map(|value| (name.into(), value)));
    }
}
