//! `keygen`, `verify`, `inspect`, `unpack`, and `pack` on a vault.

use std::fs;

use classvault_test_support::{Run, Sandbox, project, zip};
use serde_json::{Value, json};

use crate::fixture::{READER, signed_header, with_vault};

fn json(command: &mut std::process::Command) -> Value {
    serde_json::from_str(&command.arg("--json").succeeds()).unwrap()
}

#[test]
fn keygen_overwrites_nothing() {
    let sandbox = Sandbox::default();
    sandbox.write("keys/reader.key", "mine");
    sandbox
        .classvault("keygen keys")
        .fails(2, "reader.key: exists already");
    assert_eq!(fs::read_dir(sandbox.path("keys")).unwrap().count(), 1);
    assert_eq!(sandbox.read("keys/reader.key"), b"mine");
}

#[cfg(unix)]
#[test]
fn keygen_keeps_secrets_to_their_owner_and_keytool_reads_its_certificate() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::default();
    sandbox.classvault("keygen keys --name Acme").succeeds();
    for secret in ["keys/signer.key", "keys/reader.key"] {
        assert_eq!(
            fs::metadata(sandbox.path(secret))
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
    let printed = sandbox
        .tool("keytool", "-printcert -file keys/signer.crt")
        .succeeds();
    assert!(
        printed.contains("Owner: CN=Acme") && printed.contains("codeSigning"),
        "{printed}"
    );
}

#[test]
fn a_mirror_verifies_with_no_key() {
    let sandbox = with_vault();
    let verify = || {
        let mut command = sandbox.classvault("verify app.vault --trust");
        command.arg(project("keys-example/signer.crt"));
        command
    };
    assert!(
        verify()
            .succeeds()
            .contains("app.vault: verified: app, serial ")
    );
    let mut bytes = sandbox.read("app.vault");
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.write("app.vault", bytes);
    verify().fails(3, "changed after signing");
}

#[test]
fn inspect_without_trust_or_key_shows_only_the_public_header() {
    let sandbox = crate::fixture::with_jar();
    sandbox
        .pack("app-1.2.jar -o app.vault --serial 7 --expires 2999-01-01")
        .succeeds();
    assert!(
        sandbox
            .classvault("inspect app.vault")
            .succeeds()
            .contains("unverified")
    );
    let report = json(&mut sandbox.classvault("inspect app.vault"));
    let fields = [
        "verified",
        "name",
        "serial",
        "expires",
        "readers",
        "main_class",
        "members",
    ]
    .map(|key| &report[key]);
    let reader = READER.public().id().to_string();
    assert_eq!(
        json!(fields),
        json!([
            false,
            "app",
            7,
            "2999-01-01T00:00:00Z",
            [reader],
            null,
            null
        ])
    );
}

#[test]
fn inspect_with_a_key_lists_entries_and_keeps_their_names_off_the_terminal() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "a.jar",
        zip([("p/A.class", ""), ("evil\x1b[2J.txt", "abc")]),
    );
    sandbox.pack("a.jar a.jar -o a.vault --main p.A").succeeds();
    let report = json(&mut sandbox.open("inspect", "a.vault"));
    assert_eq!(
        json!([&report["verified"], &report["main_class"]]),
        json!([true, "p.A"])
    );
    assert_eq!(
        report["members"],
        json!([{"name": "a.jar", "entries": [{"path": "p/A.class", "size": 0}, {"path": "evil\x1b[2J.txt", "size": 3}]}])
    );
    assert!(
        sandbox
            .open("inspect", "a.vault")
            .succeeds()
            .ends_with("3  evil\\u{1b}[2J.txt\n")
    );
}

#[test]
fn unpack_gives_jars_that_java_runs_and_overwrites_none() {
    let sandbox = with_vault();
    sandbox.write("other/app-1.2.jar", zip([("a.txt", "a")]));
    sandbox
        .pack("app-1.2.jar other/app-1.2.jar -o app.vault")
        .succeeds();
    assert_eq!(
        sandbox.open("unpack", "app.vault -o out").succeeds(),
        "out/app-1.2.jar\nout/app-1.2-2.jar\n"
    );
    let listing = |jar| sandbox.tool("jar", "tvf").arg(jar).succeeds();
    assert_eq!(listing("out/app-1.2.jar"), listing("app-1.2.jar"));
    assert_eq!(
        sandbox.tool("java", "-jar out/app-1.2.jar").succeeds(),
        "hello\n"
    );
    sandbox
        .open("unpack", "app.vault -o out")
        .fails(2, "exists already");
}

#[test]
fn a_vault_is_packed_anew_for_other_readers_with_the_same_chunks() {
    let sandbox = with_vault();
    sandbox.write("profile", "# classvault profile 1\napp/Main.class\n");
    sandbox
        .pack("app-1.2.jar -o old.vault --name shop --profile profile --expires 2999-01-01")
        .succeeds();
    sandbox.classvault("keygen new").succeeds();
    let keys = project("keys-example");
    let mut pack = sandbox.classvault("pack old.vault -o new.vault --reader new/reader.pub");
    pack.arg("--key").arg(keys.join("reader.key"));
    pack.arg("--sign-key")
        .arg(keys.join("signer.key"))
        .arg("--sign-cert")
        .arg(keys.join("signer.crt"))
        .succeeds();

    sandbox
        .open("run", "new.vault")
        .fails(3, "was not packed for");
    assert_eq!(
        sandbox
            .open("run", "new.vault --key new/reader.key")
            .succeeds(),
        "hello\n"
    );
    let [old, new] =
        ["old.vault", "new.vault"].map(|file| signed_header(&sandbox.read(file)).header().clone());
    assert!(new.serial > old.serial);
    assert_eq!(
        (&*new.name, new.expires, new.startup_chunks),
        ("shop", old.expires, 1)
    );
    assert!(
        old.blocks[1..]
            .iter()
            .map(|it| it.digest())
            .eq(new.blocks[1..].iter().map(|it| it.digest()))
    );
}

#[test]
fn pack_takes_another_publishers_vault_only_with_trust() {
    let sandbox = with_vault();
    sandbox.classvault("keygen k").succeeds();
    let arguments =
        "app.vault -o mine.vault --sign-key k/signer.key --sign-cert k/signer.crt --no-encrypt";
    sandbox
        .classvault(&format!("pack {arguments}"))
        .fails(3, "who is not trusted");
    sandbox.open("pack", arguments).succeeds();
    assert_eq!(
        sandbox
            .classvault("run mine.vault --trust k/signer.crt")
            .succeeds(),
        "hello\n"
    );
}

#[cfg(unix)]
#[test]
fn unpack_needs_no_descriptor_for_each_member_and_undoes_a_failure() {
    use crate::fixture::{bytes_of, under_ulimit, writer};
    let sandbox = Sandbox::default();
    let mut writer = writer(&vec![vec![("a".into(), vec![1])]; 30]);
    for member in &mut writer.members {
        member.root.name = "same.jar".into();
    }
    let mut vault = bytes_of(&writer);
    sandbox.write("a.vault", &vault);
    let unpack = sandbox.open("unpack", "a.vault -o all");
    let written = under_ulimit(&sandbox, "-n 20", &unpack).succeeds();
    assert_eq!(written.lines().last(), Some("all/same-30.jar"));

    *vault.last_mut().unwrap() ^= 1;
    sandbox.write("a.vault", vault);
    sandbox
        .open("unpack", "a.vault -o none")
        .fails(3, "changed after signing");
    assert_eq!(fs::read_dir(sandbox.path("none")).unwrap().count(), 0);
}
