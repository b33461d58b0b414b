//! HTTP and HTTPS.

mod body;
mod client;
mod client_certificate;
mod credentials;
mod failure;
mod headers;
mod tls;

use classvault::{Result, Url, async_trait};
use reqwest::header::{CACHE_CONTROL, HeaderMap, HeaderValue, RANGE};
use reqwest::{Response, StatusCode};

pub use client_certificate::ClientCertificate;
pub use credentials::Credentials;

use super::{Reply, Request, Transport};
use crate::remote::RemoteOptions;
use crate::remote::failure::unusable;
use client::Client;

/// Whether a location is on a web server.
pub fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The transport for `http:` and `https:`, on which those for object stores can build.
pub struct HttpTransport(Client);

impl HttpTransport {
    /// Takes the credentials, TLS and proxy settings of `options`. It connects when it is used.
    pub fn new(options: &RemoteOptions) -> Self {
        Self(Client::new(options))
    }

    /// Reads now what a relative `SSL_CERT_FILE` or `SSL_CERT_DIR` names.
    pub(crate) fn load_relative_roots(&self) {
        self.0.load_relative_roots();
    }

    /// Sends a request, through its redirects. `signature` goes to the URL's own origin only.
    pub async fn send(&self, request: &Request, signature: &HeaderMap) -> Result<Response> {
        let mut headers = headers::condition(&request.cached);
        let caching = if request.reload {
            "no-cache"
        } else {
            "max-age=0"
        };
        headers.insert(CACHE_CONTROL, HeaderValue::from_static(caching));
        let last = request.end.map(|end| end.saturating_sub(1).to_string());
        let range = format!("bytes={}-{}", request.start, last.unwrap_or_default());
        headers.extend(range.parse().ok().map(|range| (RANGE, range)));
        let response = self.0.get(request, &headers, signature).await?;
        if response.status() != StatusCode::PARTIAL_CONTENT || body::encoding(&response).is_none() {
            return Ok(response);
        }
        // Nobody agrees on what a compressed part means, so the whole file has to do.
        headers.remove(RANGE);
        self.0.get(request, &headers, signature).await
    }

    /// Posts `body`, and gives an answer of at most `limit` bytes.
    pub(crate) async fn post(
        &self,
        url: &Url,
        content_type: &str,
        body: Vec<u8>,
        limit: usize,
    ) -> Result<Vec<u8>> {
        let mut response = self.0.post(url, content_type, body).await?;
        let refuse = |cause: String| Err(unusable(url, cause, "check the URL, or try again later"));
        if !response.status().is_success() {
            return refuse(format!("answered with HTTP {}", response.status()));
        }
        let mut answer = Vec::new();
        let failed = |error| failure::from_connection(url, error);
        while let Some(piece) = response.chunk().await.map_err(failed)? {
            answer.extend(piece);
            if answer.len() > limit {
                return refuse(format!("answered with more than {limit} bytes"));
            }
        }
        Ok(answer)
    }

    /// Reads the response to `request`, whose URL the errors name.
    pub fn reply(request: &Request, response: Response) -> Result<Reply> {
        match response.status() {
            StatusCode::OK | StatusCode::PARTIAL_CONTENT => {
                body::part(&request.url, response).map(Reply::Content)
            }
            StatusCode::RANGE_NOT_SATISFIABLE => Ok(Reply::Content(body::past_the_end(request))),
            StatusCode::NOT_MODIFIED if !request.cached.is_empty() => Ok(Reply::NotModified {
                redirected_to: client::redirected_to(&response),
            }),
            _ => failure::from_status(&request.url, &response),
        }
    }
}

#[async_trait]
impl Transport for HttpTransport {
    async fn get(&self, request: &Request) -> Result<Reply> {
        Self::reply(request, self.send(request, &HeaderMap::new()).await?)
    }
}
