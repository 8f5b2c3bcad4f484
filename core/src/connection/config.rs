//! `config.json`: the connections that a site gives to everyone who opens it.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Auth, Connection};
use crate::{Error, Result};

/// What a `config.json` holds.
#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "an object with \"connections\"")]
pub struct SiteConfig {
    connections: Vec<Value>,
    /// Where the embedded database may download extensions from.
    pub extension_repository: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl SiteConfig {
    /// Reads the file. Its entries are checked only when they are asked for.
    pub fn parse(file: &[u8]) -> Result<Self> {
        serde_json::from_slice(file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file))
            .map_err(|error| Error::Invalid(format!("config.json cannot be read: {error}.")))
    }

    /// A misspelled key would otherwise look like a site without connections.
    pub fn unknown_keys(&self) -> impl Iterator<Item = Error> {
        self.unknown.keys().map(|key| {
            Error::Invalid(format!(
                "config.json has \"{key}\", but takes only \"connections\" and \
                 \"extension_repository\"."
            ))
        })
    }

    /// Each entry on its own, so that a broken one does not affect the others.
    pub fn connections(&self) -> impl Iterator<Item = Result<Connection>> {
        self.connections.iter().map(|entry| match entry {
            Value::Object(fields) => connection(fields),
            _ => Err(Error::Invalid("It is not an object.".into())),
        })
    }
}

fn connection(fields: &Map<String, Value>) -> Result<Connection> {
    let mut connection = Connection::default();
    for (key, value) in fields {
        let invalid = |why| Error::Invalid(format!("\"{key}\" {why}."));
        let text = match value {
            Value::Null => continue,
            _ if key == "store_results" => {
                let stores = value.as_bool().ok_or_else(|| invalid("must be true or false"))?;
                connection.store_results = Some(stores);
                continue;
            }
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => return Err(invalid("must be text or a number")),
        };
        match key.as_str() {
            "id" => connection.id = text,
            "name" => connection.name = text,
            "engine" => connection.engine = text.to_lowercase(),
            "auth" => {
                connection.auth = Auth::deserialize(Value::String(text.to_lowercase()))
                    .map_err(|_| invalid("must be none, token, password or google"))?;
            }
            _ => _ = connection.settings.insert(key.clone(), text),
        }
    }
    if connection.id.trim().is_empty() {
        connection.id.clone_from(&connection.name);
    }
    Ok(connection)
}
