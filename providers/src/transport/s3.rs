//! `s3://BUCKET/KEY`, written against the public API alone.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url, async_trait};
use classvault_providers::location::escape;
use classvault_providers::remote::RemoteOptions;
use classvault_providers::transport::http::{HttpTransport, is_http};
use classvault_providers::transport::{Reply, Request, Transport};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use reqsign_aws_v4::{Credential, DefaultCredentialProvider, RequestSigner, SharedConfig};
use reqsign_core::{Context, HttpSend, OsEnv, Signer};
use reqwest::header::HeaderMap;
use tokio::sync::OnceCell;

/// Where requests go until a bucket names its own region.
const DEFAULT_REGION: &str = "us-east-1";

/// Amazon S3 and compatible stores, with the credentials, region and endpoint that the AWS tools
/// would use. Without any credentials it asks anonymously.
pub struct S3Transport {
    http: HttpTransport,
    account: OnceCell<Account>,
    /// The buckets that have turned out to be in another region.
    regions: Mutex<HashMap<String, String>>,
    /// Whether a request without credentials has succeeded, so that none need be looked for.
    is_anonymous: AtomicBool,
}

struct Account {
    signer: Signer<Credential>,
    region: String,
    endpoint: Option<Url>,
}

impl S3Transport {
    /// Takes the TLS and proxy settings of `options`. It reads nothing until it is used.
    pub fn new(options: &RemoteOptions) -> Self {
        Self {
            http: HttpTransport::new(options),
            account: OnceCell::new(),
            regions: Mutex::default(),
            is_anonymous: AtomicBool::new(false),
        }
    }

    /// The headers that sign a request, or none if there are no credentials.
    async fn sign(&self, account: &Account, url: &Url, region: &str) -> Result<Option<HeaderMap>> {
        if self.is_anonymous.load(Ordering::Relaxed) {
            return Ok(None);
        }
        let request = http::Request::get(url.as_str()).body(());
        let (mut head, ()) = request.map_err(|error| unusable(url, error))?.into_parts();
        let signer = account.signer.clone();
        let signer = signer.with_request_signer(RequestSigner::new("s3", region));
        match signer.sign(&mut head, None).await {
            Ok(()) => Ok(Some(head.headers)),
            Err(error) if error.kind() == reqsign_core::ErrorKind::CredentialInvalid => Ok(None),
            Err(error) => Err(unusable(url, error)),
        }
    }
}

#[async_trait]
impl Transport for S3Transport {
    async fn get(&self, request: &Request) -> Result<Reply> {
        let location = &request.url;
        let account = self.account.get_or_try_init(|| Account::load(location));
        let (account, bucket) = (account.await?, location.host_str().unwrap_or_default());
        let mut is_first = true;
        loop {
            let known = self.regions.lock().get(bucket).cloned();
            let region = known.unwrap_or_else(|| account.region.clone());
            let mut sent = request.clone();
            sent.url = object_url(location, &region, account.endpoint.as_ref())?;
            let signature = self.sign(account, &sent.url, &region).await?;
            let is_signed = signature.is_some();
            let response = self
                .http
                .send(&sent, &signature.unwrap_or_default())
                .await?;
            let own_region = response.headers().get("x-amz-bucket-region");
            let own_region = own_region.and_then(|value| value.to_str().ok());
            if let Some(own) = own_region.filter(|own| is_name(own) && *own != region)
                && matches!(response.status().as_u16(), 301 | 400)
                && std::mem::take(&mut is_first)
            {
                self.regions.lock().insert(bucket.into(), own.into());
                continue;
            }
            let reply = HttpTransport::reply(request, response)?;
            if let Reply::Denied(error) = &reply {
                return denied(location, error.reason(), is_signed);
            }
            if !is_signed && matches!(reply, Reply::Content(_) | Reply::NotModified { .. }) {
                self.is_anonymous.store(true, Ordering::Relaxed);
            }
            return Ok(reply);
        }
    }
}

/// A credential service that is away withdraws nothing, so that is no denial.
fn denied(location: &Url, status: &str, is_signed: bool) -> Result<Reply> {
    let error = |cause: &str, remedy| Error::new(ErrorKind::Io, redacted(location), cause, remedy);
    if !is_signed {
        let cause = format!("no AWS credentials were found, and {status}");
        return Err(error(
            &cause,
            "set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        ));
    }
    let remedy = "check the AWS credentials and that the object exists; \
                  without s3:ListBucket, S3 answers so for one that does not";
    Ok(Reply::Denied(error(status, remedy)))
}

impl Account {
    async fn load(location: &Url) -> Result<Self> {
        let context = Context::new()
            .with_env(OsEnv)
            .with_crypto(reqsign_crypto_rustcrypto::RustCryptoProvider::new())
            .with_file_read(reqsign_file_read_tokio::TokioFileRead)
            .with_command_execute(reqsign_command_execute_tokio::TokioCommandExecute)
            .with_sleep(reqsign_sleep_tokio::TokioSleep)
            .with_http_send(CredentialServices::default());
        let profile = SharedConfig::new().load(&context).await;
        let profile = profile.map_err(|error| unusable(location, error))?;
        let endpoint = context.env_var("AWS_ENDPOINT_URL_S3");
        let endpoint = endpoint.as_deref().or(profile.endpoint_url());
        let endpoint = endpoint.filter(|text| !text.is_empty()).map(|text| {
            let url = Url::parse(text).ok().filter(is_http);
            let remedy = "start AWS_ENDPOINT_URL with https:// or http://";
            url.ok_or_else(|| Error::new(ErrorKind::Usage, "the S3 endpoint", "is no URL", remedy))
        });
        let region = profile.region().unwrap_or(DEFAULT_REGION).to_owned();
        let signer = RequestSigner::new("s3", &region);
        Ok(Self {
            signer: Signer::new(context, DefaultCredentialProvider::new(), signer),
            region,
            endpoint: endpoint.transpose()?,
        })
    }
}

/// Amazon's certificates cover a bucket's host only if its name has no dot.
fn object_url(location: &Url, region: &str, endpoint: Option<&Url>) -> Result<Url> {
    let bucket = location.host_str().filter(|it| is_name(it));
    let key = percent_decode_str(location.path()).decode_utf8_lossy();
    let domain = if region.starts_with("cn-") {
        "amazonaws.com.cn"
    } else {
        "amazonaws.com"
    };
    let base = bucket
        .filter(|_| is_name(region) && key.len() > 1)
        .map(|bucket| match endpoint {
            Some(own) => format!("{}/{bucket}", own.as_str().trim_end_matches('/')),
            None if bucket.contains('.') => format!("https://s3.{region}.{domain}/{bucket}"),
            None => format!("https://{bucket}.s3.{region}.{domain}"),
        });
    let mut url = base.and_then(|base| Url::parse(&format!("{base}{}", escape(&key))).ok());
    url.iter_mut()
        .for_each(|url| url.set_query(location.query()));
    url.ok_or_else(|| {
        let remedy = "write it as s3://BUCKET/KEY, and check AWS_REGION";
        Error::new(
            ErrorKind::Usage,
            redacted(location),
            "names no object",
            remedy,
        )
    })
}

/// Whether a bucket's or region's name stays text in a host name and a path.
fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}

fn unusable(location: &Url, error: impl std::error::Error + Send + Sync + 'static) -> Error {
    let cause = format!("the request cannot be signed: {error}");
    let remedy = "check the AWS profile and credentials";
    Error::new(ErrorKind::Io, redacted(location), cause, remedy).caused_by(error)
}

/// Reaches STS, SSO and the like. Most starts need none of them, and so no client.
#[derive(Debug, Default)]
struct CredentialServices(OnceLock<Option<reqwest::Client>>);

impl HttpSend for CredentialServices {
    async fn http_send(
        &self,
        request: http::Request<Bytes>,
    ) -> reqsign_core::Result<http::Response<Bytes>> {
        let failed = |error: reqwest::Error| {
            reqsign_core::Error::unexpected(error.without_url().to_string()).set_retryable(true)
        };
        let client = self.0.get_or_init(|| {
            let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
            builder.build().ok()
        });
        let no_client = || reqsign_core::Error::config_invalid("HTTPS cannot be set up");
        let sent = client
            .as_ref()
            .ok_or_else(no_client)?
            .execute(request.try_into().map_err(failed)?);
        let response = sent.await.map_err(failed)?;
        let mut answer = http::Response::new(Bytes::new());
        (*answer.status_mut(), *answer.headers_mut()) =
            (response.status(), response.headers().clone());
        *answer.body_mut() = response.bytes().await.map_err(failed)?;
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_is_addressed_as_amazon_and_other_stores_expect() {
        let own = Url::parse("http://127.0.0.1:9000/base/").unwrap();
        let url = |location, endpoint| {
            object_url(&Url::parse(location).unwrap(), "eu-west-1", endpoint).map(String::from)
        };
        for (location, endpoint, expected) in [
            (
                "s3://b/a b+c#pin",
                None,
                "https://b.s3.eu-west-1.amazonaws.com/a%20b%2Bc",
            ),
            (
                "s3://b.c/k?versionId=1",
                None,
                "https://s3.eu-west-1.amazonaws.com/b.c/k?versionId=1",
            ),
            ("s3://b/d/k", Some(&own), "http://127.0.0.1:9000/base/b/d/k"),
        ] {
            assert_eq!(url(location, endpoint).unwrap(), expected);
        }
        assert!(url("s3://b", None).is_err() && url("s3:///k", None).is_err());
    }
}
