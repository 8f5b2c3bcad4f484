//! Passwords and tokens.

use std::{fmt, time::Duration};

use http::HeaderValue;
use serde::{Deserialize, Serialize};

use crate::{Error, Millis, Result};

/// Text that must not reach a log or an error: it has no `Display`, and `Debug` hides it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(String);

impl Secret {
    /// Wraps a password or token.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text itself, to send to its server.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// `text` without the secret, for servers that echo what they were sent.
    pub(crate) fn hide_in(&self, text: &str) -> String {
        // Blanking a very short secret would garble the text, and show what the secret is.
        if self.0.len() < 4 { text.into() } else { text.replace(&self.0, "[hidden]") }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[hidden]")
    }
}

/// What a user gives to sign in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Credential {
    /// A pasted token, a personal access token, or the token from a single sign-on.
    Token(Secret),
    /// A token that was issued just now and lasts this long, as one from Google's sign-in does.
    #[allow(missing_docs)]
    Expiring { token: Secret, lifetime: Duration },
    /// Used once to get a token, and then forgotten.
    #[allow(missing_docs)]
    Password { user: String, password: Secret },
    /// An earlier sign-in. It is ignored unless it was made for the same server.
    Session(AuthSession),
}

/// A single sign-on that has begun.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignOnRequest {
    /// The web page on which the user signs in.
    pub page: String,
    /// What the engine asks for the token with.
    pub ticket: Secret,
}

/// A sign-in that a page may keep for as long as its browser tab lives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuthSession {
    pub(crate) server: String,
    pub(crate) scheme: String,
    pub(crate) token: Secret,
    pub(crate) user: Option<String>,
    #[serde(default)]
    pub(crate) renew_at: Option<Millis>,
}

/// A token is renewed this long before it expires, or halfway through a shorter life.
const RENEW_BEFORE: Duration = Duration::from_secs(600);

/// The scheme whose token is the password itself.
pub(crate) const BASIC: &str = "Basic ";

impl AuthSession {
    pub(crate) fn bearer(server: String, token: &Secret) -> Self {
        let token = token.expose().trim();
        let token = Secret::new(token.strip_prefix("Bearer ").unwrap_or(token));
        Self { server, scheme: "Bearer ".into(), token, user: None, renew_at: None }
    }

    pub(crate) fn expiring(self, issued_at: Millis, lifetime: Duration) -> Self {
        let usable = lifetime - RENEW_BEFORE.min(lifetime / 2);
        let usable = Millis::try_from(usable.as_millis()).ok();
        Self { renew_at: usable.and_then(|usable| issued_at.checked_add(usable)), ..self }
    }

    /// Who signed in, if that is known.
    pub fn user(&self) -> Option<&str> {
        self.user.as_deref()
    }

    /// The same sign-in, known to be that of `user`.
    pub fn of_user(self, user: Option<String>) -> Self {
        Self { user, ..self }
    }

    /// When to get a new token, if it is known when this one expires.
    pub fn renew_at(&self) -> Option<Millis> {
        self.renew_at
    }

    /// What may be kept outside the client's memory. Such a session cannot be restored.
    pub(crate) fn without_password(self) -> Self {
        if self.scheme == BASIC { Self { token: Secret::new(""), ..self } } else { self }
    }

    /// The value of the `Authorization` header.
    pub(crate) fn header(&self) -> Result<HeaderValue> {
        let token = self.token.expose();
        let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        let value = HeaderValue::try_from(format!("{}{token}", self.scheme));
        let mut value = value.ok().filter(|_| is_token).ok_or_else(|| {
            Error::Invalid("That is not a token: it is empty, or has spaces or accents.".into())
        })?;
        value.set_sensitive(true);
        Ok(value)
    }
}
