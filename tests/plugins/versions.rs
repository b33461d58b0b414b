//! A lower version replaces a higher one only when its publisher says so.

use classvault_test_support::{Run, Sandbox};

use crate::fixture::{Files, example_key, publish};
use crate::host::Host;

/// With its version where Maven puts it, beside that of a library that is inside the JAR.
fn release(version: &str, serial: u64) -> Vec<u8> {
    let files = Files::greeter(version)
        .file("META-INF/maven/a.b/library/pom.properties", "version=99")
        .file(
            "META-INF/maven/c.d/greeter/pom.properties",
            format!("version={version}"),
        );
    files.vault("greeter", serial)
}

#[test]
fn a_late_fix_to_an_old_version_is_refused_and_a_deliberate_rollback_is_not() {
    let sandbox = Sandbox::default();
    sandbox.write("two.vault", release("2.0", 2));
    sandbox.write("fix.vault", release("1.1", 3));
    sandbox.write("early.vault", release("2.0-SNAPSHOT", 4));
    let mut host = Host::start(&sandbox, "");
    host.says("load two.vault", "greeter");
    host.says("plugins", "greeter#1 2.0");
    let cause = "has version 1.1, older than the running greeter's 2.0";
    host.refuses("reload-from greeter fix.vault", "STALE", cause);
    host.refuses(
        "reload-from greeter early.vault",
        "STALE",
        "pack that vault again",
    );
    let mut pack = sandbox.pack("fix.vault --serial 5 -o back.vault --key");
    pack.arg(example_key("reader.key")).succeeds();
    host.says("reload-from greeter back.vault", "ok");
    host.says("plugins", "greeter#2 1.1");
}

#[test]
fn a_folder_gives_the_same_release_after_a_restart() {
    let sandbox = Sandbox::default();
    let restarted = |version| {
        let mut host = Host::start(&sandbox, "");
        host.says("watch plugins", "ok");
        host.says("plugins", &format!("greeter#1 {version}"));
        host.forget();
        host
    };
    sandbox.write("plugins/one.vault", release("1.0", 1));
    sandbox.write("plugins/two.vault", release("2.0", 2));
    let mut host = restarted("2.0");
    publish(&sandbox, "plugins/fix.vault", release("1.1", 3));
    host.refuses("event", "REFUSED", "has version 1.1");
    let mut host = restarted("2.0");
    let mut pack = sandbox.pack("plugins/one.vault --serial 4 -o plugins/back.vault --key");
    pack.arg(example_key("reader.key")).succeeds();
    host.says("event", "SWAPPED greeter");
    host.says("greet", "1.0");
    restarted("1.0");
    publish(&sandbox, "plugins/next.vault", release("1.2", 5));
    restarted("1.2");
}
