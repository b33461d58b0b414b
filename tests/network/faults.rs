//! Servers that cut, stall, compress and ignore.

use std::io::Write;
use std::time::Duration;

use classvault::ErrorKind;
use classvault::limits::network::MAX_ATTEMPTS;
use classvault_providers::remote::FetchMode::{Background, First, Lazy};

use crate::fixture::{App, Client, PART_BYTES, assert_error, part, read};
use crate::server::{Fault, Reply, Request, Server};

/// A cold start and an update come out right in every mode.
fn survives(script: fn(&Request, &mut Reply)) {
    let old = App::of(8).starting_with([5]);
    let new = old.changing(2).changing(6);
    let (server, releases) = (Server::start(), [(old.pack(), old), (new.pack(), new)]);
    for mode in [Background, Lazy, First] {
        let client = Client::new(mode);
        for (bytes, app) in &releases {
            server.script(script);
            client.gets(&server.put("app.vault", bytes.clone()), app);
        }
        assert_eq!(client.take_notices(), [""; 0]);
    }
}

fn gzip(reply: &mut Reply) {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&reply.body).unwrap();
    reply.body = encoder.finish().unwrap().into();
    reply.headers.push(("content-encoding", "gzip".into()));
}

fn impatient() -> Client {
    let mut client = Client::new(First);
    client.options.stall_timeout = Duration::from_millis(500);
    client
}

#[test]
fn a_server_may_ignore_ranges() {
    survives(|_, reply| reply.ignore_range());
}

#[test]
fn a_server_that_ignores_ranges_is_asked_once() {
    let app = App::of(20);
    let (server, url) = app.serve();
    for mode in [Background, Lazy] {
        server.script(|_, reply| reply.ignore_range());
        let client = Client::new(mode);
        let vault = client.open(&url).unwrap();
        (0..20)
            .rev()
            .for_each(|number| app.assert_part(&vault, number));
        assert_eq!(server.take_log().len(), 1);
    }
}

#[test]
fn a_server_may_compress_the_whole_file() {
    survives(|_, reply| {
        reply.ignore_range();
        gzip(reply);
    });
}

#[test]
fn a_server_may_compress_each_part() {
    survives(|_, reply| gzip(reply));
}

#[test]
fn a_server_may_send_less_than_was_asked() {
    survives(|request, reply| {
        let (first, _) = request.range().unwrap();
        reply.body.truncate(100_000);
        reply.remove("content-range");
        let range = format!(
            "bytes {first}-{}/{}",
            first + reply.body.len() - 1,
            reply.file.len()
        );
        reply.headers.push(("content-range", range));
    });
}

#[test]
fn a_server_may_announce_no_length_and_cut_the_reply() {
    survives(|request, reply| {
        reply.ignore_range();
        reply.fault = Some(Fault::Unframed(if request.number == 0 {
            200_000
        } else {
            usize::MAX
        }));
    });
}

#[test]
fn a_cut_transfer_resumes_where_it_stopped() {
    let app = App::of(8);
    let (server, url) = app.serve();
    server.always(Fault::CutAfter(100_000));
    let fetched = Client::new(First).gets(&url, &app);
    let starts: Vec<_> = server
        .take_log()
        .iter()
        .map(|request| request.range().unwrap().0)
        .collect();
    assert_eq!(
        starts,
        (0..13).map(|cuts| cuts * 100_000).collect::<Vec<_>>()
    );
    assert_eq!(fetched, app.pack().len() as u64);
}

#[test]
fn a_stall_times_out_and_the_transfer_goes_on() {
    let app = App::of(4);
    let (server, url) = app.serve();
    for fault in [Fault::Hang, Fault::StallAfter(PART_BYTES), Fault::Trickle] {
        server.script(move |request, reply| reply.fault = (request.number == 0).then_some(fault));
        impatient().gets(&url, &app);
    }
}

#[test]
fn a_server_that_never_gets_on_is_given_up() {
    let (server, url) = App::of(1).serve();
    for fault in [Fault::Hang, Fault::Trickle] {
        server.always(fault);
        impatient().refuses(&url, ErrorKind::Unreachable, "the server stalled");
    }
}

#[test]
fn a_wrong_part_is_never_used_and_retries_are_bounded() {
    let (server, url) = App::of(1).serve();
    server.script(|_, reply| reply.headers = vec![("content-range", "bytes 5-9/10".into())]);
    Client::new(First).refuses(&url, ErrorKind::Unreachable, "another part");
    assert_eq!(server.take_log().len(), MAX_ATTEMPTS as usize);
}

#[test]
fn an_unknown_encoding_is_named() {
    let (server, url) = App::of(1).serve();
    server.script(|_, reply| {
        reply.ignore_range();
        reply.headers.push(("content-encoding", "br".into()));
    });
    Client::new(First).refuses(&url, ErrorKind::Io, "encoded the file as br");
}

#[test]
fn an_outage_is_an_error_and_is_not_remembered() {
    let app = App::of(4);
    let (server, url) = app.serve();
    let client = Client::new(Lazy);
    let vault = client.open(&url).unwrap();
    server.always(Fault::Drop);
    assert_error(
        read(&vault, &part(3)),
        ErrorKind::Unreachable,
        "the connection broke",
    );
    server.script(|_, reply| reply.fail(404));
    assert_error(read(&vault, &part(3)), ErrorKind::Io, "404");
    server.behave();
    app.assert_all(&vault);
}

#[test]
fn mirrors_take_over_at_the_start_and_halfway() {
    let app = App::of(6);
    let (own, url) = app.serve();
    let (empty, mirror) = (Server::start(), Server::start());
    // The same release, so the same bytes.
    let bytes = app.pack();
    own.put("app.vault", bytes.clone());
    mirror.put("copies/app.vault", bytes);
    for fault in [Fault::Drop, Fault::CutAfter(2 * PART_BYTES)] {
        own.always(fault);
        let mut client = Client::new(First);
        client.options.mirrors = vec![empty.url(""), mirror.url("copies/")];
        client.gets(&url, &app);
        assert_eq!((own.take_log().len(), mirror.take_log().len()), (1, 1));
    }
}

#[test]
fn a_refusal_does_not_go_to_the_mirrors() {
    let app = App::of(1);
    let ((own, url), (mirror, copy)) = (app.serve(), app.serve());
    own.script(|_, reply| reply.fail(403));
    let mut client = Client::new(First);
    client.options.mirrors = vec![copy];
    client.refuses(&url, ErrorKind::Io, "403");
    assert!(mirror.take_log().is_empty());
}

#[test]
fn a_mirror_that_lags_does_no_harm() {
    let old = App::of(4);
    let new = old.changing(2);
    let ((own, url), (_mirror, copy)) = (new.serve(), old.serve());
    let mut client = Client::new(Lazy);
    client.options.mirrors = vec![copy];
    let vault = client.open(&url).unwrap();
    own.script(|request, reply| reply.fault = (request.number == 0).then_some(Fault::Drop));
    new.assert_part(&vault, 2);
    new.assert_all(&vault);
    drop(vault);
    own.always(Fault::Drop);
    client.gets(&url, &new);
    client.assert_notice("is rolled back");
}
