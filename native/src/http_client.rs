//! HTTP through `ureq`, on a pool of threads.

use std::{env, fmt, time::Duration};

use async_trait::async_trait;
use http::{Method, Request, Response, Uri};
use jobdeck_core::port::{Http, NoReply};
use ureq::{
    Agent, Error, Proxy,
    config::Config,
    tls::{RootCerts, TlsConfig},
    unversioned::{
        resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver},
        transport::{ConnectionDetails, Connector, DefaultConnector, NextTimeout},
    },
};

/// An agent for each scheme, since each has its own proxy.
pub(crate) struct HttpClient {
    plain: Agent,
    secure: Agent,
    /// It also holds the hosts of `NO_PROXY`.
    any_proxy: Option<Proxy>,
    direct: Agent,
}

impl HttpClient {
    pub(crate) fn new() -> Self {
        Self {
            plain: agent(proxy(["http_proxy", "HTTP_PROXY"])),
            secure: agent(proxy(["https_proxy", "HTTPS_PROXY"])),
            any_proxy: Proxy::try_from_env(),
            direct: agent(None),
        }
    }

    fn agent_for(&self, uri: &Uri) -> &Agent {
        match uri.scheme_str() {
            _ if self.any_proxy.as_ref().is_none_or(|proxy| proxy.is_no_proxy(uri)) => &self.direct,
            Some("https") => &self.secure,
            _ => &self.plain,
        }
    }
}

/// By itself, `ureq` would also send plain HTTP to the proxy for HTTPS.
fn proxy(variables: [&str; 2]) -> Option<Proxy> {
    let mut names = variables.into_iter().chain(["all_proxy", "ALL_PROXY"]);
    names.find_map(|name| Proxy::new(&env::var(name).ok()?).ok())
}

fn agent(proxy: Option<Proxy>) -> Agent {
    let config = Agent::config_builder()
        .proxy(proxy)
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .http_status_as_error(false)
        // Following a redirect could carry a password in the body to another server.
        .max_redirects(0)
        // Google compresses replies only for agents with "gzip" in their name.
        .user_agent(concat!("jobdeck/", env!("CARGO_PKG_VERSION"), " (gzip)"))
        .max_idle_connections_per_host(8)
        .timeout_connect(Some(Duration::from_secs(30)))
        // The core gives up sooner. This only frees the thread of a request that it abandoned.
        .timeout_global(Some(Duration::from_secs(300)));
    let (connector, resolver) = (DefaultConnector::new(), DefaultResolver::default());
    Agent::with_parts(config.build(), BeforeSending(connector), BeforeSending(resolver))
}

#[async_trait(?Send)]
impl Http for HttpClient {
    async fn send(&self, request: Request<Vec<u8>>) -> Result<Response<Vec<u8>>, NoReply> {
        let agent = self.agent_for(request.uri()).clone();
        let exchange = move || {
            let response = match *request.method() {
                Method::GET => agent.run(request.map(drop)),
                _ => agent.run(request),
            };
            let (head, body) = response?.into_parts();
            Ok(Response::from_parts(head, body.into_with_config().read_to_vec()?))
        };
        blocking::unblock(exchange).await.map_err(|error| match error {
            Error::Other(cause) if cause.is::<NotConnected>() => {
                NoReply::NotConnected(cause.to_string())
            }
            _ => NoReply::Unreachable,
        })
    }
}

/// Marks the errors of a stage that comes before any of the request is sent. Only after those is
/// it certain that no job has started.
#[derive(Debug)]
struct BeforeSending<T>(T);

impl Connector for BeforeSending<DefaultConnector> {
    type Out = <DefaultConnector as Connector>::Out;

    fn connect(
        &self,
        details: &ConnectionDetails,
        chained: Option<()>,
    ) -> Result<Option<Self::Out>, Error> {
        self.0.connect(details, chained).map_err(not_connected)
    }
}

impl Resolver for BeforeSending<DefaultResolver> {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, Error> {
        self.0.resolve(uri, config, timeout).map_err(not_connected)
    }
}

fn not_connected(error: Error) -> Error {
    let cause = match error {
        Error::Io(error) => error.to_string(),
        Error::Other(error) => error.to_string(),
        error => error.to_string(),
    };
    Error::Other(Box::new(NotConnected(cause)))
}

#[derive(Debug)]
struct NotConnected(String);

impl fmt::Display for NotConnected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NotConnected {}
