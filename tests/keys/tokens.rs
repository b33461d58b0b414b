//! Keys that stay in a token, or behind a command.

use classvault_test_support::Run;

use crate::fixture::{chunks, publisher, signed_by};
use classvault_test_support::token::{certify, pkcs11_tool, set_up, shell, token_key};

const PACK: &str = "pack shop.jar -o shop.vault --reader a/reader.pub";

#[test]
fn each_kind_of_key_signs_from_a_token_and_keeps_the_chunks() {
    let sandbox = publisher(&["a"]);
    set_up(&sandbox);
    signed_by(&sandbox, "a", PACK).succeeds();
    let from_file = chunks(&sandbox, "shop.vault");
    for (label, kind) in [
        ("rsa", "rsa:2048"),
        ("p256", "EC:prime256v1"),
        ("ed", "EC:edwards25519"),
    ] {
        let uri = token_key(&sandbox, label, kind);
        certify(&sandbox, label, "/CN=Shop", "");
        let pack = format!("classvault {PACK} --sign-key {uri} --sign-cert {label}.crt");
        shell(&sandbox, &pack).fails(2, "(--packing-secret)");
        shell(
            &sandbox,
            &format!("{pack} --packing-secret a/packing.secret"),
        )
        .succeeds();
        assert_eq!(chunks(&sandbox, "shop.vault"), from_file, "{label}");
        let verify = format!("verify shop.vault --trust {label}.crt --key a/reader.key");
        assert!(
            sandbox
                .classvault(&verify)
                .succeeds()
                .contains("every entry opens")
        );
    }
}

#[test]
fn a_token_gives_its_certificate_and_each_mistake_is_named_without_the_pin() {
    let sandbox = publisher(&[]);
    set_up(&sandbox);
    let uri = token_key(&sandbox, "one", "EC:prime256v1");
    token_key(&sandbox, "two", "EC:prime256v1");
    certify(&sandbox, "one", "/CN=Shop", "");
    let pack = |uri: &str| {
        shell(
            &sandbox,
            &format!("classvault pack shop.jar -o a.vault --no-encrypt --sign-key {uri}"),
        )
    };
    pack(&uri).fails(2, "has no certificate in the token");
    let other = uri.replace("=one", "=two") + " --sign-cert one.crt";
    pack(&other).fails(2, "does not match the signature");
    let id = hex::encode("one");
    let store = format!(
        "{} --write-object one.crt --type cert --id {id}",
        pkcs11_tool()
    );
    shell(&sandbox, &store).succeeds();
    pack(&uri).succeeds();
    let without_pin = uri.replace("&pin-source=pin", "");
    pack(&without_pin)
        .env("CLASSVAULT_KEYSTORE_PASSWORD", "123456")
        .succeeds();
    for (right, wrong, message) in [
        ("&pin-source=pin", "", "needs its password"),
        (
            "source=pin",
            "value=999999",
            "pkcs11:token=release;object=one: the PIN is wrong",
        ),
        (
            "=release",
            "=other&pin-value=999999",
            "names no token that is present",
        ),
        ("=one", "=three", "names no private key"),
        (";object=one", "", "matches several private keys"),
        ("object=", "label=", "unknown attribute label"),
        (".so&", ".missing&", "cannot be loaded"),
        (
            ".so&pin-source=pin",
            ".so;pin-value=999999",
            "has no & after",
        ),
    ] {
        let mut mistaken = pack(&uri.replace(right, wrong));
        mistaken.fails(2, message);
        assert!(!mistaken.outcome().stderr.contains("999999"));
    }
}

#[test]
fn a_reader_key_in_a_token_opens_a_vault_and_a_licence() {
    let sandbox = publisher(&["a"]);
    set_up(&sandbox);
    let uri = token_key(&sandbox, "reader", "EC:prime256v1");
    sandbox.write(
        "etc/run.toml",
        format!("key = [{uri}]\ntrust = ['../a/signer.crt']"),
    );
    let run = |more| {
        shell(
            &sandbox,
            &format!("classvault run --config etc/run.toml {more} shop.vault"),
        )
    };
    signed_by(&sandbox, "a", PACK).succeeds();
    run("").fails(3, "was not packed for the reader key");
    let license = "license --key a/reader.key --for reader.pub --claim in=token -o license";
    signed_by(&sandbox, "a", license).succeeds();
    assert_eq!(run("--license license").succeeds(), "{in=token}\n");
    signed_by(&sandbox, "a", &format!("{PACK} --reader reader.pub")).succeeds();
    assert_eq!(run("").succeeds(), "no licence\n");
}

#[test]
fn a_command_signs_as_openssl_does() {
    let sandbox = publisher(&["a"]);
    let pack = |command: &str| {
        let mut pack = sandbox.classvault(&format!(
            "{PACK} --packing-secret a/packing.secret --sign-cert crt"
        ));
        pack.args(["--sign-command", command]);
        pack
    };
    for (kind, command) in [
        (
            "ed25519",
            "openssl pkeyutl -sign -rawin -in /dev/stdin -inkey key",
        ),
        ("rsa:2048", "openssl dgst -sign key"),
        (
            "ec -pkeyopt ec_paramgen_curve:P-521",
            "openssl dgst -sha512 -sign key",
        ),
        (
            "ec -pkeyopt ec_paramgen_curve:P-256",
            "openssl dgst -sign key",
        ),
    ] {
        let make =
            format!("openssl req -x509 -newkey {kind} -nodes -keyout key -out crt -subj /CN=a");
        shell(&sandbox, &make).succeeds();
        pack(command).succeeds();
        sandbox
            .classvault("verify shop.vault --trust crt")
            .succeeds();
    }
    let before = sandbox.read("shop.vault");
    pack("exit 7").fails(4, "the signing command: failed with exit status: 7");
    pack("true").fails(4, "printed nothing");
    pack("head -c 9000000 /dev/zero").fails(4, "printed more than");
    pack("openssl dgst -sha384 -sign key").fails(2, "signs with ECDSA and SHA-256");
    assert_eq!(sandbox.read("shop.vault"), before);
}
