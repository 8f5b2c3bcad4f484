//! Reading requests and writing responses.

use std::str::FromStr;

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::Value;

/// A time since the Unix epoch, or a duration, in milliseconds.
pub type Millis = u64;
/// A request whose path starts at the server's root.
pub type Request = http::Request<Vec<u8>>;
/// A response with its whole body.
pub type Response = http::Response<Vec<u8>>;

/// A refused call, which each engine words in its own way.
#[derive(Debug, Clone)]
pub(crate) struct Refusal {
    pub status: u16,
    pub reason: String,
    pub message: String,
    pub retry_after: Option<u64>,
}

impl Refusal {
    pub fn new(status: u16, reason: &str, message: impl Into<String>) -> Self {
        Self { status, reason: reason.into(), message: message.into(), retry_after: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(400, "invalid", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(404, "notFound", message)
    }
}

/// A request with its path and query decoded.
#[derive(Debug)]
pub(crate) struct Call {
    pub request: Request,
    segments: Vec<String>,
    params: Vec<(String, String)>,
}

impl Call {
    pub fn new(request: Request) -> Self {
        let uri = request.uri();
        let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let segments = uri.path().split('/').skip(1).map(decode).collect();
        let query = uri.query().unwrap_or_default();
        let params = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        Self { request, segments, params }
    }

    pub fn method(&self) -> &str {
        self.request.method().as_str()
    }

    pub fn path(&self) -> Vec<&str> {
        self.segments.iter().map(String::as_str).collect()
    }

    pub fn params<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.params.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn param<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        self.params(name).next()
    }

    pub fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>, Refusal> {
        let refuse = |text| Refusal::invalid(format!("Invalid value for {name}: {text}"));
        // Google's Python client writes `True`.
        self.param(name)
            .map(|text| text.to_lowercase().parse().map_err(|_| refuse(text)))
            .transpose()
    }

    pub fn authorization(&self) -> Option<&str> {
        self.header(AUTHORIZATION.as_str())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.request.headers().get(name)?.to_str().ok()
    }

    /// The body, which must be a JSON object and be labelled as JSON.
    pub fn json(&self) -> Result<Value, Refusal> {
        let label = self.request.headers().get(CONTENT_TYPE);
        if !label.is_some_and(|label| label.as_bytes().starts_with(b"application/json")) {
            return Err(Refusal::new(415, "badContent", "Unsupported Media Type"));
        }
        serde_json::from_slice(self.request.body())
            .map(Value::Object)
            .map_err(|error| Refusal::invalid(format!("Invalid JSON payload received. {error}")))
    }
}

pub(crate) fn respond(status: u16, content_type: &'static str, body: Vec<u8>) -> Response {
    let mut response = empty(status).map(|_| body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub(crate) fn empty(status: u16) -> Response {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::from_u16(status).expect("a status has three digits");
    response
}

pub(crate) fn html(status: u16, text: &str) -> Response {
    let page = format!("<!DOCTYPE html>\n<html><body><h1>{text}</h1></body></html>\n");
    respond(status, "text/html", page.into_bytes())
}

pub(crate) fn json_bytes(status: u16, body: Vec<u8>) -> Response {
    respond(status, "application/json", body)
}

pub(crate) fn json(status: u16, body: Value) -> Response {
    json_bytes(status, to_bytes(body))
}

/// Writes JSON without its null members, since no engine sends them.
pub(crate) fn to_bytes(mut body: Value) -> Vec<u8> {
    drop_nulls(&mut body);
    serde_json::to_vec(&body).expect("a JSON value can be written")
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => members.retain(|_, member| {
            drop_nulls(member);
            !member.is_null()
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Writes the object `head` with `rows`, which is JSON text already, in place of the 0 in `member`.
pub(crate) fn with_rows(head: Value, member: &str, rows: &[u8]) -> Vec<u8> {
    let slot = format!(r#""{member}":0"#);
    let head = to_bytes(head);
    match head.windows(slot.len()).position(|window| window == slot.as_bytes()) {
        Some(at) => {
            let zero = at + slot.len() - 1;
            [&head[..zero], b"[", rows, b"]", &head[zero + 1..]].concat()
        }
        None => head,
    }
}
