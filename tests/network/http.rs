//! Statuses, redirects and logins, against wiremock.

use std::time::{Duration, Instant};

use classvault::{ErrorKind, Url};
use classvault_providers::remote::FetchMode::{First, Lazy};
use classvault_providers::transport::http::Credentials;
use tokio::runtime::Runtime;
use wiremock::matchers::{any, header, path, query_param};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::fixture::{App, Client};

struct Mocked {
    server: MockServer,
    runtime: Runtime,
}

impl Mocked {
    fn with(mocks: impl IntoIterator<Item = Mock>) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let server = runtime.block_on(MockServer::builder().start());
        for mock in mocks {
            runtime.block_on(server.register(mock));
        }
        Self { server, runtime }
    }

    fn always(reply: ResponseTemplate) -> Self {
        Self::with([Mock::given(any()).respond_with(reply)])
    }

    fn url(&self, rest: &str) -> Url {
        Url::parse(&format!("{}/{rest}", self.server.uri())).unwrap()
    }

    fn requests(&self) -> Vec<wiremock::Request> {
        self.runtime
            .block_on(self.server.received_requests())
            .unwrap()
    }
}

fn vault(app: &App) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_bytes(app.pack().to_vec())
}

fn redirect(status: u16, to: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).insert_header("location", to)
}

fn logged_in(login: &str, url: &Url) -> Client {
    let mut client = Client::new(Lazy);
    client.options.credentials =
        Credentials::parse(login, "test", std::slice::from_ref(url)).unwrap();
    client
}

#[test]
fn a_refusal_is_named_and_not_repeated() {
    for (status, remedy) in [
        (401, "check the credentials"),
        (403, "presigned"),
        (404, "check the URL"),
        (511, "log in"),
    ] {
        let server = Mocked::always(ResponseTemplate::new(status));
        let error = Client::new(First).refuses(&server.url("app.vault"), ErrorKind::Io, remedy);
        assert!(error.reason().contains(&status.to_string()));
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn passing_failures_are_retried() {
    let app = App::of(1);
    let once = |status| {
        Mock::given(any())
            .respond_with(ResponseTemplate::new(status))
            .up_to_n_times(1)
    };
    let failures = [429, 500, 502, 503].map(once);
    let server = Mocked::with(
        failures
            .into_iter()
            .chain([Mock::given(any()).respond_with(vault(&app))]),
    );
    Client::new(First).gets(&server.url("app.vault"), &app);
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn retry_after_is_obeyed_in_both_its_forms() {
    let app = App::of(1);
    for after in ["1", "Sun, 06 Nov 1994 08:49:38 GMT"] {
        let busy = ResponseTemplate::new(429)
            .insert_header("date", "Sun, 06 Nov 1994 08:49:37 GMT")
            .insert_header("retry-after", after);
        let server = Mocked::with([
            Mock::given(any()).respond_with(busy).up_to_n_times(1),
            Mock::given(any()).respond_with(vault(&app)),
        ]);
        let began = Instant::now();
        Client::new(First).gets(&server.url("app.vault"), &app);
        assert!(began.elapsed() >= Duration::from_secs(1), "{after}");
    }
}

#[test]
fn a_retry_after_that_is_too_long_ends_the_wait_at_once() {
    let server = Mocked::always(
        ResponseTemplate::new(503).insert_header("retry-after", u64::MAX.to_string()),
    );
    Client::new(First).refuses(&server.url("app.vault"), ErrorKind::Unreachable, "503");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn bearer_and_basic_logins_are_sent() {
    let app = App::of(1);
    for (login, sent) in [
        ("bearer t0ken", "Bearer t0ken"),
        ("basic me:secret", "Basic bWU6c2VjcmV0"),
    ] {
        let server =
            Mocked::with([Mock::given(header("authorization", sent)).respond_with(vault(&app))]);
        let url = server.url("app.vault");
        logged_in(login, &url).gets(&url, &app);
    }
}

#[test]
fn redirects_keep_the_range_and_take_no_login_to_another_origin() {
    let app = App::of(3);
    let (store, stored) = app.serve();
    let portal = Mocked::with([
        Mock::given(path("/app.vault")).respond_with(redirect(301, "/moved")),
        Mock::given(path("/moved")).respond_with(redirect(307, stored.as_str())),
    ]);
    let url = portal.url("app.vault?ticket=secret");
    let mut with_password = url.clone();
    with_password
        .set_username("me")
        .and(with_password.set_password(Some("secret")))
        .unwrap();
    logged_in("bearer secret", &url).gets(&url, &app);
    Client::new(Lazy).gets(&with_password, &app);
    assert!(
        portal
            .requests()
            .iter()
            .all(|request| request.headers.contains_key("authorization"))
    );
    let log = store.take_log();
    assert!(log.iter().any(|request| request.range().unwrap().0 > 0));
    for request in log {
        assert_eq!(
            (request.header("authorization"), request.header("referer")),
            (None, None)
        );
    }
}

#[test]
fn redirects_that_lead_nowhere_are_refused() {
    for (to, message) in [
        ("/again", "redirects more than 10 times"),
        ("file:///app.vault", "not an HTTP URL"),
    ] {
        let server = Mocked::always(redirect(302, to));
        Client::new(First).refuses(&server.url("app.vault"), ErrorKind::Io, message);
    }
}

#[test]
fn a_login_page_is_called_that() {
    let page = ResponseTemplate::new(200)
        .set_body_string("\u{feff}\r\n<!DOCTYPE html><title>Sign in</title>");
    let server = Mocked::with([
        Mock::given(path("/app.vault")).respond_with(redirect(302, "/login")),
        Mock::given(path("/login")).respond_with(page),
    ]);
    Client::new(First).refuses(&server.url("app.vault"), ErrorKind::Io, "login page");
}

#[test]
fn a_query_reaches_the_server_and_nothing_else() {
    let app = App::of(1);
    let signed = Mock::given(query_param("X-Amz-Signature", "s3cret/+")).respond_with(vault(&app));
    let server = Mocked::with([
        signed.up_to_n_times(1),
        Mock::given(any()).respond_with(ResponseTemplate::new(503)),
    ]);
    let mut url = server.url("app.vault?X-Amz-Signature=s3cret%2F%2B");
    url.set_username("me")
        .and(url.set_password(Some("s3cret")))
        .unwrap();
    let client = Client::new(First);
    client.gets(&url, &app);
    client.gets(&url, &app);
    let mut traces = client.take_notices();
    assert_eq!(traces.len(), 1);
    traces.push(
        Client::new(First)
            .refuses(&url, ErrorKind::Unreachable, "app.vault")
            .to_string(),
    );
    for file in walkdir::WalkDir::new(client.sandbox.path("home"))
        .into_iter()
        .flatten()
    {
        traces.push(file.path().display().to_string());
        traces.extend(std::fs::read_to_string(file.path()));
    }
    assert!(
        traces.iter().all(|trace| !trace.contains("s3cret")),
        "{traces:?}"
    );
}

#[test]
fn s3_follows_a_bucket_to_its_region() {
    let (server, sandbox) = (
        crate::server::Server::start(),
        classvault_test_support::Sandbox::default(),
    );
    server.put("apps/app.vault", App::of(1).pack());
    server.script(|request, reply| {
        if !request
            .header("authorization")
            .unwrap()
            .contains("/eu-north-1/s3/")
        {
            reply.fail(301);
            reply
                .headers
                .push(("x-amz-bucket-region", "eu-north-1".into()));
        }
    });
    let mut verify = sandbox.open("verify", "s3://apps/app.vault");
    verify.envs([
        ("AWS_ACCESS_KEY_ID", "a"),
        ("AWS_SECRET_ACCESS_KEY", "b"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        ("AWS_REGION", "us-east-1"),
    ]);
    classvault_test_support::Run::succeeds(
        verify.env("AWS_ENDPOINT_URL_S3", server.url("").as_str()),
    );
    assert_eq!(server.take_log().len(), 2);
}
