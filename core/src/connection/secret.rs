//! Passwords and tokens.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Text that must not reach a log or an error: it has no `Display`, and `Debug` hides it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(String);

impl Secret {
    /// Wraps a password or token.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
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
    /// A pasted token, a personal access token, or the token from Google's sign-in.
    Token(Secret),
    /// Used once to get a token, and then forgotten.
    #[allow(missing_docs)]
    Password { user: String, password: Secret },
    /// An earlier sign-in. It is ignored unless it was made for the same server.
    Session(Session),
}

/// A sign-in that a page may keep for as long as its browser tab lives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub(crate) server: String,
    pub(crate) scheme: String,
    pub(crate) token: Secret,
}
