//! One HTTP call to a connection's server: its address, its token, and what a bad reply means.

use std::{cell::Cell, fmt::Display, rc::Rc, time::Duration};

use futures::future::LocalBoxFuture;
use http::{HeaderMap, HeaderValue, Method, Request, Response, header};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::Setup;
use crate::{
    Error, Millis, Refusal, Result,
    connection::{AuthSession, Keyring, Secret},
    json::to_json,
    port::{NoReply, Platform},
};

/// Long enough for a 20 MB page on a slow line, and far longer than any long poll we ask for.
const TIMEOUT: Duration = Duration::from_secs(120);

/// Fills in what an engine's error body says. The [`Refusal`] comes with what its status implies.
pub type Explain = fn(&mut Refusal, body: &[u8]);

/// Gets a new token without the user, if the headers of a 401 offer one.
pub type Refresh = for<'a> fn(&'a Transport, &'a HeaderMap) -> LocalBoxFuture<'a, Option<Secret>>;

/// Makes an engine's HTTP calls. It adds the sign-in, keeps to `Retry-After`, gives up on a silent
/// server, and turns each bad reply into an [`Error`]. It does not retry.
pub struct Transport {
    /// Absolute, with no slash at its end. Every call and the token go below it and nowhere else.
    pub root: String,
    platform: Platform,
    keyring: Rc<Keyring>,
    explain: Explain,
    refresh: Option<Refresh>,
    /// A server that throttles one call is throttling all of the connection's.
    throttled_until: Cell<Millis>,
}

impl Transport {
    /// A transport to the connection's `url`, or else to `default_url`.
    pub fn new(setup: &Setup, default_url: Option<&str>, explain: Explain) -> Result<Self> {
        let url = setup.connection.setting("url").or(default_url);
        let url = url.ok_or_else(|| setup.invalid("url", "is missing"))?;
        Ok(Self {
            root: setup.root("url", url)?,
            platform: setup.platform.clone(),
            keyring: setup.keyring.clone(),
            explain,
            refresh: None,
            throttled_until: Cell::new(0),
        })
    }

    /// The same transport, which sends a call once more if `refresh` replaces its refused token.
    pub fn refreshing(self, refresh: Refresh) -> Self {
        Self { refresh: Some(refresh), ..self }
    }

    /// The body of the reply to a GET of `path`, which begins with a slash.
    pub async fn get(&self, path: &str) -> Result<Vec<u8>> {
        Ok(self.call(Method::GET, path).send().await?.into_body())
    }

    /// The body of the reply to a POST of `body` as JSON.
    pub async fn post(&self, path: &str, body: &impl Serialize) -> Result<Vec<u8>> {
        Ok(self.call(Method::POST, path).json(body).send().await?.into_body())
    }

    /// Starts any other call to `path`, which begins with a slash.
    pub fn call(&self, method: Method, path: &str) -> Call<'_> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.root));
        Call {
            transport: self,
            request,
            body: Vec::new(),
            signing: Signing::Usual,
            has_dot_segment: has_dot_segment(path),
        }
    }

    /// What is left of the latest `Retry-After`, if anything.
    pub fn throttled_for(&self) -> Option<Duration> {
        let left = u64::try_from(self.throttled_until.get() - self.platform.clock.now()).ok()?;
        // More than the longest wait is left only if the clock was set back.
        Some(Duration::from_millis(left)).filter(|left| !left.is_zero() && *left <= TIMEOUT)
    }

    /// Waits until the latest `Retry-After` has passed, as each call does by itself.
    pub async fn wait_out_throttle(&self) {
        while let Some(left) = self.throttled_for() {
            self.platform.clock.sleep(left).await;
        }
    }

    async fn exchange(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>> {
        self.wait_out_throttle().await;
        let server = || self.root.clone();
        let timeout = self.platform.clock.sleep(TIMEOUT);
        match crate::sync::until(timeout, self.platform.http.send(request)).await {
            Some(Ok(response)) => Ok(response),
            Some(Err(NoReply::Unreachable)) => Err(Error::Unreachable { server: server() }),
            Some(Err(NoReply::NotConnected(cause))) => {
                Err(Error::NotConnected { server: server(), cause })
            }
            Some(Err(NoReply::Blocked)) => Err(Error::Blocked { server: server() }),
            None => Err(Error::TimedOut { server: server() }),
        }
    }

    fn read(
        &self,
        response: Response<Vec<u8>>,
        session: Option<&AuthSession>,
    ) -> Result<Response<Vec<u8>>> {
        let (head, body) = response.into_parts();
        let status = head.status.as_u16();
        let retry_after =
            head.headers.get(header::RETRY_AFTER).and_then(|value| self.retry_after(value));
        if let Some(wait) = retry_after.filter(|_| matches!(status, 429 | 503)) {
            let until = self.platform.clock.now() + wait.min(TIMEOUT).as_millis() as Millis;
            self.throttled_until.update(|earlier| earlier.max(until));
        }
        if body.trim_ascii_start().starts_with(b"<") {
            return Err(Error::HtmlReply { server: self.root.clone(), status });
        }
        // A 308 that leads nowhere is how a resumable upload asks for the next part.
        let asks_for_more = status == 308 && !head.headers.contains_key(header::LOCATION);
        if head.status.is_success() || asks_for_more {
            return Ok(Response::from_parts(head, body));
        }

        let message = match status {
            401 => {
                format!("{} wants a sign-in, but this connection's auth is \"none\".", self.root)
            }
            _ => format!("{} answered HTTP {}.", self.root, head.status),
        };
        let transient = matches!(status, 408 | 429 | 500 | 502..=504);
        let mut refusal = Refusal { status, reason: None, message, transient, retry_after };
        (self.explain)(&mut refusal, &body);
        if let Some(session) = session {
            refusal.message = session.token.hide_in(&refusal.message);
        }
        Err(Error::Refused(refusal))
    }

    /// `Retry-After` is a count of seconds or a date.
    fn retry_after(&self, value: &HeaderValue) -> Option<Duration> {
        let text = value.to_str().ok()?.trim();
        text.parse().ok().map(Duration::from_secs).or_else(|| {
            let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
            u64::try_from(date.as_millisecond() - self.platform.clock.now())
                .ok()
                .map(Duration::from_millis)
        })
    }
}

/// A call that is being put together.
#[must_use]
pub struct Call<'t> {
    transport: &'t Transport,
    request: http::request::Builder,
    body: Vec<u8>,
    signing: Signing,
    /// An HTTP client would resolve its path to another, perhaps outside the root.
    has_dot_segment: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Signing {
    Usual,
    Unsigned,
    KeepsSession,
}

impl Call<'_> {
    /// Adds a header.
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.header(name, value), ..self }
    }

    /// Sets the body.
    pub fn body(self, media_type: &str, body: Vec<u8>) -> Self {
        Self { body, ..self.header("content-type", media_type) }
    }

    /// Sets the body, as JSON.
    pub fn json(self, body: &impl Serialize) -> Self {
        self.body("application/json", to_json(body).into_bytes())
    }

    /// Without the token, for signing in.
    pub fn unsigned(self) -> Self {
        Self { signing: Signing::Unsigned, ..self }
    }

    /// For a route that may refuse a good token, so that a 401 from it does not sign the user out.
    pub(crate) fn keeping_session(self) -> Self {
        Self { signing: Signing::KeepsSession, ..self }
    }

    /// The reply, if it is the API's own and not an error.
    pub async fn send(self) -> Result<Response<Vec<u8>>> {
        let (transport, signing) = (self.transport, self.signing);
        let request = self.build()?;
        let session =
            if signing == Signing::Unsigned { None } else { transport.keyring.session()? };
        let Some(mut session) = session else {
            return transport.read(transport.exchange(request).await?, None);
        };
        let spare = transport.refresh.map(|refresh| (refresh, request.clone()));
        let mut response = transport.exchange(signed(request, &session)?).await?;
        // A call that got a 401 was not carried out, so it is safe to repeat.
        if response.status() == 401
            && let Some((refresh, request)) = spare
            && let Some(token) = refresh(transport, response.headers()).await
        {
            transport.keyring.refresh(&session, token);
            session = transport.keyring.session()?.ok_or(Error::SignInNeeded)?;
            response = transport.exchange(signed(request, &session)?).await?;
        }
        if response.status() == 401 && signing == Signing::Usual {
            return Err(transport.keyring.reject(&session));
        }
        transport.read(response, Some(&session))
    }

    /// Sends it without the token, and gives the headers of the 401, unless the call is taken.
    pub async fn challenge(self) -> Result<Option<HeaderMap>> {
        let transport = self.transport;
        let response = transport.exchange(self.build()?).await?;
        if response.status() == 401 {
            return Ok(Some(response.into_parts().0.headers));
        }
        transport.read(response, None).map(|_| None)
    }

    fn build(self) -> Result<Request<Vec<u8>>> {
        if self.has_dot_segment {
            return Err(Error::Invalid("A name cannot be \".\" or \"..\".".into()));
        }
        let unsendable = |error| Error::Invalid(format!("The request cannot be sent: {error}."));
        self.request.body(self.body).map_err(unsendable)
    }
}

fn signed(mut request: Request<Vec<u8>>, session: &AuthSession) -> Result<Request<Vec<u8>>> {
    request.headers_mut().insert(header::AUTHORIZATION, session.header()?);
    Ok(request)
}

/// No escape protects such a segment: URLs take `%2E` for a dot too.
fn has_dot_segment(path: &str) -> bool {
    path.split('?').take(1).flat_map(|path| path.split('/')).any(|part| matches!(part, "." | ".."))
}

/// The path and query of an address that a server gave. Its host is never trusted with a token.
pub(crate) fn path_of(address: &str) -> Result<String> {
    let invalid = |_| Error::malformed("it names an invalid address");
    let url = url::Url::parse(address).map_err(invalid)?;
    Ok(url[url::Position::BeforePath..url::Position::AfterQuery].into())
}

/// `text` as one segment of a path or one value of a query.
pub fn escaped(text: &str) -> impl Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED)
}

/// What a query ends with to ask for a later page.
pub(crate) fn page_token(page: Option<&str>) -> String {
    page.map(|token| format!("&pageToken={}", escaped(token))).unwrap_or_default()
}

/// Turns "there is no such thing" into `None`.
pub(crate) fn unless_missing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.status() == Some(404) => Ok(None),
        result => result.map(Some),
    }
}
