//! Readers, names and packing secrets, and files from other systems.

use std::fs;

use classvault_test_support::{Run, project, zip};

use crate::fixture::{chunks, publisher, signed_by, signed_header};

const PACK: &str = "pack shop.jar -o a.vault --reader a/reader.pub";

#[test]
fn the_packing_secret_of_a_key_file_can_be_written_out() {
    let sandbox = publisher(&["a", "b"]);
    signed_by(&sandbox, "a", "keygen out --packing-secret-only").succeeds();
    assert_eq!(
        sandbox.read("out/packing.secret"),
        sandbox.read("a/packing.secret")
    );
    signed_by(&sandbox, "a", PACK).succeeds();
    let before = chunks(&sandbox, "a.vault");
    sandbox
        .classvault("keygen new --packing-secret-only")
        .succeeds();
    for (secret, is_same) in [("out", true), ("new", false)] {
        signed_by(
            &sandbox,
            "b",
            &format!("{PACK} --packing-secret {secret}/packing.secret"),
        )
        .succeeds();
        assert_eq!(chunks(&sandbox, "a.vault") == before, is_same);
    }
    signed_by(
        &sandbox,
        "a",
        &format!("{PACK} out --packing-secret out/packing.secret"),
    )
    .fails(2, "is a secret");
}

#[test]
fn a_folder_gives_readers_and_dropping_them_is_said() {
    let sandbox = publisher(&["a"]);
    for number in 0..9 {
        sandbox
            .classvault(&format!("keygen all/{number} --reader-only"))
            .succeeds();
    }
    assert_eq!(fs::read_dir(sandbox.path("all/0")).unwrap().count(), 2);
    signed_by(&sandbox, "a", &format!("{PACK} --reader all --expires 30d")).succeeds();
    let report = sandbox.classvault("inspect a.vault").succeeds();
    assert_eq!(report.matches("readers  ").count(), 3, "{report}");
    let again = "pack a.vault -o b.vault --key a/reader.key --reader all/0";
    let notice = signed_by(&sandbox, "a", again).outcome().stderr;
    assert!(
        notice.contains("9 of the input's 10 readers cannot open"),
        "{notice}"
    );
}

#[test]
fn a_vault_is_named_after_the_input_with_its_main_class() {
    let sandbox = publisher(&["a"]);
    sandbox.write("asm-9.jar", zip([("a.txt", "")]));
    let name_after = |arguments: &str| {
        signed_by(
            &sandbox,
            "a",
            &format!("pack asm-9.jar shop.jar -o a.vault --no-encrypt {arguments}"),
        )
        .succeeds();
        signed_header(&sandbox, "a.vault").header().name.clone()
    };
    assert_eq!(name_after("--main shop.Main"), "shop");
    assert_eq!(name_after("--name asm"), "asm");
    assert_eq!(name_after("--main shop.Main"), "asm");
}

#[test]
fn a_key_command_runs_only_for_a_trusted_vault() {
    let sandbox = publisher(&["a", "b"]);
    signed_by(&sandbox, "a", PACK).succeeds();
    let with = |arguments: &str, command: &str| {
        let mut classvault = sandbox.classvault(arguments);
        classvault.args(["--key-command", command, "a.vault"]);
        classvault
    };
    let command = "echo >> asked; cat a/reader.key";
    with("run --trust b/signer.crt", command).fails(3, "not trusted");
    assert!(with("inspect", command).succeeds().contains("sealed"));
    assert!(!sandbox.path("asked").exists());
    assert_eq!(
        with("run --trust a/signer.crt", command).succeeds(),
        "no licence\n"
    );
    assert_eq!(sandbox.read("asked"), b"\n");
    with("verify --trust a/signer.crt", "exit 1").fails(4, "the key command: failed");
}

#[test]
fn powershells_utf16_is_read() {
    let sandbox = publisher(&["a"]);
    sandbox.write(
        "a/policy.toml",
        "[[signer]]\ncertificates = ['signer.crt']\n",
    );
    for file in fs::read_dir(sandbox.path("a")).unwrap() {
        let path = file.unwrap().path();
        let text = format!("\u{feff}{}", fs::read_to_string(&path).unwrap()).replace('\n', "\r\n");
        sandbox.write(
            path,
            Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)),
        );
    }
    signed_by(
        &sandbox,
        "a",
        &format!("{PACK} --packing-secret a/packing.secret"),
    )
    .succeeds();
    sandbox
        .classvault("verify a.vault --trust a/policy.toml --key a/reader.key")
        .succeeds();
}

#[test]
fn a_keystore_in_ber_is_read_and_its_mac_is_checked() {
    let sandbox = publisher(&[]);
    let mut store = fs::read(project("tests/format-2/ber.p12")).unwrap();
    let mut pack = sandbox.classvault("pack shop.jar -o a.vault --no-encrypt --keystore store");
    pack.env("CLASSVAULT_KEYSTORE_PASSWORD", "changeit");
    sandbox.write("store", &store);
    pack.succeeds();
    // The alias, which only the MAC protects.
    let alias = store
        .windows(4)
        .position(|it| it == b"\x1e\x02\0a")
        .unwrap();
    store[alias + 3] = b'b';
    sandbox.write("store", &store);
    pack.fails(2, "the password does not open it");
}

#[test]
fn stored_files_still_open() {
    let sandbox = publisher(&[]);
    for arguments in [
        "verify format-1/rsa.vault --trust format-1/rsa.crt",
        "verify format-2/key.vault --trust format-1/signer.crt --key format-2/p256.key --license format-2/p256.license",
    ] {
        let verdict = sandbox
            .classvault(arguments)
            .current_dir(project("tests"))
            .succeeds();
        assert!(verdict.contains("every entry opens"));
    }
    let handover =
        classvault_providers::vault::Handover::read_all(&[project("tests/format-2/rsa.handover")]);
    assert_eq!(handover.unwrap()[0].vault(), "vector");
}

#[cfg(feature = "test-python")]
#[test]
fn unpack_keeps_the_order_execute_bits_and_wall_clock_times() {
    let sandbox = publisher(&["a"]);
    let python = |script: &str| sandbox.command("python3").args(["-c", script]).succeeds();
    // 02:30 on that day does not exist in the time zone below.
    python(
        "import zipfile as z
with z.ZipFile('in.jar', 'w') as jar:
    for name, mode in ('bin/run', 0o755), ('META-INF/MANIFEST.MF', 0o644), ('é', 0o644):
        entry = z.ZipInfo(name, (2024, 3, 10, 2, 30, 0))
        entry.external_attr = mode << 16
        jar.writestr(entry, 'Manifest-Version: 1.0\\n')",
    );
    signed_by(&sandbox, "a", "pack in.jar -o a.vault --no-encrypt").succeeds();
    let mut unpack = sandbox.classvault("unpack a.vault -o out --trust a/signer.crt");
    unpack.env("TZ", "EST5EDT,M3.2.0,M11.1.0").succeeds();
    let [before, after] = ["in.jar", "out/in.jar"].map(|path| {
        python(&format!(
            "import zipfile as z
jar = z.ZipFile('{path}')
print([(e.filename, e.date_time, e.extra, e.external_attr >> 16 & 0o111, jar.read(e)) for e in jar.infolist()])"
        ))
    });
    assert_eq!(after, before);
}
