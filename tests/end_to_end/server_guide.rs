//! The recipes for a Spring Boot server, as far as they go without systemd, Docker and Kubernetes.

use std::fs;
use std::process::Command;

use classvault_test_support::boot::{self, Server};
use classvault_test_support::manual::{self, Reader};
use classvault_test_support::{Run, Sandbox, executable};

const PAGE: &str = "docs/guides/spring-boot.md";

/// The rest of the line that has `key`.
fn after<'a>(text: &'a str, key: &str) -> &'a str {
    text.split_once(key).expect(key).1.lines().next().unwrap()
}

/// Asks the server for a page, stops it, and gives its exit code.
fn visit(command: &mut Command) -> Option<i32> {
    let mut server = Server::start(command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"));
    assert_eq!(server.get("/greeting").body, "Good day");
    server.process.signal("TERM");
    server.process.finish().code
}

#[test]
fn the_unit_the_image_and_the_pod_start_the_server() {
    let sandbox = Sandbox::default();
    let jar = fs::read(boot::small("4.0.0", "jar")).unwrap();
    sandbox.write("target/shop.jar", jar);
    sandbox.classvault("keygen keys").succeeds();
    let keys = sandbox.path("keys").display().to_string();
    let mut reader = Reader::new(&sandbox);
    reader
        .replacing("/usr/local/bin/classvault", executable().to_str().unwrap())
        .replacing("/opt/shop/shop.vault", "shop.vault")
        .replacing("/opt/shop", &keys)
        .replacing("/etc/shop", &keys)
        .follow(PAGE);

    let mut verify = sandbox.command("systemd-analyze");
    let verdict = verify.args(["verify", "./shop.service"]).outcome();
    assert_eq!(verdict.code, Some(0), "{}", verdict.stderr);
    assert!(
        !verdict.stderr.contains("shop.service"),
        "{}",
        verdict.stderr
    );
    let unit = String::from_utf8(sandbox.read("shop.service")).unwrap();
    let unit = unit.replace("\\\n", "");
    let mut service = reader.command(&format!("exec {}", after(&unit, "ExecStart=")));
    let code = visit(service.env("CREDENTIALS_DIRECTORY", &keys));
    assert_eq!(code, after(&unit, "SuccessExitStatus=").parse().ok());

    let arguments = |language, key| {
        let block = &manual::blocks(PAGE, language)[0];
        let list: Vec<String> = serde_json::from_str(after(block, key)).unwrap();
        list.join(" ")
    };
    let image = format!("exec {}", arguments("dockerfile", "ENTRYPOINT"));
    let key = String::from_utf8(sandbox.read("keys/reader.key")).unwrap();
    visit(reader.command(&image).env("CLASSVAULT_KEY", key));
    visit(&mut reader.command(&format!("{image} {}", arguments("yaml", "args:"))));
}
