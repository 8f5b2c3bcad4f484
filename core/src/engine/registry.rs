//! The list of engines. A new engine is one folder and one line here.

use std::rc::Rc;

use url::Url;

use super::{Engine, EngineInfo, bigquery, dremio, local, trino};
use crate::{
    Error, Result,
    connection::{Connection, Keyring},
    port::Platform,
};

type Registration = (fn() -> EngineInfo, fn(Setup) -> Result<Rc<dyn Engine>>);

const ENGINES: &[Registration] = &[
    (local::info, local::open),
    (bigquery::info, bigquery::open),
    (dremio::info, dremio::open),
    (trino::info, trino::open),
];

/// Every engine, with the settings that its connections take.
pub fn engines() -> Vec<EngineInfo> {
    ENGINES.iter().map(|(info, _)| info()).collect()
}

/// What an engine is made from.
pub(crate) struct Setup<'a> {
    /// Checked against the engine's [`EngineInfo`].
    pub connection: &'a Connection,
    pub platform: &'a Platform,
    pub keyring: &'a Rc<Keyring>,
    /// What a relative `url` is relative to.
    pub site: Option<&'a str>,
}

impl Setup<'_> {
    /// The `url` that `field` gives, made absolute and without a slash at its end.
    pub(crate) fn root(&self, field: &str, url: &str) -> Result<String> {
        let site = self.site.and_then(|site| Url::parse(site).ok());
        let looks_like_a_host =
            url.split('/').next().is_some_and(|s| s.trim_start_matches('.').contains('.'));
        let root = Url::options()
            .base_url(site.as_ref().filter(|_| !looks_like_a_host))
            .parse(url)
            .ok()
            .filter(|root| matches!(root.scheme(), "http" | "https"))
            .ok_or_else(|| self.invalid(field, "must start with https://, http:// or /"))?;
        if !root.username().is_empty()
            || root.password().is_some()
            || root.query().or(root.fragment()).is_some()
        {
            return Err(self.invalid(field, "must hold no user name, password, ? or #"));
        }
        Ok(root.as_str().trim_end_matches('/').into())
    }

    pub(crate) fn invalid(&self, field: &str, why: &str) -> Error {
        Error::Invalid(format!("Connection \"{}\": \"{field}\" {why}.", self.connection.name))
    }
}

pub(crate) fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    let connection = setup.connection;
    if connection.name.trim().is_empty() {
        return Err(Error::Invalid("A connection needs a \"name\".".into()));
    }
    let Some((info, open)) = ENGINES.iter().find(|(info, _)| info().id == connection.engine) else {
        let ids: Vec<_> = engines().into_iter().map(|info| info.id).collect();
        return Err(setup.invalid("engine", &format!("must be one of {}", ids.join(", "))));
    };
    let info = info();
    if !info.auth.contains(&connection.auth) {
        let auth = format!("{:?}", connection.auth).to_lowercase();
        return Err(setup.invalid("auth", &format!("cannot be {auth} on {}", info.title)));
    }
    // A misspelt cap must not pass for no cap, nor a token be stored as a setting.
    if let Some(key) =
        connection.settings.keys().find(|key| info.settings.iter().all(|s| s.key != **key))
    {
        return Err(setup.invalid(key, &format!("is not a setting of {}", info.title)));
    }
    for setting in &info.settings {
        let applies = setting.only_with.is_none_or(|auth| auth == connection.auth);
        if applies && setting.required && connection.setting(&setting.key).is_none() {
            return Err(setup.invalid(&setting.key, "is missing"));
        }
    }
    open(setup)
}
