//! What is asked for and when, on a network that works.

use std::time::Duration;

use classvault::{ErrorKind, contract};
use classvault_providers::export::VirtualFile;
use classvault_providers::profile::{self, Recorder};
use classvault_providers::remote::FetchMode::{Background, First, Lazy};
use classvault_test_support::{Link, LinkShape};
use pollster::block_on;

use crate::fixture::{
    App, Client, PART_BYTES, assert_error, eventually, noise, open, part, read, signed_header,
};
use crate::server::{Fault, Server};

#[test]
fn a_remote_vault_keeps_the_contract_in_every_mode() {
    let mut app = App::of(0);
    app.entries.extend(
        contract::files()
            .into_iter()
            .map(|(path, bytes)| (path.into(), bytes.into())),
    );
    let (_server, url) = app.serve();
    for mode in [Background, Lazy, First] {
        let client = Client::new(mode);
        for _cold_then_warm in 0..2 {
            let vault = client.open(&url).unwrap();
            block_on(contract::check(&*vault.roots()[0].source)).unwrap();
        }
    }
}

#[test]
fn an_unused_remote_touches_nothing() {
    let client = Client::new(Background);
    client.remote().finish();
    assert!(!client.sandbox.path("home").exists());
}

#[test]
fn start_up_comes_in_one_request_and_is_usable_before_that_ends() {
    let app = App::of(20).starting_with([17, 3, 11, 19, 8, 5]);
    let (server, url) = app.serve();
    let layout = signed_header(&app.pack());
    let startup_end = layout.header().blocks[6].range().end;
    server.always(Fault::StallAfter(startup_end as usize));
    let client = Client::new(Background);
    let vault = client.open(&url).unwrap();
    for number in [5, 17, 3, 11, 19, 8] {
        app.assert_part(&vault, number);
    }
    assert_eq!(server.take_log().len(), 1);
}

#[test]
fn the_rest_arrives_behind_the_application() {
    let (server, url) = App::of(20).serve();
    let client = Client::new(Background);
    let _vault = client.open(&url).unwrap();
    eventually("a full cache", || client.cached_blocks().len() == 21);
    assert_eq!(server.take_log().len(), 1);
}

#[test]
fn what_is_needed_now_overtakes_the_background() {
    let app = App::of(20).starting_with([0]);
    let (server, url) = app.serve();
    server.script(|request, reply| {
        reply.fault = (request.number == 0).then_some(Fault::StallAfter(2 * PART_BYTES))
    });
    let mut client = Client::new(Background);
    client.options.stall_timeout = Duration::from_secs(600);
    // The profile is stale: it does not have this part.
    app.assert_part(&client.open(&url).unwrap(), 15);
}

#[test]
fn reading_in_any_order_without_a_profile_downloads_little_twice() {
    let app = App::of(40);
    let (server, mut url) = app.serve();
    let link = Link::to(
        server.address,
        LinkShape::new(Duration::from_millis(20), 50),
    );
    url.set_port(Some(link.address().port())).unwrap();
    let client = Client::new(Background);
    let vault = client.open(&url).unwrap();
    let mut order: Vec<_> = (0..40).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    order
        .into_iter()
        .for_each(|number| app.assert_part(&vault, number));
    // Only the first reply is ever abandoned, and only what was in flight is lost.
    assert!(
        link.bytes() < (40 * PART_BYTES + (1 << 20)) as u64,
        "{}",
        link.bytes()
    );
    assert!(server.take_log().len() < 40);
}

#[test]
fn lazy_fetches_the_start_up_blocks_and_what_is_read() {
    let app = App::of(20).starting_with([4, 9, 2]);
    let (server, url) = app.serve();
    let client = Client::new(Lazy);
    let opener = client.opener();
    let vault = open(&opener, &url).unwrap();
    [2, 15]
        .into_iter()
        .for_each(|number| app.assert_part(&vault, number));
    assert_eq!(opener.remote.bytes_fetched() / PART_BYTES as u64, 4);
    assert_eq!(server.take_log().len(), 3);
}

#[test]
fn a_seek_skips_blocks_while_a_profile_is_recorded() {
    let mut app = App::of(0);
    app.entries.insert(part(0), noise(0, 4 << 20));
    let ((_server, url), client) = (app.serve(), Client::new(Lazy));
    let (opener, recorder) = (client.opener(), Recorder::default());
    let root = recorder.watch(open(&opener, &url).unwrap().roots()[0].clone());
    let file = block_on(VirtualFile::entry(root.source, &part(0))).unwrap();
    let last = block_on(file.unwrap().piece((4 << 20) - 1)).unwrap();
    assert_eq!(last, Some(app.entries[&part(0)].slice((4 << 20) - 1..)));
    assert!(opener.remote.bytes_fetched() < 1 << 20);
    let saved = client.sandbox.write("profile", "");
    recorder.save(&saved).unwrap();
    assert_eq!(profile::read(&saved).unwrap(), [part(0)]);
}

#[test]
fn decoding_ahead_asks_the_server_for_nothing() {
    let app = App::of(20).starting_with([]);
    let (server, url) = app.serve();
    let client = Client::new(Lazy);
    let vault = client.open(&url).unwrap();
    server.take_log();
    block_on(vault.decode_ahead());
    assert_eq!(server.take_log().len(), 0);
}

#[test]
fn first_needs_no_server_once_it_has_opened() {
    let app = App::of(20);
    let (server, url) = app.serve();
    let client = Client::new(First);
    let vault = client.open(&url).unwrap();
    server.always(Fault::Drop);
    app.assert_all(&vault);
}

#[test]
fn a_warm_start_makes_one_conditional_request() {
    let app = App::of(5);
    let (server, url) = app.serve();
    let client = Client::new(Background);
    client.gets(&url, &app);
    server.take_log();
    assert_eq!(client.gets(&url, &app), 0);
    let log = server.take_log();
    assert!(
        matches!(&log[..], [only] if only.header("if-none-match").is_some()),
        "{log:?}"
    );
}

#[test]
fn a_warm_start_without_validators_costs_only_the_signed_header() {
    let app = App::of(5);
    let (server, url) = app.serve();
    server.script(|_, reply| reply.remove("etag"));
    let client = Client::new(Background);
    client.gets(&url, &app);
    server.take_log();
    assert!(client.gets(&url, &app) < 5_000);
    assert_eq!(server.take_log().len(), 1);
}

#[test]
fn an_update_downloads_the_changed_blocks_in_merged_ranges() {
    let old = App::of(20).starting_with([7]);
    let new = old.changing(11).changing(12);
    for new_path in ["app-1.9.vault", "app-1.10.vault"] {
        let (server, client) = (Server::start(), Client::new(First));
        client.gets(&server.put("app-1.9.vault", old.pack()), &old);
        server.take_log();
        let fetched = client.gets(&server.put(new_path, new.pack()), &new);
        assert!(fetched < 2 * PART_BYTES as u64 + 10_000, "{fetched}");
        assert_eq!(server.take_log().len(), 2);
    }
}

#[test]
fn a_replaced_vault_yields_its_unchanged_blocks_and_never_the_new_ones() {
    let old = App::of(10);
    let (server, url) = old.serve();
    let client = Client::new(Lazy);
    let vault = client.open(&url).unwrap();
    server.put("app.vault", old.changing(3).pack());
    old.assert_part(&vault, 8);
    assert_error(
        read(&vault, &part(3)),
        ErrorKind::Replaced,
        "was replaced on the server",
    );
    old.assert_part(&vault, 9);
    server.put("app.vault", old.pack());
    old.assert_all(&vault);
}

#[test]
fn dropping_a_vault_ends_its_downloads_and_dropping_the_remote_its_connections() {
    let app = App::of(10);
    let (server, url) = app.serve();
    server.always(Fault::StallAfter(PART_BYTES));
    let mut client = Client::new(Background);
    client.options.stall_timeout = Duration::from_secs(600);
    let opener = client.opener();
    drop(open(&opener, &url).unwrap());
    eventually("the stalled download's end", || {
        server.open_connections() == 0
    });
    server.behave();
    app.assert_all(&open(&opener, &url).unwrap());
    drop(opener);
    eventually("the idle connections' end", || {
        server.open_connections() == 0
    });
}

#[test]
fn a_changed_cut_or_appended_byte_is_refused() {
    let app = App::of(4);
    let good = app.pack();
    let changed = |at: usize| {
        let mut bytes = good.to_vec();
        bytes[at] ^= 1;
        bytes
    };
    let server = Server::start();
    for (bytes, kind, message) in [
        (
            changed(signed_header(&good).bytes().len() - 5),
            ErrorKind::BadSignature,
            "does not match its signature",
        ),
        (
            changed(good.len() - 1),
            ErrorKind::BadSignature,
            "changed after signing",
        ),
        (
            good[..good.len() - 1].to_vec(),
            ErrorKind::Damaged,
            "is cut short",
        ),
        (good[..100].to_vec(), ErrorKind::Damaged, "is cut short"),
        (
            [&good[..], b"x"].concat(),
            ErrorKind::Damaged,
            "has bytes appended",
        ),
    ] {
        let client = Client::new(First);
        client.refuses(&server.put("app.vault", bytes), kind, message);
        // Nothing bad was kept.
        client.gets(&server.put("app.vault", good.clone()), &app);
    }
}
