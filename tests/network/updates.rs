//! A client that once had a whole release can always start one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{fs, thread};

use classvault::{ErrorKind, Url};
use classvault_providers::keys::ReaderKey;
use classvault_providers::remote::FetchMode::{Background, First, Lazy};
use classvault_providers::vault::Readers;
use classvault_test_support::{Run, Sandbox, project};
use pollster::block_on;

use crate::fixture::{App, Client, PART_BYTES, eventually, example, part, read};
use crate::server::{Fault, Reply, Server};

/// A client with all of release 1, and that release.
fn client_with_a_release() -> (Server, Url, Client, App) {
    let (app, client) = (App::of(4), Client::new(Background));
    let (server, url) = app.serve();
    client.gets(&url, &app);
    (server, url, client, app)
}

#[track_caller]
fn starts_offline(client: &mut Client, url: &Url, app: &App) {
    client.options.offline = true;
    client.gets(url, app);
    client.options.offline = false;
}

#[test]
fn an_update_that_is_cut_off_leaves_the_cached_release_and_later_goes_on() {
    let (server, url, mut client, old) = client_with_a_release();
    let mut new = old.changing(0).changing(1).changing(3);
    new.serial = 2;
    server.put("app.vault", new.pack());
    server.script(|request, reply| {
        if request.range().unwrap().0 > 2 * PART_BYTES {
            reply.busy();
        }
    });
    client.gets(&url, &old);
    client.assert_notice("503 Service Unavailable; using the cached release 1");
    starts_offline(&mut client, &url, &old);
    server.behave();
    assert!(client.gets(&url, &new) < 3 * PART_BYTES as u64);
}

#[test]
fn a_short_run_of_an_update_leaves_it_whole() {
    let (server, url, mut client, old) = client_with_a_release();
    let new = old.changing(3);
    server.put("app.vault", new.pack());
    drop(client.open(&url).unwrap());
    starts_offline(&mut client, &url, &new);
}

#[test]
fn what_anybody_on_the_way_could_send_starts_the_cached_release() {
    let (server, url, client, old) = client_with_a_release();
    let next = old.changing(0).pack();
    let mut future_format = next.to_vec();
    future_format[11] = 99;
    for (served, notice) in [
        (b"<html>Sign in</html>".to_vec(), "login page"),
        (
            b"<?xml version=\"1.0\"?><Error/>".to_vec(),
            "an XML document",
        ),
        (next[..next.len() / 2].to_vec(), "is cut short"),
        (future_format, "has vault format 99"),
    ] {
        server.put("app.vault", served);
        client.gets(&url, &old);
        client.assert_notice(notice);
    }
    for status in [400, 407, 511] {
        server.script(move |_, reply| reply.fail(status));
        client.gets(&url, &old);
        client.assert_notice(&status.to_string());
    }
    // This server speaks no TLS, and answers a handshake with plain text.
    let garbage = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let secure = format!("https://{}/app.vault", garbage.local_addr().unwrap());
    thread::spawn(move || {
        let mut connection = garbage.accept().unwrap().0;
        std::io::Write::write_all(&mut connection, b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
        std::io::copy(&mut connection, &mut std::io::sink())
    });
    server.script(move |_, reply| reply.redirect(&secure));
    client.gets(&url, &old);
    client.assert_notice("TLS failed");
}

#[test]
fn a_stale_edge_starts_the_cached_release_even_if_its_own_is_no_longer_trusted() {
    let (server, url, client, old) = client_with_a_release();
    let new = old.changing(0);
    client.gets(&server.put("app.vault", new.pack()), &new);
    let retired = client.sandbox.path("retired");
    classvault_providers::keys::generate(&retired, "retired").unwrap();
    for stale in [old.pack(), old.pack_with(&retired, |_| ())] {
        server.put("app.vault", stale);
        client.gets(&url, &new);
        client
            .assert_notice("rolled back: it has serial 1, and 2 was seen before; using the cached");
    }
}

#[test]
fn a_refused_update_takes_nothing_away() {
    let (server, url, mut client, old) = client_with_a_release();
    let new = old.changing(3);
    let stranger = Readers::Keys(vec![ReaderKey::generate().unwrap().public()]);
    // Its last chunk is its own, since one from an earlier refusal may be in the cache.
    let mut tampered = new.changing(3).pack().to_vec();
    *tampered.last_mut().unwrap() ^= 1;
    let soon = jiff::Timestamp::now() + Duration::from_secs(3);
    let expiring = new.pack_with(&example(""), |it| it.expires = Some(soon));
    eventually("the expiry", || jiff::Timestamp::now() > soon);
    for (served, kind) in [
        (
            new.pack_with(&example(""), |it| it.readers = stranger),
            ErrorKind::WrongKey,
        ),
        (expiring, ErrorKind::Expired),
        (tampered.into(), ErrorKind::BadSignature),
    ] {
        server.put("app.vault", served);
        client.refuses(&url, kind, "app.vault");
        starts_offline(&mut client, &url, &old);
    }
}

#[test]
fn an_update_that_does_not_fit_beside_the_cached_release_does_not_evict_it() {
    let (server, url, mut client, old) = client_with_a_release();
    client.options.cache_limit = 5 * PART_BYTES as u64;
    let new = old.changing(0).changing(1).changing(2);
    server.put("app.vault", new.pack());
    client.gets(&url, &old);
    assert!(
        client
            .take_notices()
            .last()
            .unwrap()
            .contains("using the cached release 1")
    );
    starts_offline(&mut client, &url, &old);
}

#[test]
fn two_origins_that_disagree_fail_no_start() {
    let old = App::of(6).starting_with([4]);
    let new = old.changing(0).changing(4);
    let releases = [old.pack(), new.pack()];
    let mut random = fastrand::Rng::with_seed(3);
    for (round, mode) in (0..12).zip([Background, Lazy, First].into_iter().cycle()) {
        let (server, client) = (Server::start(), Client::new(mode));
        let (releases, mut random) = (releases.clone(), random.fork());
        server.script(move |request, reply| {
            let origin = if round < 6 {
                (round + request.number) % 2
            } else {
                random.usize(..2)
            };
            *reply = Reply::of(request, releases[origin].clone(), &format!("\"{origin}\""));
        });
        let mut highest = 0;
        for _cold_then_warm in 0..3 {
            let vault = client.open(&server.url("app.vault")).unwrap();
            let serial = vault.release().header().serial;
            assert!(serial >= highest);
            highest = serial;
            if serial == 1 { &old } else { &new }.assert_all(&vault);
        }
    }
}

#[test]
fn a_slow_server_is_heard_by_the_second_start_and_at_once_when_fetching_first() {
    let (server, url, mut client, old) = client_with_a_release();
    client.options.fallback_timeout = Duration::from_millis(100);
    let slow = Fault::Delay(Duration::from_millis(400));
    let new = old.changing(0);
    server.put("app.vault", new.pack());
    server.always(slow);
    client.gets(&url, &old);
    client.assert_notice("stalled");
    client.gets(&url, &new);
    server.script(move |_, reply| {
        reply.fail(403);
        reply.fault = Some(slow);
    });
    client.refuses(&url, ErrorKind::Io, "403");

    let (server, url, mut client, _) = client_with_a_release();
    (client.options.fallback_timeout, client.options.fetch) = (Duration::from_millis(100), First);
    server.always(slow);
    client.gets(&server.put("app.vault", new.pack()), &new);
    assert!(client.take_notices().is_empty(), "{url}");
}

#[test]
fn a_running_release_stays_where_a_latest_link_led() {
    let (old, server, client) = (App::of(4), Server::start(), Client::new(Lazy));
    let new = old.changing(2);
    server.put("1.vault", old.pack());
    server.put("2.vault", new.pack());
    let link = |target: &'static str| {
        server.script(move |request, reply| {
            if request.target == "/latest" {
                reply.redirect(target);
            }
        })
    };
    link("1.vault");
    let vault = client.open(&server.url("latest")).unwrap();
    link("2.vault");
    old.assert_all(&vault);
    client.gets(&server.url("latest"), &new);
}

#[test]
fn a_read_waits_out_an_outage_and_one_that_fails_is_reported() {
    let (app, mut client) = (App::of(4), Client::new(Lazy));
    let (server, url) = app.serve();
    client.options.outage_timeout = Duration::from_secs(300);
    let (heard, notices) = mpsc::channel();
    let is_away = Arc::new(AtomicBool::new(true));
    let away = is_away.clone();
    // The server is back once the application has been told that it is waiting.
    client.options.notify = Arc::new(move |notice| {
        heard.send(notice.to_owned()).unwrap();
        away.store(false, Ordering::Relaxed);
    });
    let vault = client.open(&url).unwrap();
    server.script(move |_, reply| {
        if is_away.load(Ordering::Relaxed) {
            reply.busy();
        }
    });
    app.assert_part(&vault, 2);
    assert!(
        notices
            .try_recv()
            .unwrap()
            .ends_with("waiting for up to 300s")
    );
    server.script(|_, reply| reply.fail(403));
    read(&vault, &part(3)).unwrap_err();
    assert!(
        notices
            .try_recv()
            .unwrap()
            .starts_with("a read by the application failed")
    );
}

#[test]
fn finishing_one_clone_leaves_the_cache_to_the_others() {
    let (app, mut client) = (App::of(2), Client::new(First));
    let ((_server, url), opener) = (app.serve(), client.opener());
    opener.clone().remote.finish();
    block_on(opener.open(&url)).unwrap();
    starts_offline(&mut client, &url, &app);
}

#[test]
fn fetch_prepares_an_offline_run_with_or_without_a_key() {
    let (old, sandbox) = (App::runnable(3), Sandbox::default());
    let (new, (server, url)) = (old.changing(2), old.serve());
    let keyless = || {
        let mut fetch = sandbox.classvault(&format!("fetch {url} --trust"));
        fetch.arg(example("signer.crt"));
        fetch
    };
    let offline = || {
        sandbox
            .open("run", &format!("{url} --offline -- {}", part(2)))
            .succeeds()
    };
    let printed = sandbox.open("fetch", url.as_str()).succeeds();
    assert_eq!(
        printed,
        format!("{url}: app, serial 1, ready to run offline\n")
    );

    let stranger = Readers::Keys(vec![ReaderKey::generate().unwrap().public()]);
    server.put(
        "app.vault",
        new.pack_with(&example(""), |it| it.readers = stranger),
    );
    keyless().succeeds();
    assert_eq!(offline(), old.printed(2) + "\n");
    server.put("app.vault", new.pack());
    keyless().succeeds();
    assert_eq!(offline(), new.printed(2) + "\n");

    sandbox
        .classvault(&format!("fetch {url}"))
        .fails(3, "not trusted");
    sandbox.write("a-file", "");
    let outcome = keyless().args(["--cache-dir", "a-file"]).outcome();
    assert_eq!((outcome.code, &*outcome.stdout), (Some(4), ""));
}

#[test]
fn a_service_uses_systemds_folders_unless_it_has_state_in_the_users() {
    let ((_server, url), sandbox) = (App::of(1).serve(), Sandbox::default());
    let as_service = |name: &str| {
        let mut fetch = sandbox.open("fetch", url.as_str());
        fetch.env("STATE_DIRECTORY", sandbox.path(format!("{name}/state")));
        fetch
            .env("CACHE_DIRECTORY", sandbox.path(format!("{name}/cache")))
            .succeeds();
        ["state/classvault/releases", "cache/classvault/blocks"]
            .map(|it| sandbox.path(name).join(it).exists())
    };
    assert_eq!(as_service("new"), [true, true]);
    sandbox.open("fetch", url.as_str()).succeeds();
    assert_eq!(as_service("old"), [false, false]);
}

#[test]
fn a_cache_and_rollback_record_of_format_1_still_count() {
    let (stored, mut client) = (project("tests/format-1"), Client::new(First));
    let folder = stored.join("client");
    for file in walkdir::WalkDir::new(&folder).into_iter().flatten() {
        if let Ok(bytes) = fs::read(file.path()) {
            let relative = file.path().strip_prefix(&folder).unwrap();
            client
                .sandbox
                .write(std::path::Path::new("home").join(relative), bytes);
        }
    }
    client.trusted = vec![stored.join("signer.crt")];
    client.options.offline = true;
    let url = Url::parse("http://127.0.0.1:8741/plain.vault").unwrap();
    assert_eq!(
        read(&client.open(&url).unwrap(), "a.txt").unwrap(),
        "alpha\n"
    );

    // A proxy stands in for the server at that port.
    let proxy = Server::start();
    let older = App::of(1).pack_with(&stored, |vault| vault.name = "vector".into());
    proxy.put("plain.vault", older);
    let mut fetch = client
        .sandbox
        .classvault(&format!("fetch {url} --cache-dir empty --trust"));
    fetch.arg(&client.trusted[0]).env("NO_PROXY", "other.test");
    fetch
        .env("http_proxy", proxy.url("").as_str())
        .fails(3, "has serial 1, and 7 was seen");
}

/// strace kills the process at each of the calls that order an update's writes.
#[cfg(feature = "test-servers")]
#[test]
fn a_kill_at_any_step_of_an_update_leaves_a_whole_release() {
    let mut outcomes = std::collections::BTreeSet::new();
    for call in ["fsync", "fdatasync", "flock", "/^rename"] {
        for nth in 1.. {
            let (server, url, mut client, old) = client_with_a_release();
            let new = old.changing(1);
            server.put("app.vault", new.pack());
            let mut strace = client.sandbox.command("strace");
            strace.args([
                "-f",
                "-o",
                "/dev/null",
                "-e",
                &format!("inject={call}:signal=KILL:when={nth}"),
            ]);
            let fetch = client.sandbox.open("fetch", url.as_str());
            if strace
                .arg(fetch.get_program())
                .args(fetch.get_args())
                .outcome()
                .code
                == Some(0)
            {
                break;
            }
            client.options.offline = true;
            let vault = client.open(&url).unwrap();
            let serial = vault.release().header().serial;
            if serial == 1 { &old } else { &new }.assert_all(&vault);
            outcomes.insert(serial);
        }
    }
    assert_eq!(outcomes, [1, 2].into());
}
