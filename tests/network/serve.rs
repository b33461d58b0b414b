//! `classvault serve`.

use std::io::{Read, Write};
use std::net::TcpStream;

use classvault::Url;
use classvault_providers::remote::FetchMode::{First, Lazy};
use classvault_test_support::{Run, Running, Sandbox};

use crate::fixture::{App, Client};

/// Serves the sandbox's `www`.
pub fn serve(sandbox: &Sandbox) -> (Running, Url) {
    let mut server = sandbox.classvault("serve www --listen 127.0.0.1:0").start();
    let line = server.line();
    (
        server,
        Url::parse(line.strip_prefix("serving www at ").unwrap()).unwrap(),
    )
}

/// Sends a request as it is written, which no HTTP client would.
fn ask(server: &Url, request: &str, header: &str) -> String {
    let mut connection = TcpStream::connect(server.authority()).unwrap();
    write!(
        connection,
        "{request} HTTP/1.1\r\nhost: x\r\nconnection: close\r\n{header}\r\n"
    )
    .unwrap();
    let mut reply = String::new();
    connection.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn it_serves_ranges_and_validators() {
    let (old, sandbox) = (App::of(4), Sandbox::default());
    sandbox.write("www/a b/#1.txt", "0123456789");
    sandbox.write("www/app.vault", old.pack());
    let (_server, base) = serve(&sandbox);
    let part = ask(&base, "GET /a%20b/%231.txt?x", "range: bytes=2-4\r\n");
    assert!(
        part.starts_with("HTTP/1.1 206") && part.ends_with("\r\n234"),
        "{part}"
    );

    let (url, new) = (base.join("app.vault").unwrap(), old.changing(1));
    Client::new(Lazy).gets(&url, &old);
    let client = Client::new(First);
    client.gets(&url, &old);
    assert_eq!(client.gets(&url, &old), 0);
    sandbox.write("www/app.vault", new.pack());
    assert!(client.gets(&url, &new) < 160_000);
}

#[test]
fn nothing_outside_or_hidden_is_served() {
    let sandbox = Sandbox::default();
    for file in [
        "secret",
        "www-old/secret",
        "www/.secret",
        "www/.git/config",
        "www/sub/public",
    ] {
        sandbox.write(file, "content");
    }
    for (link, target) in [
        ("out", "../secret"),
        ("up", ".."),
        ("hidden", ".secret"),
        (".in", "sub"),
        ("in", "sub/public"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.path("www").join(link)).unwrap();
    }
    let (_server, base) = serve(&sandbox);
    let absolute = format!("/{}", sandbox.path("secret").display());
    for path in [
        "/../secret",
        "/%2e%2e/secret",
        "/..%2fsecret",
        "/sub/..%2f..%2fsecret",
        "/../www-old/secret",
        &absolute,
        "/.secret",
        "/%2esecret",
        "/.git/config",
        "/.in/public",
        "/out",
        "/up/secret",
        "/hidden",
        "/",
        "/sub",
        "/sub/public%00",
    ] {
        let reply = ask(&base, &format!("GET {path}"), "");
        assert!(reply.starts_with("HTTP/1.1 404"), "{path}: {reply}");
    }
    assert!(ask(&base, "GET /in", "").ends_with("\r\ncontent"));
    assert!(ask(&base, "DELETE /in", "").starts_with("HTTP/1.1 405"));
}

#[test]
fn it_explains_why_it_cannot_start() {
    let sandbox = Sandbox::default();
    sandbox.write("www/file", "");
    let (_server, base) = serve(&sandbox);
    sandbox
        .classvault(&format!("serve www --listen {}", base.authority()))
        .fails(4, "cannot listen");
    sandbox
        .classvault("serve www --listen 8080")
        .fails(2, "cannot listen");
    sandbox
        .classvault("serve www/file")
        .fails(4, "check the path");
    assert!(
        sandbox
            .classvault("serve --help")
            .succeeds()
            .contains("[default: 127.0.0.1:")
    );
}
