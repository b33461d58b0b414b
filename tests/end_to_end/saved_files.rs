//! Keys, policies, passphrases and profiles as people save them, and given to the wrong flag.

use classvault::Url;
use classvault_test_support::{Run, Sandbox};

use crate::fixture::{signed_header, stored};
use crate::second_reader::sha256;

const PACK: &str = "pack key.vault -o new.vault --serial 8 --trust policy.toml --key reader.key \
    --sign-key signer.key --sign-cert signer.crt --reader reader.pub --profile startup.profile";
const VERIFY: &str = "verify passphrase.vault --trust signer.crt --passphrase-file passphrase";

/// The files of format 1 and a policy, with each text changed by `save`.
fn saved_by(save: impl Fn(&str) -> String) -> Sandbox {
    let sandbox = Sandbox::default();
    for name in ["key.vault", "passphrase.vault"] {
        sandbox.write(name, stored(name));
    }
    for name in [
        "signer.key",
        "signer.crt",
        "reader.key",
        "reader.pub",
        "passphrase",
        "startup.profile",
    ] {
        sandbox.write(name, save(str::from_utf8(&stored(name)).unwrap()));
    }
    sandbox.write(
        "policy.toml",
        save("[[signer]]\ncertificates = ['signer.crt']\n"),
    );
    sandbox
}

#[test]
fn every_text_file_is_read_as_people_save_it() {
    let editors: [fn(&str) -> String; 5] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\n{}", text.replace('\n', "\n\n")),
        |text| text.trim_end().into(),
        |text| {
            text.replace(
                "-----BEGIN",
                "Bag Attributes\n    friendlyName: a\n-----BEGIN",
            )
        },
    ];
    for editor in editors {
        let sandbox = saved_by(editor);
        sandbox.classvault(PACK).succeeds();
        assert_eq!(
            signed_header(&sandbox.read("new.vault"))
                .header()
                .startup_chunks,
            1
        );
        let verdict = sandbox.classvault(VERIFY).succeeds();
        assert!(verdict.ends_with("every entry opens\n"), "{verdict}");
    }
}

#[test]
fn each_flag_names_a_file_of_the_wrong_kind() {
    let sandbox = saved_by(str::to_owned);
    sandbox.write("wide", b"\xff\xfea");
    let kinds = [
        ("signer.key", "a private signing key"),
        ("signer.crt", "a certificate"),
        ("reader.key", "a reader's private key"),
        ("reader.pub", "a reader's public key"),
        ("key.vault", "a vault"),
        ("wide", "UTF-16 text"),
    ];
    let keystore = "pack key.vault -o new.vault --no-encrypt --keystore store.p12";
    let mutual = &*format!("{VERIFY} --client-cert signer.crt --client-key signer.key");
    sandbox.classvault(mutual).succeeds();
    for (command, flag, right) in [
        (PACK, "--sign-key", "signer.key"),
        (PACK, "--sign-cert", "signer.crt"),
        (PACK, "--reader", "reader.pub"),
        (PACK, "--key", "reader.key"),
        (PACK, "--profile", "startup.profile"),
        (VERIFY, "--trust", "signer.crt"),
        (VERIFY, "--passphrase-file", "passphrase"),
        (keystore, "--keystore", "store.p12"),
        (mutual, "--client-cert", "signer.crt"),
        (mutual, "--client-key", "signer.key"),
    ] {
        for (wrong, kind) in kinds.into_iter().filter(|(file, _)| *file != right) {
            let mistaken = command.replace(&format!("{flag} {right}"), &format!("{flag} {wrong}"));
            sandbox
                .classvault(&mistaken)
                .fails(2, &format!("{wrong}: is {kind}"));
        }
    }
    sandbox
        .classvault(&format!("{VERIFY} --client-cert signer.crt"))
        .fails(
            2,
            "is a certificate; give the certificate's unencrypted PEM key",
        );
    sandbox
        .classvault("inspect signer.crt")
        .fails(3, "is not a JAR, but a certificate");
    sandbox.write("passphrase", b"o\0p\0e\0n\0");
    sandbox.classvault(VERIFY).fails(2, "is not UTF-8 text");
}

#[test]
fn what_would_be_misread_in_silence_is_named() {
    let sandbox = saved_by(str::to_owned);
    sandbox.write("passphrase", "open sesame \r\n");
    sandbox.classvault(VERIFY).fails(3, "ends with a space");
    let locked = PACK.replace("--reader reader.pub", "--passphrase-file passphrase");
    sandbox.classvault(&locked).fails(2, "ends with a space");

    sandbox.write("signer.key", b"\x30\x77\x02\x01\x01\x04\x20\xff");
    sandbox.classvault(PACK).fails(2, "is damaged, or");

    sandbox.write("files/SHA256SUMS", "");
    let folder = Url::from_directory_path(sandbox.path("files")).unwrap();
    let pinned = format!("verify {folder}#sha256={}", hex::encode(sha256(b"")));
    sandbox.classvault(&pinned).fails(3, "lists no file");
}
