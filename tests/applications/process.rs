//! The process around the application: its JVM, its crashes and its traces on disk.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use classvault_test_support::{Jdk, Run, Sandbox, empty_class};

use crate::support::{as_under_java, compile, run, ship};

fn shipped() -> Sandbox {
    let sandbox = Sandbox::default();
    compile(&sandbox, "limits", 8, &[]);
    ship(&sandbox, "limits", "Main-Class: limits.Main");
    sandbox
}

#[test]
fn a_native_crash_gets_hotspots_report() {
    let mut sandbox = shipped();
    for jdk in Jdk::standard_and_newest() {
        sandbox.jdk = jdk;
        let mut command = sandbox.open("run", "limits.vault -J -XX:-CreateCoredumpOnCrash -J");
        let mut process = command
            .args(["-XX:OnError=touch told-%p", "--", "crash"])
            .start();
        let (id, outcome) = (process.id(), process.finish());
        assert!(
            outcome.stdout.contains("A fatal error has been detected"),
            "{outcome:?}"
        );
        assert!(sandbox.path(format!("hs_err_pid{id}.log")).exists());
        assert!(sandbox.path(format!("told-{id}")).exists());
    }
}

#[test]
fn hotspots_counters_are_on_disk_only_where_nothing_is_decrypted() {
    let sandbox = shipped();
    let has_file = |mut command: Command| {
        let mut process = command.args(["--", "wait"]).start();
        assert_eq!(process.line(), "ready");
        let mapped = fs::read_to_string(format!("/proc/{}/maps", process.id())).unwrap();
        let version = sandbox
            .tool("jcmd", &format!("{} VM.version", process.id()))
            .succeeds();
        assert!(version.contains("JDK"), "{version}");
        assert_eq!(process.finish().code, Some(0));
        mapped.contains("hsperfdata")
    };
    assert!(!has_file(sandbox.open("run", "limits.vault")));
    assert!(has_file(
        sandbox.open("run", "limits.vault -J -XX:-PerfDisableSharedMem")
    ));
    assert!(has_file(sandbox.open("run", "limits.jar --allow-unsigned")));
}

#[test]
fn a_security_manager_restricts_the_application_and_not_its_loader() {
    let mut sandbox = shipped();
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.release < 24) {
        sandbox.jdk = jdk;
        let output = as_under_java(&sandbox, "limits", "-Djava.security.manager", "guarded");
        assert_eq!(output, "limits.Main$Late\n202\n202\ntrue\ndenied\n");
        let mut plain = sandbox.classvault("run limits.jar -J -Djava.security.manager -- guarded");
        assert_eq!(plain.succeeds(), output);
    }
}

#[test]
fn the_smallest_thread_loads_classes() {
    let mut sandbox = shipped();
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        assert_eq!(
            as_under_java(&sandbox, "limits", "", "small"),
            "class limits.Main$Late\n"
        );
    }
}

#[test]
fn the_exit_code_follows_an_exceptions_cause_and_not_its_text() {
    let sandbox = shipped();
    sandbox.write(
        "evil/java/evil/A.class",
        empty_class("java.evil.A", "java.lang.Object"),
    );
    let command = |how| {
        run(
            &sandbox,
            "",
            &format!("limits.vault --class-path evil -- refused {how}"),
        )
    };
    command("cause").fails(3, "java.evil.A");
    assert_eq!(command("text").outcome().code, Some(1));
}

#[test]
fn the_java_on_the_path_may_be_a_shim() {
    let sandbox = shipped();
    let java = sandbox.jdk.program("java");
    let shim = sandbox.write(
        "shims/java",
        format!("#!/bin/sh\nexec '{}' \"$@\"\n", java.display()),
    );
    fs::set_permissions(shim, fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = run(&sandbox, "", "limits.vault -- wait");
    command
        .env_remove("JAVA_HOME")
        .env("PATH", sandbox.path("shims"));
    assert_eq!(command.succeeds(), "ready\n");
}

#[test]
fn a_jvm_that_cannot_run_the_application_is_named() {
    let sandbox = Sandbox::default();
    let mut class = empty_class("New", "java.lang.Object");
    class[7] = 44 + 99;
    sandbox.write("app/New.class", class);
    let command = |more| sandbox.classvault(&format!("run --class-path app --main New {more}"));
    command("").fails(2, "New: needs Java 99, and this is Java ");

    sandbox.write("j9/release", "JAVA_VERSION=\"21.0.1\"");
    sandbox.write("j9/lib/j9vm/libjvm.so", "");
    command("--java-home j9").fails(2, "is an OpenJ9 JVM");
}
