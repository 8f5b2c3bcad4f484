//! Bearer tokens and when they expire.

use std::collections::HashMap;

use crate::Millis;

#[derive(Debug, Default)]
pub(crate) struct Tokens {
    expiry: HashMap<String, Millis>,
}

impl Tokens {
    pub fn add(&mut self, token: &str, expires_at: Millis) {
        self.expiry.insert(token.into(), expires_at);
    }

    pub fn issue(&mut self, expires_at: Millis) -> String {
        let token = format!("fake-token-{}", self.expiry.len() + 1);
        self.add(&token, expires_at);
        token
    }

    pub fn expire_all(&mut self) {
        self.expiry.values_mut().for_each(|expires_at| *expires_at = 0);
    }

    /// An open server takes any token, and remembers it so that it too can expire.
    pub fn admit(&mut self, token: Option<&str>, required: bool, now: Millis) -> bool {
        let Some(token) = token else { return !required };
        if !required && !self.expiry.contains_key(token) {
            self.add(token, Millis::MAX);
        }
        self.expiry.get(token).is_some_and(|&expires_at| now < expires_at)
    }
}
