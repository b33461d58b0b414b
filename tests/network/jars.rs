//! Whole files, and the reads that bypass the cache.

use std::sync::Arc;

use classvault::security::Trust;
use classvault::{Bytes, ErrorKind, Result, Url};
use classvault_providers::remote::FetchMode::{Background, Lazy};
use classvault_providers::transport::ReadAt;
use pollster::block_on;

use crate::fixture::{App, Client, assert_error, noise};
use crate::server::{Fault, Server};

fn all(file: Result<Arc<dyn ReadAt>>) -> Bytes {
    let file = file.unwrap();
    block_on(file.read_at(0..file.size())).unwrap()
}

/// The file, and how many bytes it took.
fn download(client: &Client, url: &Url) -> (Bytes, u64) {
    let remote = client.remote();
    let file = block_on(remote.file_if_present(url));
    (all(file.map(Option::unwrap)), remote.bytes_fetched())
}

#[test]
fn a_jar_is_cached_revalidated_and_there_in_an_outage() {
    let (old, new) = (noise(1, 200_000), noise(2, 200_000));
    for mode in [Background, Lazy] {
        let (server, client) = (Server::start(), Client::new(mode));
        let url = server.put("a.jar", old.clone());
        assert!(download(&client, &url) == (old.clone(), 200_000));
        assert!(download(&client, &url) == (old.clone(), 0));
        server.put("a.jar", new.clone());
        assert!(download(&client, &url) == (new.clone(), 200_000));
        std::fs::write(client.cached_blocks().pop().unwrap(), noise(3, 200_000)).unwrap();
        assert!(download(&client, &url).0 == new);
        server.always(Fault::Drop);
        assert!(download(&client, &url) == (new.clone(), 0));
        client.assert_notice("using the cached copy");
    }
}

#[test]
fn a_date_is_relied_on_only_once_its_second_is_over() {
    const WRITTEN: &str = "Sun, 06 Nov 1994 08:49:37 GMT";
    let (server, client) = (Server::start(), Client::new(Background));
    let url = server.put("a.jar", noise(1, 100));
    for (now, is_relied_on) in [(WRITTEN, false), ("Sun, 06 Nov 1994 08:49:38 GMT", true)] {
        server.script(move |_, reply| {
            reply.remove("etag");
            reply
                .headers
                .extend([("last-modified", WRITTEN.into()), ("date", now.into())]);
        });
        download(&client, &url);
        download(&client, &url);
        assert_eq!(
            server.take_log()[1].header("if-modified-since").is_some(),
            is_relied_on
        );
    }
}

#[test]
fn a_jar_replaced_during_a_resumed_download_is_not_spliced() {
    let (server, new) = (Server::start(), noise(2, 200_000));
    let url = server.put("a.jar", new.clone());
    server.script(|request, reply| {
        if request.number == 0 {
            reply.remove("etag");
            reply.headers.push(("etag", "\"old\"".into()));
            (reply.body, reply.fault) = (noise(1, 200_000), Some(Fault::CutAfter(50_000)));
        }
    });
    assert!(download(&Client::new(Background), &url).0 == new);
}

#[test]
fn the_fragment_is_kept_and_never_sent() {
    let (server, client) = (Server::start(), Client::new(Background));
    server.put("a.jar", "");
    let url = server.url("a.jar#sha256=00");
    let file = block_on(client.remote().file_if_present(&url));
    let file = file.unwrap().unwrap();
    assert_eq!((file.location(), file.size()), (&url, 0));
    assert_eq!(server.take_log()[0].target, "/a.jar");
}

#[test]
fn only_404_and_410_are_absence_and_an_absent_jar_stays_so_offline() {
    let (server, mut client) = (Server::start(), Client::new(Background));
    let url = server.url("a.jar");
    for (status, is_absent) in [(403, false), (400, false), (404, true), (410, true)] {
        server.script(move |_, reply| reply.fail(status));
        let remote = client.remote();
        assert_eq!(
            matches!(block_on(remote.get(&url, 10)), Ok(None)),
            is_absent
        );
        assert_eq!(
            matches!(block_on(remote.file_if_present(&url)), Ok(None)),
            is_absent
        );
        assert_error(
            block_on(remote.open(&url, &Trust::default())),
            ErrorKind::Io,
            &status.to_string(),
        );
    }
    client.options.offline = true;
    assert!(
        block_on(client.remote().file_if_present(&url))
            .unwrap()
            .is_none()
    );
    assert_error(
        block_on(client.remote().file_if_present(&server.url("b.jar"))),
        ErrorKind::Unreachable,
        "cache",
    );
}

#[test]
fn a_vault_is_no_jar() {
    let ((_server, url), client) = (App::of(1).serve(), Client::new(Background));
    assert_error(
        block_on(client.remote().file_if_present(&url)),
        ErrorKind::Damaged,
        "is a vault",
    );
}

#[test]
fn a_small_file_is_held_to_its_limit_announced_or_not() {
    let (server, remote) = (Server::start(), Client::new(Background).remote());
    let url = server.put("list", "0123456789");
    for fault in [None, Some(Fault::Unframed(10))] {
        server.script(move |_, reply| {
            reply.ignore_range();
            reply.fault = fault;
        });
        assert_eq!(
            block_on(remote.get(&url, 10)).unwrap().unwrap(),
            "0123456789"
        );
        assert_error(
            block_on(remote.get(&url, 9)),
            ErrorKind::OverLimit,
            "9 bytes",
        );
    }
}

#[test]
fn ranged_reads_fetch_little_keep_nothing_and_notice_a_new_version() {
    let (server, client, bytes) = (Server::start(), Client::new(Background), noise(1, 500_000));
    let (url, remote) = (server.put("a.jar", bytes.clone()), client.remote());
    let file = block_on(remote.ranged(&url)).unwrap();
    for range in [0..0, 5..10, 30_000..40_000, 499_000..500_000] {
        let expected = bytes.slice(range.start as usize..range.end as usize);
        assert!(block_on(file.read_at(range)).unwrap() == expected);
    }
    assert!(remote.bytes_fetched() < 50_000);
    server.put("a.jar", noise(2, 500_000));
    assert_error(
        block_on(file.read_at(99_000..100_000)),
        ErrorKind::Replaced,
        "replaced",
    );
    server.script(|_, reply| reply.ignore_range());
    assert!(all(block_on(remote.ranged(&url))) == noise(2, 500_000));
    assert!(!client.sandbox.path("home").exists());
}
