//! A password, which goes with every call, and OAuth2, which the coordinator itself carries out with
//! the identity provider. Its 401 names a page for the user, and an address that gives the token.

use async_trait::async_trait;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use futures::{FutureExt, future::LocalBoxFuture};
use http::{HeaderMap, Method, header};
use serde::Deserialize;

use super::Trino;
use crate::{
    Error, Result,
    connection::{BASIC, Secret, SignOnRequest},
    data::decode::parse,
    engine::{
        PasswordLogin, SingleSignOn,
        transport::{Transport, path_of},
    },
};

const PAGE: &str = "x_redirect_server";
const TOKEN_ADDRESS: &str = "x_token_server";

#[async_trait(?Send)]
impl PasswordLogin for Trino {
    async fn log_in(&self, user: &str, password: &Secret) -> Result<(&'static str, Secret)> {
        let pair = format!("{user}:{}", password.expose());
        let latin1 = pair.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>();
        let pair = BASE64_STANDARD.encode(latin1.map_err(|_| {
            Error::Invalid("Trino takes only Latin-1 characters in a user name or password.".into())
        })?);
        let submit = self
            .statement("SELECT 1")
            .unsigned()
            .header("authorization", &format!("{BASIC}{pair}"));
        self.probe(submit).await.map_err(|error| match error.status() {
            Some(401) => Error::Invalid(
                "Trino refused the user name or password. It takes a password only over HTTPS."
                    .into(),
            ),
            _ => error,
        })?;
        Ok((BASIC, Secret::new(pair)))
    }
}

#[async_trait(?Send)]
impl SingleSignOn for Trino {
    async fn begin(&self) -> Result<SignOnRequest> {
        let headers = self.statement("SELECT 1").challenge().await?.unwrap_or_default();
        let Some((page, token_address)) = offer(&headers, PAGE).zip(offer(&headers, TOKEN_ADDRESS))
        else {
            return Err(Error::Invalid(
                "Trino did not offer OAuth2. It does so only over HTTPS, and a proxy must pass on \
                 the Bearer challenge in its WWW-Authenticate header."
                    .into(),
            ));
        };
        // The page opens this address, so a `javascript:` URL would run as the page.
        if !page.starts_with("https://") && !page.starts_with("http://") {
            return Err(Error::malformed("its sign-in page is not a web address"));
        }
        Ok(SignOnRequest { page: page.into(), ticket: Secret::new(path_of(token_address)?) })
    }

    async fn token(&self, request: &SignOnRequest) -> Result<Option<Secret>> {
        match exchange(&self.transport, request.ticket.expose()).await? {
            Exchange::Token(token) => Ok(Some(token)),
            Exchange::Pending => Ok(None),
            Exchange::Failed(why) => {
                Err(Error::Invalid(format!("The sign-in failed: {}.", why.trim_end_matches('.'))))
            }
        }
    }
}

/// A coordinator that holds a refresh token answers an expired token with a new one, and no page.
pub(super) fn refresh<'a>(
    transport: &'a Transport,
    headers: &'a HeaderMap,
) -> LocalBoxFuture<'a, Option<Secret>> {
    async move {
        let address = offer(headers, TOKEN_ADDRESS).filter(|_| offer(headers, PAGE).is_none())?;
        match exchange(transport, &path_of(address).ok()?).await {
            Ok(Exchange::Token(token)) => Some(token),
            _ => None,
        }
    }
    .boxed_local()
}

enum Exchange {
    Token(Secret),
    Pending,
    Failed(String),
}

async fn exchange(transport: &Transport, path: &str) -> Result<Exchange> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Reply {
        token: Option<Secret>,
        error: Option<String>,
        next_uri: Option<String>,
    }

    let call = |method| transport.call(method, path).unsigned();
    match parse(call(Method::GET).send().await?.body())? {
        Reply { token: Some(token), .. } => {
            // Until then, whoever knows the address can fetch the token too.
            _ = call(Method::DELETE).send().await;
            Ok(Exchange::Token(token))
        }
        Reply { error: Some(why), .. } => Ok(Exchange::Failed(why)),
        Reply { next_uri: Some(_), .. } => Ok(Exchange::Pending),
        _ => Err(Error::malformed("it is not about a sign-in")),
    }
}

/// A parameter of the Bearer challenge, which browsers join with the other challenges.
fn offer<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get_all(header::WWW_AUTHENTICATE).iter().find_map(|challenges| {
        let (_, rest) = challenges.to_str().ok()?.split_once(&format!("{name}=\""))?;
        Some(rest.split_once('"')?.0)
    })
}
