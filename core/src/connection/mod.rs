//! Where jobs go, and as whom.

mod color;
mod config;
pub mod google;
mod keyring;
mod link;
mod secret;
mod writes;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use self::secret::BASIC;
pub use self::{
    color::Color,
    config::{Repository, SiteConfig},
    keyring::Keyring,
    link::Link,
    secret::{AuthSession, Credential, Secret, SignOnRequest},
    writes::WritePolicy,
};

/// The id and name of the embedded connection, which is always there.
pub const LOCAL: &str = "Local";
/// The setting that holds the name to sign in with, on engines that have one.
pub const USER: &str = "user";

/// The setting that holds the `key=value` session properties of jobs that do not set their own.
pub const SESSION_PROPERTIES: &str = "session_properties";
pub(crate) const CLIENT_TAGS: &str = "client_tags";
pub(crate) const LABELS: &str = "labels";

/// An engine's settings, under a name. It never holds a secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Connection {
    /// What records refer to it by. It stays when the name changes.
    pub id: String,
    /// What users and links call it.
    pub name: String,
    /// What it was called before, for the links and saved queries that still say so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
    /// An [`EngineInfo::id`](crate::engine::EngineInfo::id).
    pub engine: String,
    /// How to sign in.
    pub auth: Auth,
    /// The engine's own settings, by [`Setting::key`](crate::engine::Setting::key).
    pub settings: BTreeMap<String, String>,
    /// Whether its results may be written to disk. They may unless this is `Some(false)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub store_results: Option<bool>,
    /// Which writes it lets through, if not the [usual ones](Self::write_policy).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writes: Option<WritePolicy>,
    /// What marks it wherever it shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
    /// The context that work on it starts in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    /// New work starts on it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_default: bool,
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

    /// The one of `all` that is called `name`, or else was called so before, or has that id.
    pub fn find<'a>(
        mut all: impl Iterator<Item = &'a Self> + Clone,
        name: &str,
    ) -> Option<&'a Self> {
        let named = all.clone().find(|it| it.name == name);
        let was_named = || all.clone().find(|it| it.former_names.iter().any(|old| old == name));
        named.or_else(was_named).or_else(|| all.find(|it| it.id == name))
    }

    /// Whether its results may be written to disk.
    pub fn stores_results(&self) -> bool {
        self.store_results != Some(false)
    }

    /// Which writes it lets through. Unless it says so, a warehouse asks before the destructive ones.
    pub fn write_policy(&self) -> WritePolicy {
        let usual =
            if self.id == LOCAL { WritePolicy::Allow } else { WritePolicy::ConfirmDestructive };
        self.writes.unwrap_or(usual)
    }

    /// A setting, unless it is absent or blank.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// Whether the two run jobs alike, whatever they are called and however they look.
    pub fn has_settings_of(&self, other: &Self) -> bool {
        self.engine == other.engine
            && self.auth == other.auth
            && self.settings == other.settings
            && self.stores_results() == other.stores_results()
            && self.write_policy() == other.write_policy()
    }

    /// Whether a sign-in to one is a sign-in to the other, provided that both lead to one server.
    pub fn signs_in_like(&self, other: &Self) -> bool {
        let deciding: &[&str] = match self.auth {
            Auth::None | Auth::Token | Auth::OAuth2 => &[],
            Auth::Password => &[USER],
            Auth::Google => &["client_id", "authorization_url", google::DRIVE_SCOPE],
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
    /// Through the server's own single sign-on.
    OAuth2,
}

impl Auth {
    /// Whether the user signs in on a web page, and types nothing here.
    pub fn uses_page(self) -> bool {
        matches!(self, Self::Google | Self::OAuth2)
    }
}
