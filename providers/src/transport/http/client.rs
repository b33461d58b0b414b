//! One request, through its redirects.

use std::env;
use std::path::Path;
use std::sync::OnceLock;

use classvault::limits::network::MAX_REDIRECTS;
use classvault::{Error, ErrorKind, Result, Setting, Url};
use parking_lot::Mutex;
use reqwest::header::{ACCEPT_ENCODING, AUTHORIZATION, CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Response, redirect};
use rustls::ClientConfig;

use super::failure::from_connection;
use super::headers::header;
use super::{is_http, tls};
use crate::remote::RemoteOptions;
use crate::remote::failure::unusable;
use crate::transport::Request;

/// Room for a gigabit at 60 ms, and for several paused streams beside an urgent one.
const HTTP2_STREAM_WINDOW: u32 = 8 << 20;
const HTTP2_CONNECTION_WINDOW: u32 = 8 * HTTP2_STREAM_WINDOW;

pub struct Client {
    options: RemoteOptions,
    tls: OnceLock<Result<ClientConfig, rustls::Error>>,
    /// Plain HTTP has its own pool, because loading the system's roots takes 12 ms.
    pools: [Mutex<Option<reqwest::Client>>; 2],
}

/// The last hop with its credentials, which `Response::url` leaves out.
#[derive(Clone)]
struct RedirectedTo(Url);

pub fn redirected_to(response: &Response) -> Option<Url> {
    Some(response.extensions().get::<RedirectedTo>()?.0.clone())
}

impl Client {
    pub fn new(options: &RemoteOptions) -> Self {
        Self {
            options: options.clone(),
            tls: OnceLock::new(),
            pools: Default::default(),
        }
    }

    /// Sends `headers` to every hop, and credentials to their own origin only.
    pub async fn get(
        &self,
        request: &Request,
        headers: &HeaderMap,
        signature: &HeaderMap,
    ) -> Result<Response> {
        let (url, mut hop) = (&request.url, request.url.clone());
        for redirects in 0..=MAX_REDIRECTS {
            hop.set_fragment(None);
            let secure = hop.scheme() == "https" || proxy_speaks_tls();
            let client = self.pool(secure, request.reload);
            let mut headers = headers.clone();
            let credentials = self.options.credentials.header_for(&hop);
            headers.extend(credentials.map(|it| (AUTHORIZATION, it.clone())));
            if hop.origin() == url.origin() {
                headers.extend(signature.clone());
            }
            let get = client?.get(hop.clone()).headers(headers);
            let sent = get.header(ACCEPT_ENCODING, "identity").send().await;
            let mut response = sent.map_err(|error| from_connection(url, error))?;
            let location = header(response.headers(), LOCATION);
            if location.is_none() || !matches!(response.status().as_u16(), 301..=303 | 307 | 308) {
                if redirects > 0 {
                    response.extensions_mut().insert(RedirectedTo(hop));
                }
                return Ok(response);
            }
            hop = next_hop(&hop, location).map_err(|cause| {
                unusable(url, cause, "ask the publisher for the file's own URL")
            })?;
        }
        let cause = format_args!("redirects more than {MAX_REDIRECTS} times");
        Err(unusable(url, cause, "check the URL and the credentials"))
    }

    /// Follows no redirect.
    pub async fn post(&self, url: &Url, content_type: &str, body: Vec<u8>) -> Result<Response> {
        let client = self.pool(url.scheme() == "https" || proxy_speaks_tls(), false)?;
        let mut post = client.post(url.clone()).header(CONTENT_TYPE, content_type);
        if let Some(credentials) = self.options.credentials.header_for(url) {
            post = post.header(AUTHORIZATION, credentials.clone());
        }
        let sent = post.body(body).timeout(self.options.stall_timeout).send();
        sent.await.map_err(|error| from_connection(url, error))
    }

    /// Loads the system's roots now if the working directory decides which they are.
    pub fn load_relative_roots(&self) {
        if self.options.roots.is_empty() && !self.options.offline && system_roots_are_relative() {
            // A failure is kept, and reported by the first request that needs TLS.
            self.tls();
        }
    }

    /// A balancer keeps a connection on one origin, so a reload leaves the old ones.
    fn pool(&self, secure: bool, reload: bool) -> Result<reqwest::Client> {
        let mut pool = self.pools[usize::from(secure)].lock();
        match &*pool {
            Some(client) if !reload => Ok(client.clone()),
            _ => Ok(pool.insert(self.build(secure)?).clone()),
        }
    }

    fn tls(&self) -> &Result<ClientConfig, rustls::Error> {
        let (roots, identity) = (
            &self.options.roots,
            self.options.client_certificate.as_ref(),
        );
        self.tls.get_or_init(|| tls::config(roots, identity))
    }

    fn build(&self, secure: bool) -> Result<reqwest::Client> {
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("classvault/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .http2_initial_stream_window_size(HTTP2_STREAM_WINDOW)
            .http2_initial_connection_window_size(HTTP2_CONNECTION_WINDOW)
            // Otherwise each retry would be sent down the same dead HTTP/2 connection.
            .http2_keep_alive_interval(self.options.stall_timeout / 2)
            .http2_keep_alive_timeout(self.options.stall_timeout / 2);
        if !self.options.system_proxies {
            builder = builder.no_proxy();
        }
        builder = if secure {
            builder.tls_backend_preconfigured(self.tls().clone().map_err(not_set_up)?)
        } else {
            builder.tls_certs_only([])
        };
        builder.build().map_err(not_set_up)
    }
}

fn not_set_up(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    let cause = format!("cannot be set up: {error}");
    let remedy = "check the trusted CAs, the client's certificate and SSL_CERT_FILE";
    Error::new(ErrorKind::Usage, "HTTPS", cause, remedy)
        .with_setting(Setting::TlsRoots)
        .with_setting(Setting::ClientCert)
        .caused_by(error)
}

fn system_roots_are_relative() -> bool {
    let is_relative = |path: &Path| path.is_relative() && !path.as_os_str().is_empty();
    let [file, folders] =
        ["SSL_CERT_FILE", "SSL_CERT_DIR"].map(|name| env::var_os(name).unwrap_or_default());
    is_relative(file.as_ref()) || env::split_paths(&folders).any(|folder| is_relative(&folder))
}

fn proxy_speaks_tls() -> bool {
    ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
        .iter()
        .any(|name| env::var(name).is_ok_and(|proxy| proxy.starts_with("https:")))
}

fn next_hop(from: &Url, location: Option<&str>) -> Result<Url, &'static str> {
    let next = location.and_then(|location| from.join(location).ok());
    let mut next = next
        .filter(is_http)
        .ok_or("redirects to something that is not an HTTP URL")?;
    if from.scheme() == "https" && next.scheme() == "http" {
        return Err("redirects from HTTPS to plain HTTP");
    }
    if next.origin() == from.origin() {
        // These fail only for URLs that cannot have credentials.
        let _ = (
            next.set_username(from.username()),
            next.set_password(from.password()),
        );
    }
    Ok(next)
}
