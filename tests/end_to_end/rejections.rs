//! What the gate refuses, in a real JVM.

use classvault_test_support::{Run, Sandbox, empty_class, zip};

use crate::fixture::{signed_header, with_jar};

fn class(name: &str) -> (String, Vec<u8>) {
    (
        classvault::name::class_file_path(name),
        empty_class(name, "java.lang.Object"),
    )
}

/// The application and these entries in a vault, and `plain.jar` with an unsigned `signed.B`.
fn with_entries(entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Sandbox {
    let sandbox = with_jar();
    sandbox.write("extra.jar", zip(entries));
    sandbox.write("plain.jar", zip([class("signed.B")]));
    sandbox
        .pack("app-1.2.jar extra.jar -o app.vault")
        .succeeds();
    sandbox
}

#[test]
fn java_names() {
    let sandbox = with_entries([class("java.lang.Evil"), class("java.other.Evil")]);
    // The JDK's loader asks no class path for a package that one of its modules has.
    let absent = sandbox
        .open("run", "app.vault -- load java.lang.Evil")
        .outcome();
    assert_eq!((absent.code, &*absent.stdout), (Some(1), ""));
    assert!(
        absent
            .stderr
            .contains("ClassNotFoundException: java.lang.Evil")
    );
    sandbox
        .open("run", "app.vault -- load java.other.Evil")
        .fails(3, "only the JDK may define classes in java.other");
    sandbox
        .open("run", "app.vault --main java.other.Evil")
        .fails(3, "only the JDK may define classes in java.other");
}

#[test]
fn a_name_that_differs_and_a_malformed_class() {
    let (_, other) = class("p.Other");
    let sandbox = with_entries([
        ("p/Wrong.class".into(), other.clone()),
        ("p/Cut.class".into(), other[..30].to_vec()),
    ]);
    for (name, thrown, cause) in [
        (
            "p.Wrong",
            "NoClassDefFoundError",
            "the class file defines p.Other",
        ),
        ("p.Cut", "ClassFormatError", "is not a valid class file"),
    ] {
        let outcome = sandbox
            .open("run", &format!("app.vault -- load {name}"))
            .outcome();
        let first = outcome.stderr.lines().next().unwrap();
        assert!(first.contains(thrown) && first.contains(cause), "{first}");
        sandbox
            .open("run", &format!("app.vault --main {name}"))
            .fails(3, cause);
    }
}

#[test]
fn unsigned_and_signed_classes_share_no_package_in_either_order() {
    let sandbox = with_entries([class("signed.A")]);
    for (order, loaded) in [("signed.A signed.B", "signed.A"), ("signed.B signed.A", "")] {
        let outcome = sandbox
            .open(
                "run",
                &format!("app.vault --class-path plain.jar -- load {order}"),
            )
            .outcome();
        assert_eq!((outcome.code, outcome.stdout.trim()), (Some(3), loaded));
        let cause = "is unsigned, but the other classes of its package are signed by CN=";
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn a_chunk_that_changes_during_the_run_supplies_no_class_and_lets_no_other_source_in() {
    // Over the size that is read ahead, so that the class's chunk is still on disk.
    let sandbox = with_jar();
    std::fs::create_dir(sandbox.path("filler")).unwrap();
    std::fs::File::create(sandbox.path("filler/zeros.class"))
        .unwrap()
        .set_len(40 << 20)
        .unwrap();
    sandbox.write("late.jar", zip([class("late.A")]));
    sandbox
        .pack("app-1.2.jar filler late.jar -o app.vault")
        .succeeds();
    let mut running = sandbox
        .open(
            "run",
            "app.vault --class-path late.jar -- loadAfterInput late.A",
        )
        .start();
    assert_eq!(running.line(), "ready");

    let mut vault = sandbox.read("app.vault");
    let last = signed_header(&vault)
        .header()
        .blocks
        .last()
        .unwrap()
        .range();
    vault[last.start as usize] ^= 1;
    sandbox.write("app.vault", vault);
    let outcome = running.finish();
    assert_eq!(
        (
            outcome.code,
            &*outcome.stdout,
            outcome.stderr.lines().count()
        ),
        (Some(3), "", 1),
        "{outcome:?}"
    );
    assert!(
        outcome.stderr.contains("changed after signing"),
        "{}",
        outcome.stderr
    );
}
