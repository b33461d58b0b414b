//! When the cached release starts, and when it must not.

use std::time::Duration;

use classvault::ErrorKind;
use classvault_providers::remote::FetchMode::{Background, First, Lazy};
use classvault_providers::remote::Freshness;
use classvault_test_support::project;
use jiff::{Timestamp, ToSpan};
use pollster::block_on;

use crate::fixture::{App, Client, assert_error, eventually, part, read};
use crate::server::{Fault, Server};

#[test]
fn an_outage_starts_the_cached_release_with_a_notice() {
    let app = App::of(3);
    let (server, url) = app.serve();
    let mut client = Client::new(Background);
    client.gets(&url, &app);
    server.put("app.vault", app.changing(1).pack());
    client.options.fallback_timeout = Duration::from_millis(300);
    client.options.stall_timeout = Duration::from_secs(600);
    for fault in [
        Fault::Drop,
        Fault::Hang,
        Fault::StallAfter(100),
        Fault::Trickle,
    ] {
        server.always(fault);
        client.gets(&url, &app);
        client.assert_notice("using the cached release 1");
        // An answer that comes at once ends the longer wait that a slow one earns.
        server.script(|_, reply| reply.fail(503));
        client.options.fallback_timeout = Duration::from_secs(30);
        client.gets(&url, &app);
        client.assert_notice("503");
        client.options.fallback_timeout = Duration::from_millis(300);
    }
}

#[test]
fn a_refusal_never_falls_back() {
    let app = App::of(1);
    let (server, url) = app.serve();
    let client = Client::new(First);
    client.gets(&url, &app);
    for status in [401, 403, 404] {
        server.script(move |_, reply| reply.fail(status));
        client.refuses(&url, ErrorKind::Io, &status.to_string());
    }
    server.behave();
    let mut forged = app.changing(0).pack().to_vec();
    forged[34] ^= 4;
    server.put("app.vault", forged);
    client.refuses(&url, ErrorKind::BadSignature, "signature");
}

#[test]
fn polling_tells_a_fresh_answer_from_an_outage() {
    let app = App::of(1);
    let (server, url) = app.serve();
    let client = Client::new(First);
    client.gets(&url, &app);
    let opener = client.opener();
    let poll = || block_on(opener.poll(&url)).unwrap().1;
    assert!(matches!(poll(), Freshness::Current));
    server.always(Fault::Drop);
    assert!(matches!(poll(), Freshness::Fallback(_)));
    server.behave();
    assert!(matches!(poll(), Freshness::Current));
}

#[test]
fn offline_makes_no_request_and_says_what_it_lacks() {
    let app = App::of(3);
    let (server, url) = app.serve();
    let mut client = Client::new(Lazy);
    app.assert_part(&client.open(&url).unwrap(), 1);
    server.take_log();
    client.options.offline = true;
    let vault = client.open(&url).unwrap();
    app.assert_part(&vault, 1);
    assert_error(
        read(&vault, &part(2)),
        ErrorKind::Unreachable,
        "fetch it while",
    );
    client.refuses(
        &server.url("other.vault"),
        ErrorKind::Unreachable,
        "not all in the cache",
    );
    client.options.fetch = First;
    client.refuses(&url, ErrorKind::Unreachable, "not all in the cache");
    assert!(server.take_log().is_empty());
    client.assert_notice("a read by the application failed");
}

#[test]
fn a_new_signature_finds_the_cached_release_but_another_query_does_not() {
    let app = App::of(1);
    let (server, _) = app.serve();
    let mut client = Client::new(First);
    client.gets(&server.url("app.vault?id=1&X-Amz-Signature=old"), &app);
    client.options.offline = true;
    client.gets(&server.url("app.vault?id=1&X-Amz-Signature=new"), &app);
    client.refuses(
        &server.url("app.vault?id=2"),
        ErrorKind::Unreachable,
        "cache",
    );
}

#[test]
fn the_cached_release_needs_trust_like_any_other() {
    let app = App::of(1);
    let (_server, url) = app.serve();
    let mut client = Client::new(First);
    client.gets(&url, &app);
    client.trusted.clear();
    for offline in [false, true] {
        client.options.offline = offline;
        client.refuses(&url, ErrorKind::Untrusted, "not trusted");
    }
}

#[test]
fn expiry_holds_online_in_an_outage_and_offline() {
    let (app, server, mut client) = (App::of(1), Server::start(), Client::new(First));
    let expiry = Timestamp::now() + 6.seconds();
    let url = server.put(
        "app.vault",
        app.pack_with(&project("keys-example"), |vault| {
            vault.expires = Some(expiry)
        }),
    );
    client.gets(&url, &app);
    eventually("the expiry", || Timestamp::now() > expiry);
    client.refuses(&url, ErrorKind::Expired, "expired");
    server.always(Fault::Drop);
    client.refuses(&url, ErrorKind::Expired, "expired");
    client.options.offline = true;
    client.refuses(&url, ErrorKind::Expired, "expired");
}
