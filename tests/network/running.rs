//! Applications in a real JVM.

use std::fs;
use std::process::Command;

use classvault::Url;
use classvault_providers::remote::FetchMode::Background;
use classvault_test_support::{Run, Sandbox, empty_class, executable};

use crate::fixture::{App, Client, PART_BYTES, eventually, example, part, signed_header};
use crate::server::{Fault, Server};

fn run(sandbox: &Sandbox, location: &str, rest: &str) -> Command {
    sandbox.open(
        "run",
        &format!("{location} -J -XX:TieredStopAtLevel=1 -J -XX:+UseSerialGC {rest}"),
    )
}

/// The arguments that make `Reads` read these parts, and what it then prints.
fn reading(app: &App, parts: impl Iterator<Item = usize>) -> (String, String) {
    let (names, lines): (String, String) = parts
        .map(|n| (format!(" {}", part(n)), app.printed(n) + "\n"))
        .unzip();
    (format!("--{names}"), lines)
}

fn with_late_class(parts: usize) -> App {
    let mut app = App::runnable(parts);
    app.entries.insert(
        "late/Late.class".into(),
        empty_class("late.Late", "java.lang.Object").into(),
    );
    app
}

#[test]
fn a_recorded_profile_makes_one_request_do_and_exit_keeps_what_came() {
    let (app, sandbox, server) = (App::runnable(20), Sandbox::default(), Server::start());
    sandbox.write("plain.vault", app.pack());
    let (arguments, printed) = reading(&app, [18, 2, 11].into_iter());
    run(
        &sandbox,
        "plain.vault",
        &format!("--record-profile profile {arguments}"),
    )
    .succeeds();
    sandbox
        .pack("plain.vault -o app.vault --serial 2 --profile profile --key")
        .arg(example("reader.key"))
        .succeeds();
    let url = server.put("app.vault", sandbox.read("app.vault"));
    // Nothing after the start-up chunks ever comes, and the program does not wait for it.
    server.always(Fault::StallAfter(3 * PART_BYTES + 20_000));
    let outcome = run(
        &sandbox,
        url.as_str(),
        &format!("--timeout 600 --stats {arguments}"),
    )
    .outcome();
    assert_eq!(outcome.stdout, printed, "{}", outcome.stderr);
    assert!(
        outcome.stderr.contains("bytes fetched 470000"),
        "{}",
        outcome.stderr
    );
    assert_eq!(server.take_log().len(), 1);
    assert_eq!(
        run(&sandbox, url.as_str(), &format!("--offline {arguments}")).succeeds(),
        printed
    );

    server.always(Fault::Hang);
    let outcome = run(
        &sandbox,
        url.as_str(),
        &format!("--timeout 600 {arguments}"),
    )
    .outcome();
    assert_eq!(outcome.stdout, printed);
    assert!(
        outcome
            .stderr
            .contains("stalled for 2.0s; using the cached release"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn an_outage_is_not_a_missing_class_or_resource() {
    let (app, sandbox) = (with_late_class(3), Sandbox::default());
    let (server, url) = app.serve();
    let mut running = run(
        &sandbox,
        url.as_str(),
        "--fetch lazy --outage-timeout 0 -- Reads",
    )
    .start();
    assert_eq!(running.line(), "Reads");
    server.script(|_, reply| {
        reply.fail(503);
        reply.headers.push(("retry-after", "3600".into()));
    });
    for name in ["late.Late", &part(1)] {
        running.send(name);
        let failure = running.line();
        assert!(
            failure.contains("503")
                && !failure.contains("NotFound")
                && !failure.contains("NoClassDef"),
            "{failure}"
        );
    }
    running.send("late.Absent");
    assert!(
        running
            .line()
            .starts_with("java.lang.ClassNotFoundException")
    );
    server.behave();
    running.send("late.Late");
    assert_eq!(running.line(), "late.Late");
}

#[test]
fn a_vault_replaced_on_the_server_or_on_disk_never_mixes_releases() {
    let (old, sandbox) = (App::runnable(3), Sandbox::default());
    let (new, (server, url)) = (old.changing(1).pack(), old.serve());
    let replacements: [(&str, &dyn Fn(), &str); 3] = [
        (
            url.as_str(),
            &|| drop(server.put("app.vault", new.clone())),
            "was replaced on the server",
        ),
        (
            "a.vault",
            &|| drop(sandbox.write("a.vault", &new)),
            "changed after signing",
        ),
        (
            "a.vault",
            &|| fs::rename(sandbox.write("b.vault", &new), sandbox.path("a.vault")).unwrap(),
            &old.printed(1),
        ),
    ];
    for (location, replace, expected) in replacements {
        sandbox.write("a.vault", old.pack());
        let mut running = run(&sandbox, location, "--fetch lazy -- Reads").start();
        running.line();
        replace();
        running.send(&part(1));
        let line = running.line();
        assert!(line.contains(expected), "{line}");
    }
}

#[test]
fn the_application_inherits_no_login_or_truststore_password() {
    let ((server, url), sandbox) = (App::runnable(0).serve(), Sandbox::default());
    let names = [
        "CLASSVAULT_CREDENTIALS",
        "CLASSVAULT_TRUSTSTORE_PASSWORD",
        "OTHER",
    ];
    let mut command = run(&sandbox, url.as_str(), "--");
    command
        .args(names.map(|name| format!("${name}")))
        .envs(names.map(|name| (name, "bearer x")));
    assert_eq!(command.succeeds(), "null\nnull\nbearer x\n");
    assert_eq!(
        server.take_log()[0].header("authorization"),
        Some("Bearer x")
    );
}

#[test]
fn a_dead_server_and_a_rollback_have_their_exit_codes() {
    let (old, sandbox) = (App::runnable(1), Sandbox::default());
    // A port that is taken, and on which nothing listens.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let dead = Url::parse(&format!(
        "http://{}/app.vault",
        socket.local_addr().unwrap()
    ))
    .unwrap();
    run(&sandbox, dead.as_str(), "").fails(4, "cannot be reached");
    let (server, url) = old.changing(0).serve();
    run(
        &sandbox,
        dead.as_str(),
        &format!("--mirror {}", server.url("")),
    )
    .succeeds();
    run(&sandbox, url.as_str(), "").succeeds();
    server.put("app.vault", old.pack());
    sandbox.classvault("cache clean").succeeds();
    run(&sandbox, url.as_str(), "").fails(3, "rolled back");
}

#[test]
fn a_full_disk_leaves_no_partial_file_and_stops_nothing() {
    let (app, client) = (App::runnable(3), Client::new(Background));
    let (_server, url) = app.serve();
    let (arguments, printed) = reading(&app, 0..3);
    // A limit on file size fails writes halfway, as a full disk does.
    let mut limited = client.sandbox.command("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "sh"])
        .arg(executable());
    let outcome = limited
        .args(run(&client.sandbox, url.as_str(), &arguments).get_args())
        .outcome();
    assert_eq!((outcome.code, &outcome.stdout), (Some(0), &printed));
    assert!(
        outcome.stderr.lines().count() == 1 && outcome.stderr.contains("without the cache"),
        "{}",
        outcome.stderr
    );
    // The record, the index and the chunk with the class.
    assert_eq!(client.cache().usage().unwrap().files, 3);
    client.gets(&url, &app);
}

#[test]
fn twenty_processes_share_a_cache_through_kills_and_a_bad_server() {
    const PARTS: usize = 60;
    let (app, client) = (App::runnable(PARTS), Client::new(Background));
    let (server, vault) = (Server::start(), app.pack());
    let url = server.put("app.vault", vault.clone());
    let mut random = fastrand::Rng::with_seed(5);
    server.script(move |request, reply| match request.number % 15 {
        0 => reply.fault = Some(Fault::CutAfter(random.usize(..=reply.body.len()))),
        5 => reply.fail(503),
        10 => reply.fault = Some(Fault::Drop),
        _ => {}
    });
    let start = |number: usize| {
        let (arguments, printed) = reading(
            &app,
            (0..PARTS).map(|n| (n * 7 + number * 3) % PARTS).take(20),
        );
        let mode = ["background", "lazy", "first", "background"][number % 4];
        (
            run(
                &client.sandbox,
                url.as_str(),
                &format!("--fetch {mode} {arguments}"),
            )
            .start(),
            printed,
        )
    };
    let mut survivors = Vec::new();
    for number in 0..20 {
        if number % 4 == 0 {
            // An empty cache makes it write, and it is killed as soon as blocks appear.
            client.cache().clean().unwrap();
            let process = start(number);
            eventually("a write", || client.cached_blocks().len() > 2);
            drop(process);
        } else {
            survivors.push(start(number));
        }
    }
    for (mut process, printed) in survivors {
        let outcome = process.finish();
        assert_eq!(
            (outcome.code, outcome.stdout),
            (Some(0), printed),
            "{}",
            outcome.stderr
        );
    }
    let (arguments, printed) = reading(&app, 0..PARTS);
    assert_eq!(
        run(&client.sandbox, url.as_str(), &arguments).succeeds(),
        printed
    );
    assert_eq!(
        client.cached_blocks().len(),
        signed_header(&vault).header().blocks.len()
    );
}
