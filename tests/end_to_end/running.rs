//! An application behaves in a vault as it does under `java -jar`.

use std::process::Command;

use base64::prelude::*;
use classvault_test_support::{Outcome, Run, Sandbox, empty_class, executable, project, zip};

use crate::fixture::{SIGNER, on_each_jdk, with_jar, with_vault};

/// Runs both ways, and gives the outcome that they share.
fn as_under_java(sandbox: &Sandbox, run: impl Fn(&mut Command) -> Outcome) -> Outcome {
    let expected = run(&mut sandbox.tool("java", "-jar app-1.2.jar"));
    assert_eq!(
        run(&mut sandbox.open("run", "app.vault --")),
        expected,
        "{:?}",
        sandbox.jdk
    );
    expected
}

#[test]
fn packages_services_and_resources() {
    for sandbox in on_each_jdk() {
        let outcome = as_under_java(&sandbox, |command| command.arg("describe").outcome());
        let text = "confidential text";
        assert_eq!(
            outcome.stdout,
            format!("App 1.2\nfalse\nserved\n{text}{text}\n{text}\nnull\n")
        );
    }
}

#[test]
fn the_jdks_resources_and_those_on_its_other_paths_come_first() {
    let sandbox = with_vault();
    let manifest = "META-INF/MANIFEST.MF";
    sandbox.write(format!("appended/{manifest}"), "appended");
    sandbox.write("modules/extra.jar", zip([(manifest, "Name-Of: module\n")]));
    let names = "resources java/lang/Object.class module-info.class sa.properties META-INF/MANIFEST.MF absent";
    for (options, copies) in [
        (&[][..], 1),
        (&["-Xbootclasspath/a:appended"], 2),
        (&["--module-path=modules", "--add-modules=extra"], 2),
        (&["--patch-module=java.sql=modules/extra.jar"], 2),
    ] {
        let mut java = sandbox.tool("java", "");
        java.args(options)
            .args(["-jar", "app-1.2.jar"])
            .args(names.split(' '));
        let mut run = sandbox.open("run", "app.vault");
        run.args(options.iter().map(|option| format!("-J{option}")));
        let expected = java.succeeds();
        assert_eq!(
            run.arg("--").args(names.split(' ')).succeeds(),
            expected,
            "{options:?}"
        );
        assert!(expected.contains(&format!(".MF {copies} ")), "{expected}");
    }
}

#[test]
fn arguments_arrive_unchanged() {
    let arguments = ["arguments", "", "a b", "--", "-J", "*", "\u{5305}\u{1d49c}"];
    let outcome = as_under_java(&with_vault(), |command| command.args(arguments).outcome());
    assert!(
        outcome.stdout.ends_with("[42]\n[21253, 119964]\n"),
        "{outcome:?}"
    );
}

#[test]
fn standard_input_is_the_applications() {
    let outcome = as_under_java(&with_vault(), |command| {
        let mut running = command.arg("echo").start();
        running.send("one");
        running.finish()
    });
    assert_eq!(outcome.stdout, "got one\n");
}

#[test]
fn the_exit_code_is_the_applications() {
    let outcome = as_under_java(&with_vault(), |command| {
        command.args(["exit", "42"]).outcome()
    });
    assert_eq!(outcome.code, Some(42));
}

#[test]
fn an_uncaught_exception_has_the_same_trace() {
    for sandbox in on_each_jdk() {
        let outcome = as_under_java(&sandbox, |command| command.arg("fail").outcome());
        assert_eq!((outcome.code, outcome.stderr.lines().count()), (Some(1), 2));
    }
}

#[test]
fn other_threads_outlive_main() {
    let outcome = as_under_java(&with_vault(), |command| command.arg("outlive").outcome());
    assert_eq!(outcome.stdout, "after main\n");
}

#[test]
fn a_signal_runs_the_shutdown_hooks() {
    let outcome = as_under_java(&with_vault(), |command| {
        let mut running = command.arg("await").start();
        assert_eq!(running.line(), "ready");
        running.signal("TERM");
        running.finish()
    });
    assert_eq!((outcome.code, &*outcome.stdout), (Some(143), "hook\n"));
}

#[test]
fn classes_have_the_vaults_signer_and_a_location() {
    let certificate = BASE64_STANDARD.encode(SIGNER.certificate().der());
    for sandbox in on_each_jdk() {
        let output = sandbox.open("run", "app.vault -- source").succeeds();
        let (location, rest) = output.split_once('\n').unwrap();
        assert!(
            location.starts_with("file:/") && location.ends_with("/app-1.2.jar"),
            "{location}"
        );
        assert_eq!(rest, format!("1\n{certificate}\n"));
    }
}

#[test]
fn the_bridge_passes_the_jvms_own_jni_checks() {
    // Without -Xrs, the check also complains of signals that the test inherits as ignored.
    let outcome = with_vault()
        .open(
            "run",
            "app.vault -J -Xcheck:jni -J -Xrs -J -Xverify:all -- describe",
        )
        .outcome();
    assert_eq!(
        (
            outcome.code,
            outcome.stdout.lines().count(),
            &*outcome.stderr
        ),
        (Some(0), 6, ""),
        "{outcome:?}"
    );
}

#[test]
fn class_path_is_followed_at_pack_time_and_never_at_run_time() {
    let sandbox = with_jar();
    let manifest = "Main-Class: app.Main\nClass-Path: app-1.2.jar lib/early.jar lib/late.jar\n";
    sandbox.write("start.jar", zip([("META-INF/MANIFEST.MF", manifest)]));
    let library = |name: &str| {
        zip([(
            format!("{name}/A.class"),
            empty_class(&format!("{name}.A"), "java.lang.Object"),
        )])
    };
    let early = sandbox.write("lib/early.jar", library("early"));
    sandbox.pack("start.jar -o app.vault").succeeds();
    std::fs::remove_file(early).unwrap();
    sandbox.write("lib/late.jar", library("late"));

    let outcome = sandbox
        .open("run", "app.vault -- load early.A late.A")
        .outcome();
    assert_eq!(outcome.stdout, "early.A\n");
    assert!(
        outcome.stderr.contains("ClassNotFoundException: late.A"),
        "{}",
        outcome.stderr
    );
}

/// JDK 17 enters its `hsperfdata` folder as it boots. The window is short, so this takes many runs.
#[test]
fn a_relative_class_path_is_whole_whatever_the_booting_jvm_does() {
    let sandbox = with_jar();
    for number in 0..40 {
        sandbox.write(format!("lib/{number}.jar"), zip([("a.txt", "")]));
    }
    let run = "run --class-path lib/*:app-1.2.jar --main app.Main";
    std::thread::scope(|scope| {
        for _ in 0..5 {
            scope.spawn(|| {
                (0..10).for_each(|_| assert_eq!(sandbox.classvault(run).succeeds(), "hello\n"))
            });
        }
    });
}

#[test]
fn stats_count_the_classes() {
    let outcome = with_vault()
        .open("run", "app.vault --stats -- load app.Service")
        .outcome();
    assert!(
        outcome.stderr.starts_with("classvault: classes 2, "),
        "{}",
        outcome.stderr
    );
}

#[test]
fn the_demo_runs_from_a_url() {
    let output = Sandbox::default()
        .command(project("scripts/demo"))
        .env("CLASSVAULT", executable())
        .succeeds();
    assert!(
        output.contains("$ classvault run http://127.0.0.1:"),
        "{output}"
    );
    assert!(
        output.contains("\nHello from a vault, world!\nLoaded from file:/"),
        "{output}"
    );
    assert!(output.contains("/greet\nHello from a vault"), "{output}");
}
