//! Updates that must not get in. After each, the old generation still answers.

use classvault_test_support::{Run, Sandbox, empty_class};

use crate::fixture::{Files, example_key, tampered};
use crate::host::Host;

/// Offers an update in `file` to a host whose greeter says "old", and gives the notes it led to.
#[track_caller]
fn refused(host: &mut Host, file: &str, reason: &str, cause: &str) -> String {
    host.forget();
    host.refuses(&format!("reload-from greeter {file}"), reason, cause);
    host.refuses("events", "REFUSED", cause);
    host.says("greet", "old");
    host.ask("notes")
}

fn serving_old(sandbox: &Sandbox, options: &str) -> Host {
    sandbox.write("g.vault", Files::greeter("old").vault("greeter", 5));
    let mut host = Host::start(sandbox, options);
    host.says("load g.vault", "greeter");
    host
}

#[test]
fn a_bad_vault_is_refused_before_any_of_its_code_runs() {
    let sandbox = Sandbox::default();
    sandbox.classvault("keygen stranger").succeeds();
    sandbox.classvault("keygen rival").succeeds();
    let mut host = serving_old(&sandbox, "trust=rival/signer.crt unsigned=yes");
    let new = || Files::greeter("new");
    let good = new().vault("greeter", 6);
    let by = |keys| new().vault_by(&sandbox.path(keys), "greeter", 6);
    let with = |files: Files| files.vault("greeter", 6);
    let java_class = empty_class("java.lang.Evil", "java.lang.Object");
    let in_jdk = |path| {
        with(
            new()
                .file(path, &*java_class)
                .manifest("Multi-Release: true"),
        )
    };
    for (update, reason, cause) in [
        (tampered(good.clone()), "DAMAGED", "changed after signing"),
        (good[..good.len() - 9].to_vec(), "DAMAGED", "is cut short"),
        (by("stranger"), "UNTRUSTED", "who is not trusted"),
        (
            by("rival"),
            "UNTRUSTED",
            "but the running greeter is signed by",
        ),
        (
            new().vault("other", 6),
            "UNTRUSTED",
            "is the plugin other, not greeter",
        ),
        (
            new().manifest("Plugin-Id: greeter").jar(),
            "UNTRUSTED",
            "is unsigned, but",
        ),
        (new().vault("greeter", 4), "STALE", "serial 4, and 5 was"),
        (
            new().vault("greeter", 5),
            "STALE",
            "differs from the release",
        ),
        (in_jdk("java/lang/Evil.class"), "PROHIBITED", "only the JDK"),
        (
            in_jdk("META-INF/versions/9/java/lang/Evil.class"),
            "PROHIBITED",
            "only the JDK",
        ),
        (
            with(new().manifest("Import-Package: a;version=x")),
            "DAMAGED",
            "its Import-Package",
        ),
        (
            with(new().provider("greeter.NeedsMore")),
            "UNFIT",
            "newer.Extra",
        ),
        (
            with(new().provider("greeter.Absent")),
            "UNFIT",
            "greeter.Absent",
        ),
    ] {
        sandbox.write("g.vault", update);
        assert_eq!(refused(&mut host, "g.vault", reason, cause), "", "{cause}");
    }
    refused(&mut host, "absent.vault", "UNAVAILABLE", "check the path");
    sandbox.write("g.vault", good);
    host.says("reload greeter", "ok");
    host.says("plugins", "greeter#2");
}

#[test]
fn an_update_that_throws_leaves_nothing_behind() {
    let sandbox = Sandbox::default();
    let mut host = serving_old(&sandbox, "");
    for (text, cause, notes) in [
        ("fail-new", "IllegalStateException: no new", "new fail-new"),
        ("fail-start", "no start", "new fail-start, start fail-start"),
        (
            "meddle",
            "while one is starting",
            "new meddle, start meddle",
        ),
    ] {
        sandbox.write("g.vault", Files::greeter(text).vault("greeter", 6));
        assert_eq!(refused(&mut host, "g.vault", "THREW", cause), notes);
    }
    let mut no_lifecycle = Files::greeter("fail-new");
    no_lifecycle
        .0
        .remove("META-INF/services/dev.classvault.Lifecycle");
    sandbox.write("g.vault", no_lifecycle.vault("greeter", 6));
    refused(&mut host, "g.vault", "THREW", "no new");
    host.says("retained 0", "");
}

#[test]
fn a_link_problem_passes_if_it_is_ignored_or_not_new() {
    let sandbox = Sandbox::default();
    let release = |serial| {
        let files = Files::greeter("new").provider("greeter.NeedsMore");
        sandbox.write("next.vault", files.vault("greeter", serial));
    };
    release(6);
    serving_old(&sandbox, "ignore=newer.*").says("reload-from greeter next.vault", "ok");
    let mut host = Host::start(&sandbox, "");
    host.says("load next.vault", "greeter");
    release(7);
    host.says("reload greeter", "ok");
}

#[test]
fn a_policy_that_lists_both_signers_lets_one_follow_the_other() {
    let sandbox = Sandbox::default();
    sandbox.classvault("keygen next").succeeds();
    std::fs::copy(example_key("signer.crt"), sandbox.path("first.crt")).unwrap();
    let policy = "[[signer]]\ncertificates = ['first.crt', 'next/signer.crt']\n";
    sandbox.write("policy.toml", policy);
    let mut host = serving_old(&sandbox, "trust=policy.toml");
    let update = Files::greeter("new").vault_by(&sandbox.path("next"), "greeter", 6);
    sandbox.write("g.vault", update);
    host.says("reload greeter", "ok");
    host.says("greet", "new");
}

#[test]
fn a_signed_jar_is_not_replaced_by_a_doctored_or_older_one() {
    let sandbox = Sandbox::default();
    let quick = "-J-XX:TieredStopAtLevel=1 -keystore keys.p12 -storepass changeit";
    let generate = format!("{quick} -genkeypair -keyalg EC -alias a -dname CN=Publisher");
    sandbox.tool("keytool", &generate).succeeds();
    sandbox
        .tool(
            "keytool",
            &format!("{quick} -exportcert -alias a -file a.crt"),
        )
        .succeeds();
    let signed = |file: &str, text, headers: &str| {
        let files = Files::greeter(text).manifest(&format!("Plugin-Id: greeter\n{headers}"));
        sandbox.write(file, files.jar());
        sandbox
            .tool("jarsigner", &format!("{quick} {file} a"))
            .succeeds();
    };
    signed("old.jar", "old", "Plugin-Version: 1.10");
    signed("older.jar", "older", "Plugin-Version: 1.9-SNAPSHOT");
    signed("new.jar", "new", "Plugin-Version: 2\nClass-Path: more.jar");
    let intruder = empty_class("greeter.Intruder", "java.lang.Object");
    let intruder = Files::default().file("greeter/Intruder.class", intruder);
    let doctor = |file: &str, added: &Files| {
        sandbox.write(file, sandbox.read("new.jar"));
        added.unpack(&sandbox, &format!("{file}.d"));
        sandbox
            .tool("jar", &format!("uf {file} -C {file}.d greeter"))
            .succeeds();
    };
    doctor("added.jar", &intruder);
    doctor(
        "changed.jar",
        &Files::default().file("greeter/text.txt", "changed"),
    );

    let mut strict = Host::start(&sandbox, "trust=a.crt");
    let mut lenient = Host::start(&sandbox, "trust=a.crt unsigned=yes");
    for (host, intrusion) in [(&mut strict, "UNTRUSTED"), (&mut lenient, "PROHIBITED")] {
        sandbox.write("more.jar", intruder.jar());
        host.says("load old.jar", "greeter");
        host.says("signer greeter greeter.Hello", "CN=Publisher");
        refused(host, "new.jar", intrusion, "more.jar");
        std::fs::remove_file(sandbox.path("more.jar")).unwrap();
        refused(host, "added.jar", "DAMAGED", "Intruder");
        refused(host, "changed.jar", "DAMAGED", "text.txt");
        refused(host, "older.jar", "STALE", "1.9-SNAPSHOT, older than");
        host.says("reload-from greeter new.jar", "ok");
        host.says("greet", "new");
    }
}
