//! `maven:` locations, against a repository's layout on a server and on disk.

use classvault::{ErrorKind, Url};
use classvault_providers::remote::FetchMode::Background;
use classvault_test_support::{Run, Sandbox, zip};
use sha2::{Digest, Sha256};

use crate::fixture::{App, Client, PART_BYTES, part};
use crate::server::Server;

const FOLDER: &str = "repo/com/example/shop";

fn metadata(versions: &[&str]) -> String {
    let listed = String::from_iter(
        versions
            .iter()
            .map(|it| format!("\r\n<version>{it}</version>")),
    );
    format!(
        "\u{feff}<?xml version=\"1.0\"?><metadata><versioning><versions>{listed}</versions></versioning></metadata>"
    )
}

fn shop(version: &str) -> Url {
    Url::parse(&format!("maven:com.example:shop:{version}")).unwrap()
}

fn deploy(server: &Server, app: &App, versions: &[&str]) {
    let version = versions[0];
    server.put(
        &format!("{FOLDER}/{version}/shop-{version}.vault"),
        app.pack(),
    );
    server.put(&format!("{FOLDER}/maven-metadata.xml"), metadata(versions));
}

fn client_of(server: &Server) -> Client {
    let mut client = Client::new(Background);
    client.repositories = vec![server.url("empty/"), server.url("repo")];
    client
}

#[test]
fn latest_updates_by_delta_survives_an_outage_and_never_goes_back() {
    let (old, server) = (App::of(6), Server::start());
    let (new, client) = (old.changing(2), client_of(&server));
    deploy(&server, &old, &["1.9"]);
    client.gets(&shop("latest"), &old);

    deploy(&server, &new, &["1.10", "1.9", "2.0-SNAPSHOT"]);
    assert!(client.gets(&shop("latest"), &new) < PART_BYTES as u64 + 10_000);

    server.script(|_, reply| reply.busy());
    client.gets(&shop("latest"), &new);
    client.assert_notice("using the cached release 2");
    server.behave();
    server.put(&format!("{FOLDER}/maven-metadata.xml"), metadata(&["1.9"]));
    client.gets(&shop("latest"), &new);
    client.assert_notice("rolled back");
    client.refuses(
        &shop("1.9"),
        ErrorKind::Rollback,
        "has serial 1, and 2 was seen",
    );
}

#[test]
fn a_range_and_a_snapshot_find_their_files() {
    let (old, server) = (App::of(1), Server::start());
    let (new, client) = (old.changing(0), client_of(&server));
    deploy(&server, &old, &["1.2"]);
    deploy(&server, &new, &["2.0", "1.2"]);
    client.gets(&shop("[1,2)"), &old);
    client.refuses(&shop("[3,)"), ErrorKind::Io, "leads to no file");
    client.refuses(&shop("4"), ErrorKind::Io, "404");

    let snapshot = new.changing(0);
    let listed = "<metadata><versioning><snapshot><timestamp>20270104.120000</timestamp>\
                  <buildNumber>7</buildNumber></snapshot></versioning></metadata>";
    server.put(&format!("{FOLDER}/3-SNAPSHOT/maven-metadata.xml"), listed);
    server.put(
        &format!("{FOLDER}/3-SNAPSHOT/shop-3-20270104.120000-7.vault"),
        snapshot.pack(),
    );
    client.gets(&shop("3-SNAPSHOT"), &snapshot);
}

#[test]
fn the_command_line_takes_repositories_with_credentials_and_on_disk() {
    let (app, server, sandbox) = (App::runnable(1), Server::start(), Sandbox::default());
    deploy(&server, &app, &["1.0"]);
    server.script(|request, reply| {
        if request.header("authorization") != Some("Basic bWU6c2VjcmV0") {
            reply.fail(401);
        }
    });
    let remote = format!("{} --repository {}", shop("latest"), server.url("repo"));
    sandbox.open("run", &remote).fails(4, "401");
    sandbox.write("credentials", "basic me:secret");
    let remote = remote + " --credentials-file credentials";
    assert_eq!(
        sandbox
            .open("run", &format!("{remote} -- {}", part(0)))
            .succeeds(),
        app.printed(0) + "\n"
    );
    assert!(
        sandbox
            .open("verify", &remote)
            .succeeds()
            .contains("verified: app, serial 1")
    );

    let jar = zip([("a.txt", "a")]);
    sandbox.write("disk/org/lib/1/lib-1.jar", &jar);
    let verify = |location: &str| sandbox.open("verify", &format!("{location} --repository disk"));
    verify("maven:org:lib:1").fails(3, "is not signed");
    verify(&format!(
        "maven:org:lib:1#sha256={}",
        hex::encode(Sha256::digest(&jar))
    ))
    .succeeds();
    for malformed in [
        "maven:org:lib",
        "maven:org:..:1",
        "maven:org:lib:%2E%2E",
        "maven:org:lib:a/b",
    ] {
        verify(malformed).fails(2, "names no artifact");
    }
    sandbox
        .open("run", "maven:org:lib:1")
        .fails(2, "needs a Maven repository; give its URL (--repository)");
    sandbox
        .open("run", "pkcs11:pin-value=1234")
        .fails(2, "pkcs11:…: has an unknown scheme");
}
