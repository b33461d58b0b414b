//! The commands and files in the README and the manual work as they are written.

use std::fs;

use classvault_test_support::manual::{self, Reader};
use classvault_test_support::{Run, Sandbox, project, zip};

const MAIN: &str = r#"package com.example;
public class Main {
    public static void main(String[] args) {
        System.out.println("Hello, " + (args.length > 0 ? args[0] : "world"));
    }
}"#;

/// A folder with `classes`, the same as `app.jar`, and the files of `keygen`.
pub fn with_application() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("src/com/example/Main.java", MAIN);
    sandbox.compile(&sandbox.path("src"), 8, &[], "classes");
    let jar = "cfe app.jar com.example.Main -C classes .";
    sandbox.tool("jar", jar).succeeds();
    sandbox.classvault("keygen .").succeeds();
    sandbox
}

fn follow(page: &str, sandbox: &Sandbox) -> String {
    Reader::new(sandbox).follow(page)
}

fn pack_application(sandbox: &Sandbox) {
    let keys = "--sign-key signer.key --sign-cert signer.crt --reader reader.pub";
    let mut pack = sandbox.classvault(&format!("pack app.jar -o app.vault {keys}"));
    pack.succeeds();
}

fn greetings(output: &str) -> Vec<&str> {
    let lines = output.lines();
    lines.filter_map(|it| it.strip_prefix("Hello, ")).collect()
}

#[test]
fn the_readme() {
    let sandbox = with_application();
    assert_eq!(greetings(&follow("README.md", &sandbox)), ["world"]);
}

#[test]
fn a_first_vault() {
    let output = follow("docs/guides/first-vault.md", &with_application());
    assert_eq!(greetings(&output), ["Ada", "world", "world"]);
}

#[test]
fn a_desktop_tool() {
    let sandbox = with_application();
    sandbox.classvault("keygen keys").succeeds();
    let output = Reader::new(&sandbox)
        .replacing("java.desktop", "java.base")
        .follow("docs/guides/desktop.md");
    assert_eq!(output.matches("brings its own Java").count(), 2, "{output}");
    assert_eq!(greetings(&output), ["Ada", "Grace"]);
}

#[cfg(feature = "test-token")]
#[test]
fn coming_from_a_jar_encryptor() {
    let output = follow("docs/guides/jar-encryptors.md", &with_application());
    assert_eq!(greetings(&output), ["world"]);
}

#[test]
fn a_whole_installation() {
    let sandbox = with_application();
    sandbox.write("dist/start.jar", sandbox.read("app.jar"));
    follow("docs/concepts/files.md", &sandbox);
    let mut run = sandbox.classvault("run dist.vault --trust signer.crt --key reader.key");
    assert_eq!(greetings(&run.succeeds()), ["world"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_faster_start() {
    let output = follow("docs/guides/training.md", &with_application());
    assert_eq!(greetings(&output), ["world"]);
}

#[test]
fn the_command_line() {
    let sandbox = with_application();
    pack_application(&sandbox);
    let output = follow("docs/reference/command-line.md", &sandbox);
    assert!(output.contains("unpacked/app.jar\n"), "{output}");
    let installed = |path| String::from_utf8(sandbox.read(format!("home/.local/share/{path}")));
    for (path, flag) in [
        ("man/man1/classvault-run.1", r"\-\-record\-profile"),
        ("bash-completion/completions/classvault", "--record-profile"),
        (
            "fish/vendor_completions.d/classvault.fish",
            "-l record-profile",
        ),
        ("zsh/site-functions/_classvault", "--record-profile"),
    ] {
        assert!(installed(path).unwrap().contains(flag), "{path}");
    }
}

#[test]
fn jars() {
    let sandbox = with_application();
    let store = "-keystore store -storepass password";
    for (tool, arguments) in [
        ("keytool", "-genkeypair -alias a -keyalg EC -dname CN=a"),
        ("keytool", "-exportcert -alias a -file publisher.crt"),
        ("jarsigner", "app.jar a"),
    ] {
        sandbox
            .tool(tool, &format!("{store} {arguments}"))
            .succeeds();
    }
    assert_eq!(
        greetings(&follow("docs/concepts/jars.md", &sandbox)),
        ["world"; 2]
    );
}

#[test]
fn network_delivery() {
    let sandbox = with_application();
    pack_application(&sandbox);
    let output = follow("docs/concepts/network.md", &sandbox);
    assert_eq!(greetings(&output), ["world"; 3]);
    assert!(output.contains("/app.vault  vault app, serial"), "{output}");
}

#[test]
fn a_configuration_file() {
    let sandbox = with_application();
    pack_application(&sandbox);
    sandbox.write(
        "app.toml",
        &manual::blocks("docs/reference/configuration.md", "toml")[0],
    );
    assert_eq!(
        greetings(&follow("docs/reference/configuration.md", &sandbox)),
        ["Ada"]
    );
}

#[test]
fn packing_a_plugin() {
    let sandbox = with_application();
    sandbox.write("greeter-1.0.jar", sandbox.read("app.jar"));
    sandbox.write("guava.jar", zip([("a.txt", "")]));
    let output = follow("docs/concepts/plugins.md", &sandbox);
    assert!(output.starts_with("greeter.vault: greeter, "), "{output}");
}

#[test]
fn pins() {
    let output = follow("docs/concepts/trust.md", &with_application());
    assert_eq!(greetings(&output), ["world"; 2]);
}

#[test]
fn the_policy_holds_its_signer_to_its_limits() {
    let sandbox = with_application();
    sandbox.write(
        "policy.toml",
        &manual::blocks("docs/concepts/trust.md", "toml")[0],
    );
    let signer = fs::read(project("keys-example/signer.crt")).unwrap();
    sandbox.write("publisher-2027.crt", signer);
    for other in ["publisher-2026.crt", "root-ca.crt", "timestamp-root.crt"] {
        sandbox.write(other, sandbox.read("signer.crt"));
    }
    sandbox.pack("app.jar -o a.vault --name shop").succeeds();
    let mut verify = sandbox.classvault("verify a.vault --trust policy.toml");
    verify.fails(3, "https://downloads.example.com/shop/");
}
