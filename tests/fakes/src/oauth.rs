//! Google's authorization endpoint, for the implicit flow.

use http::header::LOCATION;
use http::{HeaderValue, Uri};

use crate::fake::Context;
use crate::wire::{self, Call};
use crate::{Consent, Response};

const SCOPES: [&str; 2] =
    ["https://www.googleapis.com/auth/bigquery", "https://www.googleapis.com/auth/cloud-platform"];

pub(crate) fn authorize(call: &Call, context: &mut Context) -> Response {
    // A bad request gets an error page, never a redirect.
    redirect(call, context).unwrap_or_else(|error| wire::html(400, error))
}

fn redirect(call: &Call, context: &mut Context) -> Result<Response, &'static str> {
    let settings = context.settings;
    call.param("client_id").filter(|id| *id == settings.client_id).ok_or("invalid_client")?;
    let registered = |uri: &&str| match &settings.redirect_uri {
        Some(exact) => uri == exact,
        None => is_loopback(uri),
    };
    let target = call.param("redirect_uri").filter(registered).ok_or("redirect_uri_mismatch")?;
    call.param("response_type").filter(|t| *t == "token").ok_or("unsupported_response_type")?;
    let covers_bigquery = |scope: &&str| scope.split(' ').any(|one| SCOPES.contains(&one));
    let scope = call.param("scope").filter(covers_bigquery).ok_or("invalid_scope")?;

    let mut fragment = form_urlencoded::Serializer::new(String::new());
    let forged = (settings.consent == Consent::WrongState).then_some("forged");
    fragment.extend_pairs(forged.or(call.param("state")).map(|state| ("state", state)));
    if settings.consent == Consent::Deny {
        fragment.append_pair("error", "access_denied");
    } else if settings.consent == Consent::GrantIfShown && call.param("prompt") == Some("none") {
        fragment.append_pair("error", "interaction_required");
    } else {
        fragment
            .append_pair("access_token", &context.tokens.issue(context.now + settings.token_ms))
            .append_pair("token_type", "Bearer")
            .append_pair("expires_in", &(settings.token_ms / 1000).to_string())
            .append_pair("scope", scope);
    }
    let location = HeaderValue::try_from(format!("{target}#{}", fragment.finish()));
    let mut response = wire::empty(302);
    response.headers_mut().insert(LOCATION, location.map_err(|_| "invalid_request")?);
    Ok(response)
}

fn is_loopback(address: &str) -> bool {
    let on_loopback = |uri: Uri| matches!(uri.host(), Some("127.0.0.1" | "localhost" | "[::1]"));
    !address.contains('#') && address.parse().is_ok_and(on_loopback)
}
