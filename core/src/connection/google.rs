//! Google sign-in by the implicit flow, which needs no client secret and no foreign script.

use std::time::Duration;

use super::{Connection, Credential, Secret};
use crate::{Error, Result};

const ENDPOINT: &str = "https://accounts.google.com/o/oauth2/v2/auth";
const SCOPE_PREFIX: &str = "https://www.googleapis.com/auth/";
/// The setting that names a scope for Google Drive, which tables over Sheets need.
pub(crate) const DRIVE_SCOPE: &str = "drive_scope";

/// The page to send the user to. `state` must be unguessable and used once.
pub fn sign_in_url(connection: &Connection, redirect_uri: &str, state: &str) -> Result<String> {
    let invalid = |what| Error::Invalid(format!("Connection \"{}\" {what}.", connection.name));
    let client_id = connection.setting("client_id").ok_or_else(|| invalid("has no client_id"))?;
    let endpoint = connection.setting("authorization_url").unwrap_or(ENDPOINT);
    // The page opens this address, so a `javascript:` URL would run as the page.
    if !["https://", "http://", "/"].iter().any(|start| endpoint.starts_with(start)) {
        return Err(invalid("has an authorization_url that is not a web address"));
    }
    // The first is the narrowest that covers inserting and canceling jobs.
    let scopes = ["bigquery"].into_iter().chain(connection.setting(DRIVE_SCOPE));
    let scopes: Vec<_> = scopes.map(|scope| format!("{SCOPE_PREFIX}{scope}")).collect();
    let query = form_urlencoded::Serializer::new(String::new())
        .append_pair("client_id", client_id)
        .append_pair("redirect_uri", redirect_uri)
        .append_pair("response_type", "token")
        .append_pair("scope", &scopes.join(" "))
        .append_pair("state", state)
        .finish();
    Ok(format!("{endpoint}{}{query}", if endpoint.contains('?') { '&' } else { '?' }))
}

/// The [`sign_in_url`] that asks for a new token for `account`. If it is `silent`, Google shows no
/// page, and answers with an error where it would need one.
pub fn renewal_url(sign_in_url: String, account: &str, silent: bool) -> String {
    form_urlencoded::Serializer::for_suffix(sign_in_url, 0)
        .append_pair("login_hint", account)
        .extend_pairs(silent.then_some(("prompt", "none")))
        .finish()
}

/// Whether a URL's fragment is the answer to a sign-in.
pub fn is_redirect(fragment: &str) -> bool {
    value(fragment, "access_token").or_else(|| value(fragment, "error")).is_some()
}

/// The token in the fragment that the user came back with, if it answers the request `state`.
pub fn read_redirect(fragment: &str, state: &str) -> Result<Credential> {
    let refused = |why: &str| Error::Invalid(format!("Google sign-in failed: {why}."));
    if state.is_empty() || value(fragment, "state").as_deref() != Some(state) {
        return Err(refused("the answer does not belong to this page's request (wrong state)"));
    }
    if let Some(error) = value(fragment, "error") {
        return Err(refused(&error.replace('_', " ")));
    }
    let token = value(fragment, "access_token").map(Secret::new);
    let token = token.ok_or_else(|| refused("the answer holds no token"))?;
    Ok(match value(fragment, "expires_in").and_then(|seconds| seconds.parse().ok()) {
        Some(seconds @ 1..) => {
            Credential::Expiring { token, lifetime: Duration::from_secs(seconds) }
        }
        _ => Credential::Token(token),
    })
}

fn value(fragment: &str, wanted: &str) -> Option<String> {
    form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes())
        .find(|(key, _)| key == wanted)
        .map(|(_, value)| value.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_a_token_only_with_the_state_that_was_sent() {
        let answer = "#state=s1&access_token=ya29.a&token_type=Bearer&expires_in=3599";
        let Ok(Credential::Expiring { token, lifetime }) = read_redirect(answer, "s1") else {
            panic!("the answer was not taken")
        };
        assert_eq!((token.expose(), lifetime.as_secs()), ("ya29.a", 3599));
        assert!(read_redirect(answer, "s2").unwrap_err().to_string().contains("wrong state"));
        assert!(read_redirect("#state=&access_token=a", "").is_err());
        let denied = read_redirect("#state=s1&error=access_denied", "s1").unwrap_err();
        assert_eq!(denied.to_string(), "Google sign-in failed: access denied.");
    }

    #[test]
    fn asks_for_drive_only_if_the_connection_says_so() {
        let scope = |connection: &Connection| {
            value(&sign_in_url(connection, "https://a/", "s").unwrap(), "scope").unwrap()
        };
        let connection = Connection::new("W", "bigquery").with("client_id", "c");
        let usual = "https://www.googleapis.com/auth/bigquery";
        assert_eq!(scope(&connection), usual);
        assert_eq!(
            scope(&connection.with(DRIVE_SCOPE, "drive.readonly")),
            format!("{usual} https://www.googleapis.com/auth/drive.readonly")
        );
    }

    #[test]
    fn never_opens_a_script_address() {
        let connection = Connection::new("W", "bigquery").with("client_id", "c");
        assert!(sign_in_url(&connection, "https://a/", "s").unwrap().starts_with(ENDPOINT));
        let hostile = connection.with("authorization_url", "javascript:alert(1)//");
        assert!(sign_in_url(&hostile, "https://a/", "s").is_err());
    }
}
