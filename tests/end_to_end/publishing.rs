//! Publishing leaks nothing and locks nobody out.

use classvault_providers::pack::PackConfig;
use classvault_test_support::{Run, Sandbox, zip};

use crate::fixture::{signed_header, with_jar};

#[test]
fn a_class_path_folder_is_packed_only_as_an_input_and_every_gap_is_named() {
    let sandbox = Sandbox::default();
    let manifest = |items| zip([("META-INF/MANIFEST.MF", format!("Class-Path: {items}\n"))]);
    let items = ". conf/ lib.jar gone.jar pom.xml\n  https://me:hunter2@example.com/a.jar";
    sandbox.write("in/app.jar", manifest(items));
    sandbox.write("in/lib.jar", manifest("../in/ app.jar"));
    for file in [".env", "conf/settings", "pom.xml"] {
        sandbox.write(format!("in/{file}"), "text");
    }
    let pack = |inputs: &str| {
        let outcome = sandbox.pack(&format!("{inputs} -o a.vault")).outcome();
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        let vault = crate::fixture::open(&sandbox.read("a.vault")).unwrap();
        let names = Vec::from_iter(vault.roots().iter().map(|root| root.name.clone()));
        (names.join(" "), outcome.stderr)
    };

    let (members, told) = pack("in/app.jar");
    assert_eq!(members, "app.jar lib.jar");
    let expected = [
        "app.jar: left out Class-Path item \".\": it is a folder",
        "\"conf/\": it is a folder",
        "\"gone.jar\": it does not exist",
        "\"pom.xml\": no JAR can be read there",
        "example.com/a.jar\": it is a URL",
        "lib.jar: left out Class-Path item \"../in/\": it is a folder",
    ];
    assert!(
        told.lines().count() == expected.len() && !told.contains("hunter2"),
        "{told}"
    );
    assert!(
        told.lines()
            .zip(expected)
            .all(|(line, part)| line.contains(part)),
        "{told}"
    );

    let (members, told) = pack("in/app.jar in/conf");
    assert_eq!(members, "app.jar conf.jar lib.jar");
    assert!(!told.contains("conf/"), "{told}");
}

#[test]
fn a_serial_never_falls_and_never_jumps_past_the_publishers_own() {
    let sandbox = with_jar();
    let serial = || signed_header(&sandbox.read("app.vault")).header().serial;
    let pack = |arguments: &str| sandbox.pack(&format!("{arguments} -o app.vault"));
    pack("app-1.2.jar --serial 1").succeeds();
    sandbox.write("1.vault", sandbox.read("app.vault"));
    pack("app-1.2.jar --serial 2").succeeds();
    for low in [1, 2] {
        pack(&format!("app-1.2.jar --serial {low}")).fails(2, "has serial 2, so its clients");
    }
    let mut roll_back = pack("1.vault");
    roll_back
        .arg("--key")
        .arg(classvault_test_support::project("keys-example/reader.key"));
    roll_back.fails(
        2,
        "the next number that no release has had, above 2 (--serial)",
    );
    assert_eq!(serial(), 2);
    roll_back.args(["--serial", "3"]).succeeds();
    assert_eq!(serial(), 3);

    // As after a build on a machine whose clock is ahead.
    pack("app-1.2.jar --serial 99000000000000").succeeds();
    pack("app-1.2.jar").succeeds();
    assert_eq!(serial(), 99_000_000_000_001);
    pack(&format!("app-1.2.jar --serial {}", u64::MAX)).succeeds();
    pack("app-1.2.jar").fails(2, "would refuse serial");
}

#[cfg(unix)]
#[test]
fn there_may_be_more_jars_than_the_soft_limit_on_descriptors() {
    let sandbox = with_jar();
    let mut jars = String::from("app-1.2.jar");
    for n in 0..1200 {
        sandbox.write(format!("lib/{n}.jar"), zip([(format!("{n}.txt"), "")]));
        jars += &format!(" lib/{n}.jar");
    }
    let limited = |command| crate::fixture::under_ulimit(&sandbox, "-Sn 1024", &command).succeeds();
    assert!(limited(sandbox.pack(&format!("{jars} -o a.vault"))).contains("1201 members"));
    limited(sandbox.classvault(&format!("check {jars}")));
    let plain = sandbox.classvault("run --class-path app-1.2.jar:lib/* --main app.Main");
    assert_eq!(limited(plain), "hello\n");
    assert_eq!(limited(sandbox.open("run", "a.vault")), "hello\n");
}

#[test]
fn the_settings_have_the_names_of_the_flags_and_no_others() {
    let serde_json::Value::Object(keys) = serde_json::to_value(PackConfig::default()).unwrap()
    else {
        panic!("it is not an object");
    };
    let help = Sandbox::default().classvault("pack --help").succeeds();
    // These are written with no flag, with -J and after --.
    let unnamed = ["input", "train-option", "train-args"];
    for key in keys.keys().filter(|key| !unnamed.contains(&&***key)) {
        assert!(help.contains(&format!("--{key}")), "{key}");
    }
    let error = serde_json::from_str::<PackConfig>(r#"{"no_encrypt": true}"#).unwrap_err();
    assert!(error.to_string().contains("unknown field"), "{error}");
}
