//! Making an engine from a connection's settings.

use std::rc::Rc;

use url::Url;

use super::{Engine, EngineInfo, registry::setting};
use crate::{
    Error, Result,
    connection::{Connection, Keyring},
    list,
    port::Platform,
};

/// One kind of engine.
#[derive(Clone, Copy)]
pub struct Driver {
    /// What it is called, and which settings its connections take.
    pub info: fn() -> EngineInfo,
    /// Makes the engine for a connection that agrees with `info`. It sends nothing.
    pub open: fn(Setup) -> Result<Rc<dyn Engine>>,
}

/// What an engine is made from.
pub struct Setup<'a> {
    /// Its settings.
    pub connection: &'a Connection,
    /// Its way to the outside.
    pub platform: &'a Platform,
    /// Its sign-in.
    pub keyring: Rc<Keyring>,
    /// What a relative `url` is relative to.
    pub site: Option<&'a str>,
    /// What its errors call a setting.
    pub naming: Naming,
}

/// What a setting is called by whoever wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// Its key, as in a file or in code.
    Key,
    /// Its label, as in a form.
    Label,
}

impl<'a> Setup<'a> {
    /// With a sign-in of its own, and for absolute URLs only.
    pub fn new(connection: &'a Connection, platform: &'a Platform) -> Self {
        Self {
            connection,
            platform,
            keyring: Keyring::new(connection.auth, Rc::default()),
            site: None,
            naming: Naming::Key,
        }
    }

    /// The `url` that `field` gives, made absolute and without a slash at its end.
    pub fn root(&self, field: &str, url: &str) -> Result<String> {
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

    /// The items of a setting that is a [list](crate::list).
    pub fn list(&self, field: &str) -> Result<Vec<String>> {
        list::split(self.connection.setting(field).unwrap_or_default())
            .map_err(|_| self.invalid(field, "has a quote that is not closed"))
    }

    /// The items of a setting that is a list of `key=value`.
    pub fn pairs(&self, field: &str) -> Result<Vec<(String, String)>> {
        list::split_pairs(self.connection.setting(field).unwrap_or_default())
            .map_err(|_| self.invalid(field, "must be written as key=value, key=value"))
    }

    /// The error for a setting that cannot be used. `why` ends a sentence about `field`.
    pub fn invalid(&self, field: &str, why: &str) -> Error {
        let name = match (self.naming, field) {
            (Naming::Key, _) => field.into(),
            (Naming::Label, "auth") => "Sign-in".into(),
            (Naming::Label, _) => {
                setting(&self.connection.engine, field).map_or(field.into(), |it| it.label)
            }
        };
        Error::Invalid(format!("Connection \"{}\": \"{name}\" {why}.", self.connection.name))
    }
}

impl Driver {
    pub(crate) fn check_and_open(&self, setup: Setup) -> Result<Rc<dyn Engine>> {
        let connection = setup.connection;
        if connection.name.trim().is_empty() {
            return Err(Error::Invalid("A connection needs a \"name\".".into()));
        }
        let info = (self.info)();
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
        if let Some(missing) = info.settings.iter().find(|it| it.is_missing_from(connection)) {
            return Err(setup.invalid(&missing.key, "is missing"));
        }
        (self.open)(setup)
    }
}
