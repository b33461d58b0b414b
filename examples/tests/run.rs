//! Runs each example as its documentation says.

use classvault_test_support::{Run, Sandbox, empty_class, manual, zip};
use sha2::{Digest, Sha256};
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, ResponseTemplate};

#[tokio::test]
async fn a_pinned_jar_loads_over_http_and_an_unvouched_one_does_not() {
    let jar = zip([("p/A.class", empty_class("p.A", "java.lang.Object"))]);
    let pin = hex::encode(Sha256::digest(&jar));
    let server = MockServer::start().await;
    let answer = ResponseTemplate::new(200).set_body_bytes(jar);
    Mock::given(path("/a.jar"))
        .respond_with(answer)
        .mount(&server)
        .await;
    let sandbox = Sandbox::default();
    let load = |url: String| {
        let mut command = sandbox.command(env!("CARGO_BIN_EXE_load-over-http"));
        command.args([&url, "p.A"]);
        command
    };
    let url = format!("{}/a.jar", server.uri());
    assert_eq!(
        load(format!("{url}#sha256={pin}")).succeeds(),
        "p.A is unsigned\n"
    );
    load(url).fails(1, "is not signed");
}

#[test]
fn a_class_loads_from_the_custom_source() {
    let sandbox = Sandbox::default();
    sandbox.write("A.class", empty_class("p.A", "java.sql.Date"));
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_custom-source"));
    assert_eq!(
        command.args(["p.A", "A.class"]).succeeds(),
        "p.A extends java.sql.Date\n"
    );
}

#[test]
fn the_rust_in_the_manual_is_from_the_examples() {
    let unindented = |code: &str| Vec::from_iter(code.lines().map(str::trim)).join("\n");
    for (page, example) in [
        (
            "docs/guides/providers.md",
            include_str!("../custom_source.rs"),
        ),
        (
            "docs/concepts/network.md",
            include_str!("../load_over_http.rs"),
        ),
    ] {
        for block in manual::blocks(page, "rust") {
            assert!(unindented(example).contains(&unindented(&block)), "{block}");
        }
    }
}
