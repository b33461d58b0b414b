//! A full stack, heap or metaspace is an error that Java can catch, under each kind of loader.

use std::path::PathBuf;
use std::slice;

use classvault_test_support::{Jdk, Run, Sandbox, class_path, empty_class, project};

use crate::fixture::{Files, LIBRARY, example_key};

/// Writes `made.jar` and `made.vault`, and compiles the probe.
fn prepared() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::default();
    let mut files = Files::default()
        .file("made/small.txt", "text")
        .file("made/large.txt", "text".repeat(300_000));
    for number in 0..40 {
        let class = empty_class(&format!("made.p{number}.Empty"), "java.lang.Object");
        files = files.file(&format!("made/p{number}/Empty.class"), class);
    }
    sandbox.write("made.jar", files.jar());
    sandbox.write("made.vault", files.vault("made", 1));
    let sources = project("tests/plugins/exhaustion");
    let probe = sandbox.compile(&sources, 8, slice::from_ref(&LIBRARY), "probe");
    (sandbox, probe)
}

fn survives(what: &str, limit: &str, jdks: Vec<Jdk>) {
    let (mut sandbox, probe) = prepared();
    let options = format!("{limit} -Dany.jar=made.jar -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    for jdk in jdks {
        sandbox.jdk = jdk;
        let mut launcher = sandbox.open("run", "made.vault --class-path probe --main probe.Main");
        launcher.args(options.split(' ').flat_map(|option| ["-J", option]));
        launcher.args(["--", what]);
        let [loader, host] = ["loader", "host"].map(|kind| {
            let mut java = sandbox.tool("java", &options);
            java.arg("-cp").arg(class_path([&*LIBRARY, &probe]));
            java.args(["probe.Main", what, kind, "made.vault"]);
            java.args(["signer.crt", "reader.key"].map(example_key));
            java
        });
        for mut command in [launcher, loader, host] {
            let outcome = command.outcome();
            let result = (outcome.code, &*outcome.stdout);
            assert_eq!(
                result,
                (Some(0), "survived\n"),
                "{}{command:?}",
                outcome.stderr
            );
        }
    }
}

#[test]
fn classes_and_resources_load_at_every_depth_near_the_stacks_end() {
    survives(
        "stack",
        "-Xss512k -XX:MaxJavaStackTraceDepth=40",
        Jdk::all(),
    );
}

#[test]
fn a_signed_jar_opens_at_every_depth_near_the_stacks_end() {
    let (sandbox, probe) = prepared();
    let store = "-J-XX:TieredStopAtLevel=1 -keystore keys.p12 -storepass password";
    for (tool, arguments) in [
        ("keytool", "-genkeypair -alias a -keyalg EC -dname CN=a"),
        ("keytool", "-exportcert -alias a -file a.crt"),
        ("jarsigner", "made.jar a"),
    ] {
        sandbox
            .tool(tool, &format!("{store} {arguments}"))
            .succeeds();
    }
    for (kind, stack) in [
        ("loader", 512),
        ("loader", 256),
        ("host", 512),
        ("host", 256),
    ] {
        let mut java = sandbox.tool("java", &format!("-Xss{stack}k -Dany.jar=made.jar -cp"));
        java.arg(class_path([&*LIBRARY, &probe]));
        java.args(["probe.Main", "opening", kind, "made.jar", "a.crt"]);
        eprintln!("{kind} with a stack of {stack} KiB");
        assert_eq!(java.arg(example_key("reader.key")).succeeds(), "survived\n");
    }
}

#[test]
fn a_full_heap_is_an_out_of_memory_error() {
    survives("heap", "-Xmx8m -XX:MaxDirectMemorySize=64k", Jdk::all());
}

#[test]
fn a_full_metaspace_is_an_out_of_memory_error() {
    survives(
        "metaspace",
        "-XX:MaxMetaspaceSize=16m",
        Jdk::standard_and_newest(),
    );
}

#[test]
fn a_program_can_read_why_a_loader_failed() {
    let (sandbox, probe) = prepared();
    let mut java = sandbox.tool("java", "-Dfile.encoding=UTF-8 -cp");
    java.arg(class_path([&*LIBRARY, &probe]));
    let output = java
        .args(["probe.Library", "made.vault", "absent.vault"])
        .succeeds();
    let (refusal, outage) = output.split_once('\n').unwrap();
    assert!(refusal.starts_with("UNTRUSTED "), "{output}");
    assert!(refusal.ends_with("(trust(…))"), "{output}");
    assert!(outage.starts_with("UNAVAILABLE "), "{output}");
}
