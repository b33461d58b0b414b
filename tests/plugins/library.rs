//! `classvault.jar` itself: its native library, its class loader and its packer.

use std::fs;

use classvault_test_support::{Run, Sandbox, class_path};

use crate::fixture::{Files, LIBRARY, example_key, serve, tampered};
use crate::host::Host;

#[test]
fn the_class_loader_opens_what_is_trusted_and_nothing_else() {
    let sandbox = Sandbox::default();
    let (_server, url) = serve(&sandbox);
    let vault = Files::greeter("remote").vault("greeter", 1);
    sandbox.write("site/g.vault", &vault);
    sandbox.write(
        "lib.vault",
        Files::default().classes("api/").lib("1").vault("lib", 1),
    );
    sandbox.write("bad.vault", tampered(vault));
    sandbox.write("plain.jar", Files::greeter("plain").jar());
    let mut host = Host::start(&sandbox, "parent=none");
    host.says(&format!("open both {url}/g.vault lib.vault"), "ok");
    host.says("class both greeter.Late", "own");
    host.says("class both api.Greeter", "own");
    host.says("class both java.lang.String", "jdk");
    host.says("resources both greeter/text.txt", "remote");
    host.says("path both greeter/text.txt", "remote");
    host.refuses(
        "open no bad.vault",
        "java.lang.SecurityException",
        "changed after signing",
    );
    host.refuses(
        "open no plain.jar",
        "java.lang.SecurityException",
        "plain.jar",
    );
    host.refuses(
        "open no absent.jar",
        "dev.classvault.SourceException",
        "check the path",
    );

    host.says("shut both", "ok");
    host.says(
        "class both api.Journal",
        "java.lang.ClassNotFoundException: api.Journal",
    );
    host.says("class both java.util.List", "jdk");
    host.says("resources both greeter/text.txt", "");
    host.ends();
}

#[test]
fn two_copies_of_the_library_keep_their_urls_apart_and_leave_no_file() {
    let sandbox = Sandbox::default();
    sandbox.write("one.vault", Files::greeter("one").vault("greeter", 1));
    sandbox.write("two.vault", Files::greeter("two").vault("greeter", 1));
    let mut host = Host::start(&sandbox, "");
    host.says("load one.vault", "greeter");
    host.says("copy greeter two.vault", "one, two");
    assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_copy_of_the_library_is_collected_with_its_web_application() {
    let sandbox = Sandbox::default();
    sandbox.write("g.vault", Files::greeter("read").vault("greeter", 1));
    let mut container = Host::program(&sandbox, "", "host.Undeployment");
    container.args(["signer.crt", "reader.key"].map(example_key));
    let printed = container.arg("g.vault").succeeds();
    assert_eq!(printed, "read\ncollected\n".repeat(2));
}

#[test]
fn an_application_in_a_vault_can_bundle_the_library() {
    let sandbox = Sandbox::default();
    Files::default().lib("host's").unpack(&sandbox, "host");
    let mut pack = sandbox.pack("-o host.vault --main host.Driver");
    pack.arg(Host::classes(&sandbox)).arg(&*LIBRARY).succeeds();
    sandbox.write("app.vault", Files::app().lib("app's").vault("app", 1));
    let run = sandbox.open("run", "host.vault -J -XX:TieredStopAtLevel=1 --");
    let mut host = Host::start_with(run, "delegation=CHILD_FIRST share=api");
    host.says("load app.vault", "app");
    host.says("reload app", "ok");
    host.says("greet", "app on app's");
    host.says("resources app lib/version.txt", "app's, host's");
}

#[test]
fn an_unusable_temporary_folder_is_named_with_its_remedy() {
    let sandbox = Sandbox::default();
    let error = Host::java(&sandbox, "-Dclassvault.tmpdir=absent")
        .outcome()
        .stderr;
    assert!(
        error.contains("absent: cannot load classvault from here"),
        "{error}"
    );
    assert!(error.contains("set -Dclassvault.tmpdir"), "{error}");
}

#[test]
fn the_packer_makes_what_the_command_line_opens() {
    let sandbox = Sandbox::default();
    for file in ["signer.key", "signer.crt"] {
        fs::copy(example_key(file), sandbox.path(file)).unwrap();
    }
    sandbox.write("secret", "a long enough passphrase\r\n");
    Files::greeter("packed").unpack(&sandbox, "classes");
    sandbox.write("classes/left-here", "another passphrase");
    let mut host = Host::start(&sandbox, "passphrase=secret");
    let (pack, usage) = (
        "pack p.vault signer.key signer.crt classes",
        "java.lang.IllegalArgument",
    );
    host.refuses(pack, usage, "has no readers");
    host.refuses(&format!("{pack} classes/left-here"), usage, "is a secret");
    host.says(&format!("{pack} secret"), "ok");
    sandbox
        .open("verify", "p.vault --passphrase-file secret")
        .succeeds();
    host.says("load p.vault", "packed");
    host.says("greet", "packed");
}

#[cfg(unix)]
#[test]
fn the_library_opens_more_jars_than_the_soft_limit_on_descriptors() {
    use classvault_test_support::zip;
    let sandbox = Sandbox::default();
    for file in ["signer.key", "signer.crt"] {
        fs::copy(example_key(file), sandbox.path(file)).unwrap();
    }
    let mut manifest = String::from("Class-Path: \n");
    for n in 0..1200 {
        sandbox.write(
            format!("{n}.jar"),
            zip([(format!("{n}.txt"), n.to_string())]),
        );
        manifest += &format!("  {n}.jar\n");
    }
    sandbox.write("all.jar", zip([("META-INF/MANIFEST.MF", manifest)]));
    sandbox.write("secret", "a long enough passphrase");
    let (java, mut limited) = (Host::java(&sandbox, ""), sandbox.command("sh"));
    limited.args(["-c", "ulimit -Sn 1024 && exec \"$@\"", "sh"]);
    limited.arg(java.get_program()).args(java.get_args());
    let mut host = Host(limited.start());
    host.says("open all all.jar", "ok");
    host.says("resources all 1199.txt", "1199");
    host.says("pack p.vault signer.key signer.crt all.jar secret", "ok");
    let listing = sandbox
        .open("inspect", "p.vault --passphrase-file secret")
        .succeeds();
    assert!(listing.contains("1199.jar"), "{listing}");
}

/// Setting them up takes a JVM longer than all the rest of a first load.
#[test]
fn a_first_load_needs_no_lambda() {
    let sandbox = Sandbox::default();
    sandbox.write("lib.vault", Files::default().lib("1").vault("lib", 1));
    let source = "import java.nio.file.Paths; class First { public static void main(String[] keys) {
        dev.classvault.PluginHost.builder().trust(Paths.get(keys[0])).key(Paths.get(keys[1])).build()
            .load(Paths.get(\"lib.vault\")); } }";
    sandbox.write("first/First.java", source);
    let classes = sandbox.compile(
        &sandbox.path("first"),
        8,
        std::slice::from_ref(&LIBRARY),
        "classes",
    );
    let mut java = sandbox.tool("java", "-verbose:class -cp");
    java.arg(class_path([&classes, &LIBRARY])).arg("First");
    let loaded = java
        .args(["signer.crt", "reader.key"].map(example_key))
        .succeeds();
    assert!(loaded.contains("PluginLoader"));
    let is_ours = |line: &&str| line.contains(" dev.classvault.") && line.contains("$$Lambda");
    assert_eq!(loaded.lines().find(is_ours), None);
}
