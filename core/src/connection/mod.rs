//! Where jobs go, and as whom.

mod config;
pub mod google;
mod keyring;
mod link;
mod secret;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use self::secret::BASIC;
pub use self::{
    config::SiteConfig,
    keyring::Keyring,
    link::Link,
    secret::{AuthSession, Credential, Secret},
};

/// The id and name of the embedded connection, which is always there.
pub const LOCAL: &str = "Local";
/// The setting that holds the name to sign in with, on engines that have one.
pub const USER: &str = "user";

/// An engine's settings, under a name. It never holds a secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Connection {
    /// What records refer to it by. It stays when the name changes.
    pub id: String,
    /// What users and links call it.
    pub name: String,
    /// An [`EngineInfo::id`](crate::engine::EngineInfo::id).
    pub engine: String,
    /// How to sign in.
    pub auth: Auth,
    /// The engine's own settings, by [`Setting::key`](crate::engine::Setting::key).
    pub settings: BTreeMap<String, String>,
    /// Whether its results may be written to disk. They may unless this is `Some(false)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub store_results: Option<bool>,
}

impl Connection {
    /// A connection without sign-in or settings, whose id is its name.
    pub fn new(name: &str, engine: &str) -> Self {
        Self { id: name.into(), name: name.into(), engine: engine.into(), ..Self::default() }
    }

    /// The same connection with one setting changed.
    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.settings.insert(key.into(), value.into());
        self
    }

    /// Whether its results may be written to disk.
    pub fn stores_results(&self) -> bool {
        self.store_results != Some(false)
    }

    /// A setting, unless it is absent or blank.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// Whether the two differ in nothing but id and name.
    pub fn has_settings_of(&self, other: &Self) -> bool {
        self.engine == other.engine
            && self.auth == other.auth
            && self.settings == other.settings
            && self.stores_results() == other.stores_results()
    }

    /// Whether a sign-in to one is a sign-in to the other, provided that both lead to one server.
    pub fn signs_in_like(&self, other: &Self) -> bool {
        let deciding: &[&str] = match self.auth {
            Auth::None | Auth::Token => &[],
            Auth::Password => &[USER],
            Auth::Google => &["client_id", "authorization_url"],
        };
        self.engine == other.engine
            && self.auth == other.auth
            && deciding.iter().all(|key| self.setting(key) == other.setting(key))
    }
}

/// How a connection signs in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Auth {
    /// Not at all.
    #[default]
    None,
    /// With a pasted bearer token.
    Token,
    /// With a user name and password, exchanged for a token.
    Password,
    /// Through Google's sign-in page.
    Google,
}
