//! No going back.

use std::fs;

use classvault::ErrorKind;
use classvault_providers::keys;
use classvault_providers::remote::FetchMode::First;
use classvault_test_support::{Run, project, zip};

use crate::fixture::{App, Client, example, open};
use crate::server::Server;

/// A client that has seen release 2, and the two releases.
fn updated() -> (Server, Client, App, App) {
    let old = App::of(1);
    let new = old.changing(0);
    let ((server, url), client) = (new.serve(), Client::new(First));
    client.gets(&url, &new);
    // Otherwise the cached release would start in place of one that is refused.
    client.cache().clean().unwrap();
    (server, client, old, new)
}

#[test]
fn a_lower_serial_is_refused_whatever_the_query_or_the_cache() {
    let (server, mut client, old, _) = updated();
    let url = server.put("app.vault", old.pack());
    client.refuses(&url, ErrorKind::Rollback, "has serial 1, and 2 was seen");
    client.refuses(
        &server.url("app.vault?ticket=2"),
        ErrorKind::Rollback,
        "rolled back",
    );
    client.cache().clean().unwrap();
    client.options.cache_dir = Some(client.sandbox.path("elsewhere"));
    client.refuses(&url, ErrorKind::Rollback, "rolled back");
}

#[test]
fn a_publisher_rolls_back_with_a_new_serial_and_another_url_has_its_own_record() {
    let (server, client, mut old, _) = updated();
    client.gets(&server.put("archive/app.vault", old.pack()), &old);
    old.serial = 3;
    client.gets(&server.put("app.vault", old.pack()), &old);
}

#[test]
fn the_record_is_of_the_url_before_redirects() {
    let (server, client, old, _) = updated();
    server.put("moved.vault", old.pack());
    server.script(|request, reply| {
        if request.target == "/app.vault" {
            reply.fail(302);
            reply.headers.push(("location", "moved.vault".into()));
        }
    });
    client.refuses(&server.url("app.vault"), ErrorKind::Rollback, "rolled back");
}

#[test]
fn the_same_serial_with_other_content_is_refused() {
    let (server, client, mut old, new) = updated();
    old.serial = new.serial;
    client.refuses(
        &server.put("app.vault", old.pack()),
        ErrorKind::Rollback,
        "differs from the release",
    );
}

#[test]
fn another_name_or_a_jar_is_refused_at_the_very_same_url_only() {
    let (server, client, old, _) = updated();
    let url = server.put("app.vault", zip([("a.txt", "a")]));
    client.refuses(&url, ErrorKind::Rollback, "is not a vault");
    server.put(
        "app.vault",
        old.pack_with(&project("keys-example"), |vault| {
            vault.name = "other".into()
        }),
    );
    client.refuses(&url, ErrorKind::Rollback, "served \"app\" before");
    client.gets(&server.url("app.vault?product=other"), &old);
}

#[test]
fn a_signer_is_forgotten_only_while_it_is_not_trusted() {
    let (server, mut client, old, _) = updated();
    let successor = client.sandbox.path("successor");
    keys::generate(&successor, "successor").unwrap();
    let url = server.put("app.vault", old.pack_with(&successor, |_| ()));
    let both = vec![successor.join("signer.crt"), example("signer.crt")];
    client.trusted = both.clone();
    client.refuses(&url, ErrorKind::Rollback, "rolled back");
    client.trusted.pop();
    client.gets(&url, &old);
    client.trusted = both;
    client.cache().clean().unwrap();
    client.refuses(&url, ErrorKind::Rollback, "rolled back");
}

#[test]
fn an_untrusted_release_leaves_no_record() {
    let (server, client, _, new) = updated();
    let stranger = client.sandbox.path("stranger");
    keys::generate(&stranger, "stranger").unwrap();
    let url = server.put(
        "app.vault",
        new.pack_with(&stranger, |vault| vault.serial = u64::MAX),
    );
    client.refuses(&url, ErrorKind::Untrusted, "not trusted");
    let next = new.changing(0);
    client.gets(&server.put("app.vault", next.pack()), &next);
}

#[test]
fn a_damaged_record_stops_the_start() {
    let (server, client, ..) = updated();
    for file in fs::read_dir(client.sandbox.path("home/state/classvault/releases")).unwrap() {
        fs::write(file.unwrap().path(), "[{").unwrap();
    }
    client.refuses(
        &server.url("app.vault"),
        ErrorKind::Damaged,
        "record of seen releases",
    );
}

#[test]
fn a_release_is_on_record_by_the_time_it_opens() {
    let (server, mut client, _, seen) = updated();
    let opener = client.opener();
    open(&opener, &server.put("app.vault", seen.changing(0).pack())).unwrap();
    client.options.cache_dir = Some(client.sandbox.path("elsewhere"));
    let url = server.put("app.vault", seen.pack());
    client.refuses(&url, ErrorKind::Rollback, "has serial 2, and 3 was seen");
}

#[test]
fn a_release_that_cannot_be_recorded_does_not_start() {
    let (server, mut client, ..) = updated();
    let (url, state) = (server.url("app.vault"), client.sandbox.write("a-file", ""));
    client.open(&url).unwrap();
    client.options.state_dir = Some(state.clone());
    for offline in [false, true] {
        client.options.offline = offline;
        let error = client.refuses(&url, ErrorKind::Io, "name another folder");
        let start = format!("{}: cannot record", state.join("releases").display());
        assert!(error.to_string().starts_with(&start), "{error}");
    }
    let mut run = client
        .sandbox
        .open("run", &format!("{url} --state-dir a-file"));
    run.fails(4, "against a rollback: Not a directory");
}

#[test]
fn only_the_recorded_release_starts_while_the_record_is_unwritable() {
    let (server, mut client, old, recorded) = updated();
    // Permissions would not stop root, but nobody can open a folder as the lock file.
    let files = fs::read_dir(client.sandbox.path("home/state/classvault/releases")).unwrap();
    let file = files.flatten().next().unwrap();
    let lock = file.path().with_extension("lock");
    fs::remove_file(&lock).unwrap();
    fs::create_dir(&lock).unwrap();

    let url = server.url("app.vault");
    client.gets(&url, &recorded);
    client.gets(&server.url("app.vault?ticket=2"), &recorded);
    server.put("app.vault", old.pack());
    client.gets(&url, &recorded);
    client.assert_notice("rolled back");
    let next = recorded.changing(0);
    server.put("app.vault", next.pack());
    client.gets(&url, &recorded);
    client.assert_notice("cannot record");
    client.options.offline = true;
    client.gets(&url, &recorded);

    fs::remove_dir(&lock).unwrap();
    client.options.offline = false;
    client.gets(&url, &next);
    assert_eq!(client.take_notices(), [""; 0]);
}
