//! Proxies, logins and the commands that only look, through the executable.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use classvault_providers::remote::FetchMode::First;
use classvault_test_support::{Run, Sandbox};

use crate::fixture::{App, Client};
use crate::server::Server;

#[test]
fn a_proxy_gets_its_login_and_no_proxy_bypasses_it() {
    let (app, sandbox) = (App::of(1), Sandbox::default());
    let ((proxy, _), (origin, url)) = (app.serve(), app.serve());
    proxy.script(|request, reply| {
        if request.header("proxy-authorization") != Some("Basic bWU6c2VjcmV0") {
            reply.fail(407);
        }
    });
    let through = |login: &str, except: &str| {
        let mut verify = sandbox.open("verify", url.as_str());
        verify
            .env("http_proxy", format!("http://{login}@{}", proxy.address))
            .env("NO_PROXY", except);
        verify
    };
    through("me:secret", "other.test").succeeds();
    assert_eq!(proxy.take_log()[0].target, url.as_str());
    through("me:wrong", "other.test").fails(4, "407");
    assert!(origin.take_log().is_empty());
    through("me:wrong", "other.test,127.0.0.1").succeeds();
    assert_eq!(origin.take_log()[0].header("proxy-authorization"), None);
}

#[test]
fn every_command_takes_a_login_from_a_file_or_the_environment() {
    let ((server, url), sandbox) = (App::runnable(1).serve(), Sandbox::default());
    server.script(|request, reply| {
        if request.header("authorization") != Some("Bearer secret") {
            reply.fail(401);
        }
    });
    sandbox
        .open("verify", url.as_str())
        .fails(4, "--credentials-file");
    sandbox.write("login", "\u{feff}# ours\r\n\r\nBearer secret\r\n");
    for (command, rest) in [
        ("verify", ""),
        ("inspect", ""),
        ("unpack", "-o out"),
        ("run", ""),
    ] {
        sandbox
            .open(command, &format!("{url} {rest} --credentials-file login"))
            .succeeds();
    }
    let mut repack = sandbox.pack(&format!("{url} -o again.vault --serial 2 --key"));
    repack.arg(crate::fixture::example("reader.key"));
    repack
        .env("CLASSVAULT_CREDENTIALS", "bearer secret")
        .succeeds();
}

#[test]
fn verify_sees_the_server_and_not_the_cache() {
    let (app, server, client) = (App::of(2), Server::start(), Client::new(First));
    let mut bytes = app.pack().to_vec();
    let url = server.put("app.vault", bytes.clone());
    client.gets(&url, &app);
    client.sandbox.open("verify", url.as_str()).succeeds();
    server.put("app.vault", [&bytes[..], b"x"].concat());
    client
        .sandbox
        .open("verify", url.as_str())
        .fails(3, "has bytes appended");
    *bytes.last_mut().unwrap() ^= 1;
    server.put("app.vault", bytes);
    client
        .sandbox
        .open("verify", url.as_str())
        .fails(3, "changed after signing");
}

#[test]
fn inspect_asks_for_the_signed_header_alone_and_records_nothing() {
    let ((server, url), sandbox) = (App::of(4).serve(), Sandbox::default());
    assert!(
        sandbox
            .classvault(&format!("inspect {url}"))
            .succeeds()
            .contains("unverified")
    );
    let ranges: Vec<_> = server
        .take_log()
        .iter()
        .map(|request| request.range())
        .collect();
    assert_eq!(ranges, [Some((0, Some(32_767)))]);
    assert!(!sandbox.path("home").exists());
}

#[test]
fn unusable_network_flags_are_usage_errors() {
    let (sandbox, url) = (Sandbox::default(), Server::start().url("app.vault"));
    sandbox.write("junk", "hunter2");
    for (flags, message) in [
        (
            "--credentials-file junk",
            "junk, line 1: holds no credentials",
        ),
        (
            "--client-cert junk",
            "junk: is text with no key or certificate",
        ),
        ("--tls-roots junk", "junk"),
        ("--mirror junk", "is not on a server"),
    ] {
        sandbox
            .open("verify", &format!("{url} {flags}"))
            .fails(2, message);
    }
}

#[test]
fn a_socks_proxy_is_used() {
    let ((origin, _), sandbox) = (App::of(1).serve(), Sandbox::default());
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5h://{}", proxy.local_addr().unwrap());
    // RFC 1928, with no authentication. Whatever name is asked for, it leads to the origin.
    thread::spawn(move || {
        let mut client = proxy.accept()?.0;
        for answer in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            assert!(client.read(&mut [0; 300])? > 0);
            client.write_all(answer)?;
        }
        let mut server = TcpStream::connect(origin.address)?;
        let (mut from, mut to) = (server.try_clone()?, client.try_clone()?);
        thread::spawn(move || io::copy(&mut from, &mut to));
        io::copy(&mut client, &mut server).map(|_| origin)
    });
    // Nothing listens on that port, so only the proxy can answer.
    let mut verify = sandbox.open("verify", "http://localhost:1/app.vault");
    verify
        .env("all_proxy", address)
        .env("NO_PROXY", "other.test")
        .succeeds();
}
