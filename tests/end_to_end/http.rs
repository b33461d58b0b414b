//! The executable against a mock server.

use classvault_test_support::{Run, Sandbox};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::fixture::with_vault;

/// Answers as a static server does, with ranges.
fn serving(bytes: Vec<u8>) -> impl Fn(&Request) -> ResponseTemplate {
    move |request| {
        let Some(range) = request.headers.get("range") else {
            return ResponseTemplate::new(200).set_body_bytes(bytes.clone());
        };
        let (first, last) = range
            .to_str()
            .unwrap()
            .strip_prefix("bytes=")
            .unwrap()
            .split_once('-')
            .unwrap();
        let (first, last) = (
            first.parse::<usize>().unwrap(),
            last.parse().unwrap_or(usize::MAX).min(bytes.len() - 1),
        );
        ResponseTemplate::new(206)
            .insert_header(
                "content-range",
                format!("bytes {first}-{last}/{}", bytes.len()),
            )
            .set_body_bytes(&bytes[first..=last])
    }
}

async fn run_from(sandbox: &Sandbox, vault: Vec<u8>) -> (MockServer, std::process::Command) {
    let server = MockServer::builder().start().await;
    Mock::given(path("/app.vault"))
        .respond_with(serving(vault))
        .mount(&server)
        .await;
    let command = sandbox.open("run", &format!("{}/app.vault", server.uri()));
    (server, command)
}

#[tokio::test]
async fn a_vault_runs_from_its_url() {
    let sandbox = with_vault();
    let (server, mut run) = run_from(&sandbox, sandbox.read("app.vault")).await;
    assert_eq!(run.succeeds(), "hello\n");
    assert_eq!(server.received_requests().await.unwrap().len(), 1);
    sandbox
        .open("run", &format!("{}/absent.vault", server.uri()))
        .fails(4, "404");
}

#[tokio::test]
async fn a_server_cannot_change_cut_or_extend_a_vault() {
    let good = with_vault().read("app.vault");
    let mut changed = good.clone();
    *changed.last_mut().unwrap() ^= 1;
    for (bytes, message) in [
        (changed, "changed after signing"),
        (good[..good.len() - 1].to_vec(), "is cut short"),
        ([&good[..], &[0]].concat(), "has bytes appended"),
    ] {
        let sandbox = Sandbox::default();
        let (_server, mut run) = run_from(&sandbox, bytes).await;
        // A read that fails once the release has started is reported before it ends `main`.
        let outcome = run.outcome();
        let is_named = outcome.stderr.lines().all(|line| line.contains(message));
        assert!(outcome.code == Some(3) && is_named, "{}", outcome.stderr);
    }
}

#[test]
fn a_dead_server() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let url = format!("http://{closed}/app.vault");
    Sandbox::default().open("run", &url).fails(4, &url);
}
