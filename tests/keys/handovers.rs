//! Rotation of the signing key, and what a stolen one can still do.

use std::process::Command;

use classvault_test_support::{Run, Sandbox};

use crate::fixture::{publisher, serve, signed_by, signed_header};

/// Writes the hand-over `OLD-NEW`.
fn hand_over(sandbox: &Sandbox, old: &str, new: &str) {
    let arguments = format!("handover --to {new}/signer.crt --name shop -o {old}-{new}");
    signed_by(sandbox, old, &arguments).succeeds();
}

/// Packs `site/shop.vault` with no regard to what was there.
fn publish(sandbox: &Sandbox, key: &str, serial: u64, handovers: &[&str]) {
    sandbox.write("site/shop.vault", "");
    let pack = format!("pack shop.jar -o site/shop.vault --reader a/reader.pub --serial {serial}");
    let handovers = handovers.iter().map(|it| format!("--handover={it}"));
    signed_by(sandbox, key, &pack).args(handovers).succeeds();
}

/// A client with state of its own.
fn fetch(sandbox: &Sandbox, client: &str, trust: &str, location: &str) -> Command {
    sandbox.classvault(&format!(
        "fetch {location} --trust {trust} --key a/reader.key --state-dir {client} --cache-dir {client}/cache"
    ))
}

#[test]
fn a_client_that_saw_a_handover_refuses_the_old_key_and_its_other_successors() {
    let sandbox = publisher(&["a", "b", "c", "thief"]);
    let (_server, url) = serve(&sandbox);
    for (old, new) in [("a", "b"), ("b", "c"), ("a", "thief"), ("b", "thief")] {
        hand_over(&sandbox, old, new);
    }
    for (client, location) in [("remote", &*url), ("local", "site/shop.vault")] {
        let fetch = || fetch(&sandbox, client, "a/signer.crt", location);
        publish(&sandbox, "b", 1, &[]);
        fetch().fails(3, "who is not trusted");
        publish(&sandbox, "b", 2, &["a-b"]);
        fetch().succeeds();
        publish(&sandbox, "a", 3, &[]);
        fetch().fails(3, "who has handed shop over to a new key");
        publish(&sandbox, "thief", 4, &["a-thief"]);
        fetch().fails(3, "over to another key");
        publish(&sandbox, "c", 5, &["b-c", "a-b"]);
        fetch().succeeds();
        publish(&sandbox, "thief", 6, &["a-b", "b-thief"]);
        fetch().fails(3, "over to another key");
    }
}

#[test]
fn a_successor_is_held_to_its_own_serials_and_not_to_a_thiefs() {
    let sandbox = publisher(&["a", "b"]);
    let (_server, url) = serve(&sandbox);
    let fetch = || fetch(&sandbox, "client", "a/signer.crt", &url);
    hand_over(&sandbox, "a", "b");
    publish(&sandbox, "a", u64::MAX, &[]);
    fetch().succeeds();
    publish(&sandbox, "b", 5, &["a-b"]);
    assert!(fetch().succeeds().contains("serial 5"));
    std::fs::remove_dir_all(sandbox.path("client/cache")).unwrap();
    publish(&sandbox, "b", 4, &["a-b"]);
    fetch().fails(3, "is rolled back");
}

#[test]
fn a_thief_who_hands_over_first_is_undone_by_trusting_the_new_key() {
    let sandbox = publisher(&["a", "b", "thief"]);
    let (_server, url) = serve(&sandbox);
    hand_over(&sandbox, "a", "b");
    hand_over(&sandbox, "a", "thief");
    publish(&sandbox, "thief", u64::MAX, &["a-thief"]);
    fetch(&sandbox, "client", "a/signer.crt", &url).succeeds();
    publish(&sandbox, "b", 2, &["a-b"]);
    let held = fetch(&sandbox, "client", "a/signer.crt", &url).succeeds();
    assert!(held.contains(&u64::MAX.to_string()), "{held}");
    assert!(
        fetch(&sandbox, "client", "b/signer.crt", &url)
            .succeeds()
            .contains("serial 2")
    );
}

#[test]
fn a_successor_gets_no_wider_limits_and_a_policy_can_forbid_it() {
    let sandbox = publisher(&["a", "b", "c"]);
    hand_over(&sandbox, "a", "b");
    hand_over(&sandbox, "b", "c");
    publish(&sandbox, "c", 2, &["a-b", "b-c"]);
    for (limit, message) in [
        ("handover = false", "whom the policy does not let hand over"),
        ("packages = ['other']", "may supply only the packages"),
        ("lowest-serial = 3", "below the policy's lowest"),
        ("vaults = ['other']", "not trusted"),
        ("locations = ['elsewhere']", "trusted only at"),
        (
            "[[signer]]\ncertificates = ['b/signer.crt']\nhandover = false",
            "does not let hand over",
        ),
        (
            "[[signer]]\ncertificates = ['c/signer.crt']\nlowest-serial = 3",
            "below the policy's",
        ),
    ] {
        sandbox.write(
            "policy.toml",
            format!("[[signer]]\ncertificates = ['a/signer.crt']\n{limit}"),
        );
        fetch(&sandbox, "client", "policy.toml", "site/shop.vault").fails(3, message);
    }
}

#[test]
fn a_handover_holds_for_one_vault_and_one_successor() {
    use classvault_providers::keys::SigningIdentity;
    use classvault_providers::vault::{Readers, VaultWriter};

    let sandbox = publisher(&["a", "b", "thief"]);
    hand_over(&sandbox, "a", "b");
    let pack = "pack shop.jar -o x.vault --no-encrypt --handover a-b";
    signed_by(&sandbox, "thief", pack).fails(2, "does not lead to the signing key");
    signed_by(&sandbox, "b", &format!("{pack} --name other"))
        .fails(2, "which the hand-over is for");
    publish(&sandbox, "b", 1, &["a-b"]);
    for (key, name) in [("thief", "shop"), ("b", "other")] {
        let [key, certificate] =
            ["key", "crt"].map(|it| sandbox.path(format!("{key}/signer.{it}")));
        let identity = SigningIdentity::from_files(&key, &certificate).unwrap();
        let mut writer = VaultWriter::new(name, Vec::new(), &identity, Readers::Anybody);
        writer.header_extensions = signed_header(&sandbox, "site/shop.vault")
            .header()
            .extensions
            .clone();
        writer.write(&sandbox.path("x.vault"), |_, _| ()).unwrap();
        fetch(&sandbox, "client", "a/signer.crt", "x.vault").fails(3, "do not lead to its signer");
    }
}

#[test]
fn the_next_release_carries_the_handover_on() {
    let sandbox = publisher(&["a", "b"]);
    hand_over(&sandbox, "a", "b");
    publish(&sandbox, "a", 1, &[]);
    let again =
        "pack site/shop.vault -o b.vault --key a/reader.key --no-encrypt --serial 2 --handover a-b";
    signed_by(&sandbox, "b", again).succeeds();
    signed_by(&sandbox, "b", "pack shop.jar -o b.vault --no-encrypt").succeeds();
    let report = sandbox
        .classvault("inspect b.vault --trust a/signer.crt")
        .succeeds();
    assert!(report.contains("follows  CN=a"), "{report}");
}
