//! HTTP, through `fetch`.

use std::{cell::RefCell, collections::HashSet};

use async_trait::async_trait;
use futures::{FutureExt, select};
use gloo_net::http::RequestBuilder;
use gloo_timers::future::TimeoutFuture;
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode};
use jobdeck_core::port::{Http, NoReply};
use js_sys::Uint8Array;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Headers, RequestCache, RequestCredentials, RequestInit, RequestMode, RequestRedirect, Url,
};

use super::js::AbortOnDrop;

const PROBE_MS: u32 = 3000;

pub struct Fetch {
    /// The origins whose replies we are known to be allowed to read.
    readable: RefCell<HashSet<String>>,
}

impl Default for Fetch {
    fn default() -> Self {
        let own = js_sys::Reflect::get(&js_sys::global(), &"origin".into());
        Self { readable: RefCell::new(own.iter().filter_map(|own| own.as_string()).collect()) }
    }
}

#[async_trait(?Send)]
impl Http for Fetch {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>, NoReply> {
        let url = request.uri().to_string();
        let origin = Url::new(&url).map_err(|_| NoReply::Unreachable)?.origin();
        let abort = AbortOnDrop::new();
        let prepared = prepare(&url, &request, &abort).map_err(|_| NoReply::Unreachable)?;
        let Ok(reply) = prepared.send().await else {
            // The browser gives the same error for a server that is down as for one without CORS.
            let is_readable = self.readable.borrow().contains(&origin);
            let is_blocked = !is_readable && is_up(&origin).await;
            return Err(if is_blocked { NoReply::Blocked } else { NoReply::Unreachable });
        };
        self.readable.borrow_mut().insert(origin);

        let mut response = Response::new(Vec::new());
        // A redirect that was not followed hides its status behind a zero.
        *response.status_mut() = StatusCode::from_u16(reply.status()).unwrap_or(StatusCode::FOUND);
        response.headers_mut().extend(reply.headers().entries().filter_map(|(name, value)| {
            HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok())
        }));
        *response.body_mut() = body_of(reply.into()).await.map_err(|_| NoReply::Unreachable)?;
        abort.disarm();
        grow_memory_ahead();
        Ok(response)
    }
}

/// Unlike gloo's `binary`, this does not fill the memory with zeros first.
async fn body_of(reply: web_sys::Response) -> Result<Vec<u8>, JsValue> {
    let buffer = JsFuture::from(reply.array_buffer()?).await?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

/// The allocator grows wasm's memory 64 kB at a time, and each step can set off the browser's
/// garbage collector. This makes room for many small replies' rows in one step.
fn grow_memory_ahead() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

/// gloo's builder would make two requests and parse the address three times, which tells on a
/// result of thousands of pages.
fn prepare(
    url: &str,
    request: &Request<Vec<u8>>,
    abort: &AbortOnDrop,
) -> Result<gloo_net::http::Request, JsValue> {
    let options = RequestInit::new();
    options.set_method(request.method().as_str());
    options.set_cache(RequestCache::NoStore);
    // Cookies go only to the site itself, whose proxy may sit behind a sign-in.
    options.set_credentials(RequestCredentials::SameOrigin);
    // Following a redirect could carry a password in the body to another server.
    options.set_redirect(RequestRedirect::Manual);
    options.set_signal(Some(&abort.signal()));
    if !request.headers().is_empty() {
        let headers = Headers::new()?;
        for (name, value) in request.headers() {
            let value = value.to_str().map_err(|_| format!("{name} is not ASCII"))?;
            headers.set(name.as_str(), value)?;
        }
        options.set_headers(&headers);
    }
    if !request.body().is_empty() {
        options.set_body(&Uint8Array::from(request.body().as_slice()));
    }
    Ok(web_sys::Request::new_with_str_and_init(url, &options)?.into())
}

/// Whether `origin` answers a request that carries nothing of the user's and needs no CORS.
async fn is_up(origin: &str) -> bool {
    let abort = AbortOnDrop::new();
    let probe = RequestBuilder::new(origin)
        .method(Method::HEAD)
        .mode(RequestMode::NoCors)
        .cache(RequestCache::NoStore)
        .credentials(RequestCredentials::Omit)
        .abort_signal(Some(&abort.signal()));
    select! {
        reply = probe.send().fuse() => reply.is_ok(),
        () = TimeoutFuture::new(PROBE_MS).fuse() => false,
    }
}
