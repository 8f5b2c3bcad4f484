//! `config.json`: the connections that a site gives to everyone who opens it.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Auth, CLIENT_TAGS, Connection, LABELS, SESSION_PROPERTIES};
use crate::{Error, Result, list, sql};

/// Whether the engine with some id has the setting with some key.
type HasSetting = fn(&str, &str) -> bool;

/// What a `config.json` holds.
#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "an object with \"connections\"")]
pub struct SiteConfig {
    connections: Vec<Value>,
    /// Where the embedded database may download extensions from.
    pub extension_repository: Option<Repository>,
    /// The address of the index of the team's saved queries.
    pub queries: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// What a site says of the embedded database's extensions.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "\"extension_repository\" must be a URL or false")]
pub enum Repository {
    /// They all come from below this URL, and without a question.
    Url(String),
    /// Whether users are offered those that the site lacks, from DuckDB's own repository.
    Offered(bool),
}

impl SiteConfig {
    /// Reads the file. Its entries are checked only when they are asked for.
    pub fn parse(file: &[u8]) -> Result<Self> {
        serde_json::from_slice(file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file))
            .map_err(|error| Error::Invalid(format!("config.json cannot be read: {error}.")))
    }

    /// A misspelled key would otherwise look like a site without connections.
    pub fn unknown_keys(&self) -> impl Iterator<Item = Error> {
        self.unknown.keys().filter(|key| *key != "$schema").map(|key| {
            Error::Invalid(format!(
                "config.json has \"{key}\", but takes only \"connections\", \"queries\" and \
                 \"extension_repository\"."
            ))
        })
    }

    /// Each entry on its own, so that a broken one does not affect the others.
    /// `has_setting` is [`engine::has_setting`](crate::engine::has_setting), or one that knows
    /// your own engines too.
    pub fn connections(&self, has_setting: HasSetting) -> impl Iterator<Item = Result<Connection>> {
        self.connections.iter().map(move |entry| match entry {
            Value::Object(fields) => connection(fields, has_setting),
            _ => Err(Error::Invalid("It is not an object.".into())),
        })
    }
}

fn connection(fields: &Map<String, Value>, has_setting: HasSetting) -> Result<Connection> {
    let engine = fields.get("engine").and_then(text_of).unwrap_or_default().to_lowercase();
    let mut connection = Connection::default();
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        let invalid = |why| Error::Invalid(format!("\"{key}\" {why}."));
        let flag = || value.as_bool().ok_or_else(|| invalid("must be true or false"));
        let text = || text_of(value).ok_or_else(|| invalid("must be text or a number"));
        let word = || text().map(|text| Value::String(text.to_lowercase()));
        match key.as_str() {
            "id" => connection.id = text()?,
            "name" => connection.name = text()?,
            "engine" => connection.engine = text()?.to_lowercase(),
            "auth" => {
                connection.auth = Auth::deserialize(word()?)
                    .map_err(|_| invalid("must be none, token, password, google or oauth2"))?;
            }
            "writes" => {
                connection.writes = Deserialize::deserialize(word()?).map_err(|_| {
                    invalid("must be allow, confirm-destructive, confirm or refuse")
                })?;
            }
            "color" => connection.color = Some(text()?.parse()?),
            "context" => connection.context = sql::parse_context(&text()?)?,
            "default" => connection.is_default = flag()?,
            "store_results" => connection.store_results = Some(flag()?),
            // Opening the connection refuses it for its key, which is what has to change.
            _ if !has_setting(&engine, key) => {
                connection.settings.insert(key.clone(), value.to_string());
            }
            CLIENT_TAGS => {
                let tags = list_of(value).ok_or_else(|| invalid("must be an array of texts"))?;
                connection.settings.insert(key.clone(), tags);
            }
            LABELS | SESSION_PROPERTIES => {
                let pairs = pairs_of(value).ok_or_else(|| invalid("must be an object of texts"))?;
                connection.settings.insert(key.clone(), pairs);
            }
            _ => _ = connection.settings.insert(key.clone(), text()?),
        }
    }
    if connection.id.trim().is_empty() {
        connection.id.clone_from(&connection.name);
    }
    Ok(connection)
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// An array, as it would be typed into the connection's form.
fn list_of(value: &Value) -> Option<String> {
    Some(list::join(value.as_array()?.iter().map(text_of).collect::<Option<Vec<_>>>()?))
}

/// An object, as it would be typed into the connection's form.
fn pairs_of(value: &Value) -> Option<String> {
    let pair = |(key, value): (&String, &Value)| {
        let value = value.as_bool().map(|flag| flag.to_string()).or_else(|| text_of(value))?;
        (!key.contains('=')).then(|| format!("{key}={value}"))
    };
    Some(list::join(value.as_object()?.iter().map(pair).collect::<Option<Vec<_>>>()?))
}
