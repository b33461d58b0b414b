//! Each mistake has its own one-line error and exit code.

use classvault::Url;
use classvault_test_support::{Run, Sandbox, project};

use crate::fixture::{signed_header, with_jar, with_vault};

#[test]
fn wrong_keys_and_untrusted_signers() {
    let sandbox = with_vault();
    sandbox.classvault("keygen other").succeeds();
    let with = |arguments: &str, flag, file| {
        let mut command = sandbox.classvault(&format!("run app.vault {arguments}"));
        command.arg(flag).arg(project("keys-example").join(file));
        command
    };
    with("--key other/reader.key", "--trust", "signer.crt")
        .fails(3, "was not packed for the reader key");
    with("", "--trust", "signer.crt").fails(
        3,
        "is encrypted; give a reader key, and its licence if it has one (--key, --license)",
    );
    with("--trust other/signer.crt", "--key", "reader.key").fails(3, "who is not trusted");
    with("", "--key", "reader.key").fails(3, "--trust");
    with("--allow-unsigned", "--key", "reader.key").fails(3, "--trust");
}

#[test]
fn changed_cut_and_appended_bytes() {
    let sandbox = with_vault();
    let good = sandbox.read("app.vault");
    let signed_header_len = signed_header(&good).bytes().len();
    let changed = |at: usize| {
        let mut bytes = good.clone();
        bytes[at] ^= 1;
        bytes
    };
    for (bytes, message) in [
        (changed(0), "bad.vault"),
        (changed(11), "has vault format 3"),
        (changed(30), "its header does not match its signature"),
        (
            changed(signed_header_len - 5),
            "its header does not match its signature",
        ),
        (changed(signed_header_len), "changed after signing"),
        (changed(good.len() - 1), "changed after signing"),
        (good[..10].to_vec(), "is cut short"),
        (good[..signed_header_len - 1].to_vec(), "is cut short"),
        (good[..good.len() - 1].to_vec(), "is cut short"),
        ([&good[..], &[0]].concat(), "has bytes appended"),
    ] {
        sandbox.write("bad.vault", bytes);
        for command in ["run", "verify"] {
            sandbox.open(command, "bad.vault").fails(3, message);
        }
        sandbox.open("unpack", "bad.vault -o out").fails(3, message);
        assert_eq!(
            std::fs::read_dir(sandbox.path("out")).map_or(0, Iterator::count),
            0
        );
    }
}

#[test]
fn missing_things() {
    let sandbox = with_vault();
    sandbox
        .open("run", "absent.vault")
        .fails(4, "absent.vault: No such file");
    sandbox
        .open("run", "app.vault --key absent.key")
        .fails(4, "absent.key: No such file");
    sandbox
        .open("run", "app.vault --java-home absent")
        .fails(4, "install Java");
    sandbox
        .open("run", "app.vault")
        .env_remove("JAVA_HOME")
        .env("PATH", "")
        .fails(4, "is not on PATH");
    sandbox
        .open("run", "app.vault --main app.Absent")
        .fails(2, "the main class is not in the application");
}

#[test]
fn words_in_the_order_of_the_java_command_are_told_where_they_go() {
    let sandbox = with_vault();
    let after_dashes = "the application's arguments go after --";
    sandbox
        .open("run", "app.vault world")
        .fails(4, after_dashes);
    sandbox
        .open("run", "--class-path app.jar app.Main")
        .fails(4, "a class to start goes after --main");
    for option in ["-Xmx1g", "-Dname=value", "--add-opens", "--debug"] {
        let outcome = sandbox.open("run", "app.vault").arg(option).outcome();
        let tips = ["for the JVM goes after -J", after_dashes];
        let has_tips = tips.iter().all(|tip| outcome.stderr.contains(tip));
        assert!(has_tips && outcome.code == Some(2), "{}", outcome.stderr);
        let [jvms, applications] = tips.map(|tip| outcome.stderr.find(tip));
        assert_eq!(applications < jvms, option == "--debug");
    }
}

#[test]
fn a_vault_without_a_main_class_needs_one_given() {
    let sandbox = Sandbox::default();
    sandbox.write("files/a.txt", "a");
    sandbox.pack("files -o a.vault").succeeds();
    sandbox
        .open("run", "a.vault")
        .fails(2, "names no main class; name the class to start (--main)");
}

#[test]
fn a_failed_pack_leaves_the_old_vault_and_nothing_else() {
    let sandbox = with_vault();
    let old = sandbox.read("app.vault");
    let mut jar = sandbox.read("app-1.2.jar");
    // Within a class's compressed bytes, so that it fails after the output has been started.
    let name = b"app/Main.class";
    let class = jar
        .windows(name.len())
        .position(|window| window == name)
        .unwrap();
    jar[class + 20..class + 200].fill(0xff);
    sandbox.write("broken.jar", jar);
    let listing = || walkdir::WalkDir::new(sandbox.path("")).into_iter().count();
    let before = listing();

    sandbox
        .pack("broken.jar -o app.vault")
        .fails(3, "app/Main.class");
    sandbox
        .pack("absent.jar -o new.vault")
        .fails(4, "absent.jar");
    assert_eq!((listing(), sandbox.read("app.vault")), (before, old));
}

#[test]
fn pack_destroys_and_leaks_nothing() {
    let sandbox = with_jar();
    sandbox
        .pack("app-1.2.jar -o app-1.2.jar")
        .fails(2, "exists and is not a vault");
    sandbox.classvault("keygen classes/keys").succeeds();
    sandbox
        .pack("classes -o classes/a.vault")
        .fails(2, "lies within the input");
    sandbox
        .classvault("pack classes -o a.vault --no-encrypt --sign-key classes/keys/signer.key --sign-cert classes/keys/signer.crt")
        .fails(2, "signer.key: is a secret, and would be packed");

    sandbox.write("classes/login", "bearer secret");
    let both = ["crt", "key"].map(|it| sandbox.read(format!("classes/keys/signer.{it}")));
    sandbox.write("classes/both.pem", both.concat());
    for (flags, secret) in [
        ("--credentials-file", "classes/login"),
        ("--client-cert", "classes/both.pem"),
        (
            "--client-cert classes/keys/signer.crt --client-key",
            "classes/keys/signer.key",
        ),
    ] {
        sandbox
            .pack(&format!("classes -o a.vault {flags} {secret}"))
            .fails(2, &format!("{secret}: is a secret"));
    }
}

#[test]
fn pack_needs_clear_readers_a_main_class_that_exists_a_plain_name_and_a_future_expiry() {
    let sandbox = with_jar();
    sandbox.classvault("keygen k").succeeds();
    sandbox.write("passphrase", "open sesame");
    sandbox
        .classvault("pack app-1.2.jar -o a.vault --sign-key k/signer.key --sign-cert k/signer.crt")
        .fails(2, "has no readers");
    sandbox
        .pack("app-1.2.jar -o a.vault --passphrase-file passphrase")
        .fails(2, "has two kinds of reader");
    sandbox
        .pack("app-1.2.jar -o a.vault --main app.Mian")
        .fails(2, "app.Mian: the main class is in none of the inputs");
    sandbox
        .pack("app-1.2.jar -o a.vault --name ../a")
        .fails(2, "cannot name a vault");
    sandbox
        .pack("app-1.2.jar -o a.vault --expires 2020-01-01")
        .fails(2, "has passed");
}

#[test]
fn a_pin_is_never_passed_over_because_the_answer_is_a_trusted_vault() {
    let sandbox = with_vault();
    let url = Url::from_file_path(sandbox.path("app.vault")).unwrap();
    for command in ["run", "verify"] {
        sandbox
            .open(command, &format!("{url}#sha256={}", "0".repeat(64)))
            .fails(3, "is a vault, and a pin can only vouch for a JAR");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pack_that_is_interrupted_or_killed_leaves_nothing() {
    use std::fs;
    let sandbox = Sandbox::default();
    let zeros = fs::File::create(sandbox.write("files/zeros", "")).unwrap();
    zeros.set_len(4 << 30).unwrap();
    fs::create_dir(sandbox.path("out")).unwrap();
    let out = sandbox.path("out").canonicalize().unwrap();
    for signal in ["TERM", "KILL"] {
        let mut packing = sandbox.pack("files -o out/a.vault").start();
        let is_writing = || {
            let open = fs::read_dir(format!("/proc/{}/fd", packing.id())).unwrap();
            let open = Vec::from_iter(open.flatten().flat_map(|it| it.path().read_link()));
            assert!(!open.is_empty(), "it has ended");
            open.iter().any(|path| path.starts_with(&out))
        };
        while !is_writing() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        packing.signal(signal);
        assert_eq!(packing.finish().code, None);
        assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
    }
}
