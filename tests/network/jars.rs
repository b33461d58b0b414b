//! Whole files, and the reads that bypass the cache.

use std::sync::Arc;

use classvault::{Bytes, ErrorKind, Result, Url};
use classvault_providers::remote::FetchMode::{Background, Lazy};
use classvault_providers::transport::ReadAt;
use classvault_test_support::zip;
use pollster::block_on;

use crate::fixture::{App, Client, assert_error, file, jar, noise};
use crate::server::{Fault, Server};

fn all(file: Result<Arc<dyn ReadAt>>) -> Bytes {
    let file = file.unwrap();
    block_on(file.read_at(0..file.size())).unwrap()
}

/// The file, and how many bytes it took.
fn download(client: &Client, url: &Url) -> (Bytes, u64) {
    let opener = client.opener();
    (all(file(&opener, url)), opener.remote.bytes_fetched())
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
    let file = file(&client.opener(), &url).unwrap();
    assert_eq!((file.location(), file.size()), (&url, 0));
    assert_eq!(server.take_log()[0].target, "/a.jar");
}

/// How many roots `a.jar` has, whose `Class-Path` names `b.jar`.
fn roots_of_a(server: &Server, client: &Client) -> Result<usize> {
    let manifest = ("META-INF/MANIFEST.MF", "Class-Path: b.jar\n");
    let mut opener = client.opener();
    opener.allow_unsigned = true;
    Ok(
        block_on(opener.open(&server.put("a.jar", zip([manifest]))))?
            .roots
            .len(),
    )
}

#[test]
fn only_404_and_410_are_absence_and_an_absent_jar_stays_so_offline() {
    let (server, mut client) = (Server::start(), Client::new(Background));
    let url = server.url("b.jar");
    for (status, is_absent) in [(403, false), (400, false), (404, true), (410, true)] {
        server.script(move |request, reply| {
            if request.target == "/b.jar" {
                reply.fail(status);
            }
        });
        assert_eq!(
            matches!(block_on(client.remote().get(&url, 10)), Ok(None)),
            is_absent
        );
        assert_eq!(matches!(roots_of_a(&server, &client), Ok(1)), is_absent);
        client.refuses(&url, ErrorKind::Io, &status.to_string());
    }
    client.options.offline = true;
    assert_eq!(roots_of_a(&server, &client).unwrap(), 1);
    client.refuses(&url, ErrorKind::Unreachable, "cache");
}

#[test]
fn a_class_path_cannot_name_a_vault() {
    let (server, client) = (Server::start(), Client::new(Background));
    server.put("b.jar", App::of(1).pack());
    assert_error(roots_of_a(&server, &client), ErrorKind::Usage, "is a vault");
}

#[test]
fn a_refused_jar_takes_no_good_one_away_and_is_downloaded_once() {
    let (server, mut client) = (Server::start(), Client::new(Background));
    let good = zip([("a.txt", "a")]);
    let digest = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(&good));
    let url = server
        .put("a.jar", good)
        .join(&format!("#sha256={digest}"))
        .unwrap();
    block_on(client.opener().open(&url)).unwrap();
    server.put("a.jar", zip([("a.txt", "b")]));
    for is_first in [true, false] {
        let opener = client.opener();
        assert_error(
            block_on(opener.open(&url)),
            ErrorKind::BadSignature,
            "the pin is",
        );
        assert_eq!(opener.remote.bytes_fetched() > 0, is_first);
    }
    client.options.offline = true;
    block_on(client.opener().open(&url)).unwrap();
}

#[test]
fn nodes_with_tags_of_their_own_each_send_a_jar_once() {
    let (server, client) = (Server::start(), Client::new(Background));
    let url = server.put("a.jar", noise(1, 1000));
    server.script(|request, reply| {
        let tag = format!("\"node {}\"", request.number % 2);
        if request
            .header("if-none-match")
            .is_some_and(|it| it.contains(&tag))
        {
            reply.fail(304);
        }
        reply.remove("etag");
        reply.headers.push(("etag", tag));
    });
    assert_eq!(
        [(); 4].map(|()| download(&client, &url).1),
        [1000, 1000, 0, 0]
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
    let (url, opener) = (server.put("a.jar", bytes.clone()), client.opener());
    let file = block_on(opener.fetch_lazily(&url)).map(jar).unwrap();
    for range in [0..0, 5..10, 30_000..40_000, 499_000..500_000] {
        let expected = bytes.slice(range.start as usize..range.end as usize);
        assert!(block_on(file.read_at(range)).unwrap() == expected);
    }
    assert!(opener.remote.bytes_fetched() < 50_000);
    server.put("a.jar", noise(2, 500_000));
    assert_error(
        block_on(file.read_at(99_000..100_000)),
        ErrorKind::Replaced,
        "replaced",
    );
    server.script(|_, reply| reply.ignore_range());
    assert!(all(block_on(opener.fetch_lazily(&url)).map(jar)) == noise(2, 500_000));
    assert!(!client.sandbox.path("home").exists());
}
