//! One request, through its redirects.

use std::env;
use std::path::Path;
use std::sync::OnceLock;

use classvault::limits::network::MAX_REDIRECTS;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};
use reqwest::header::{ACCEPT_ENCODING, AUTHORIZATION, CACHE_CONTROL, HeaderMap, LOCATION};
use reqwest::{Certificate, Response, redirect};

use super::RemoteOptions;
use super::address::is_http;
use super::failure::{from_transport, refused};
use super::validators::header;

/// Room for a gigabit at 60 ms, and for several paused streams beside an urgent one.
const HTTP2_STREAM_WINDOW: u32 = 8 << 20;
const HTTP2_CONNECTION_WINDOW: u32 = 8 * HTTP2_STREAM_WINDOW;

/// Connection pools. Plain HTTP has its own, because loading the system's roots takes 12 ms.
#[derive(Default)]
pub struct Client {
    plain: OnceLock<Result<reqwest::Client>>,
    secure: OnceLock<Result<reqwest::Client>>,
}

impl Client {
    /// Sends `headers` to every hop, and each login to its own origin only.
    pub async fn get(
        &self,
        options: &RemoteOptions,
        url: &Url,
        headers: &HeaderMap,
    ) -> Result<Response> {
        let mut hop = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            hop.set_fragment(None);
            let mut request = self
                .pool(options, &hop, hop.scheme() == "https" || proxy_speaks_tls())?
                .get(hop.clone())
                .headers(headers.clone())
                .header(ACCEPT_ENCODING, "identity")
                .header(CACHE_CONTROL, "max-age=0");
            if let Some(login) = options.credentials.header_for(&hop) {
                request = request.headers([(AUTHORIZATION, login.clone())].into_iter().collect());
            }
            let response = request
                .send()
                .await
                .map_err(|error| from_transport(url, error))?;
            if !matches!(response.status().as_u16(), 301..=303 | 307 | 308) {
                return Ok(response);
            }
            hop = next_hop(&hop, header(response.headers(), LOCATION))
                .map_err(|cause| refused(url, cause, "ask the publisher for the file's own URL"))?;
        }
        let cause = format_args!("redirects more than {MAX_REDIRECTS} times");
        Err(refused(url, cause, "check the URL and the login"))
    }

    /// Makes the HTTPS pool now if the working directory decides which roots it gets.
    pub fn load_relative_roots(&self, options: &RemoteOptions, url: &Url) {
        if options.roots.is_empty() && !options.offline && system_roots_are_relative() {
            // A failure is kept, and reported by the first request that needs TLS.
            let _ = self.pool(options, url, true);
        }
    }

    fn pool(&self, options: &RemoteOptions, url: &Url, secure: bool) -> Result<reqwest::Client> {
        let pool = if secure { &self.secure } else { &self.plain };
        let built = pool.get_or_init(|| {
            build(options, secure).map_err(|error| {
                let cause = std::error::Error::source(&error).unwrap_or(&error);
                Error::new(
                    ErrorKind::Usage,
                    redacted(url),
                    format_args!("cannot set up HTTPS: {cause}"),
                    "check --tls-roots, --client-cert and SSL_CERT_FILE",
                )
            })
        });
        built.clone()
    }
}

fn build(options: &RemoteOptions, secure: bool) -> reqwest::Result<reqwest::Client> {
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("classvault/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .http2_initial_stream_window_size(HTTP2_STREAM_WINDOW)
        .http2_initial_connection_window_size(HTTP2_CONNECTION_WINDOW)
        // Otherwise each retry would be sent down the same dead HTTP/2 connection.
        .http2_keep_alive_interval(options.stall_timeout / 2)
        .http2_keep_alive_timeout(options.stall_timeout / 2);
    if !options.system_proxies {
        builder = builder.no_proxy();
    }
    if !secure {
        return builder.tls_certs_only([]).build();
    }
    if !options.roots.is_empty() {
        let roots = options
            .roots
            .iter()
            .map(|root| Certificate::from_der(root.der()));
        builder = builder.tls_certs_only(roots.collect::<reqwest::Result<Vec<_>>>()?);
    }
    if let Some(certificate) = &options.client_certificate {
        builder = builder.identity(certificate.0.clone());
    }
    builder.build()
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
