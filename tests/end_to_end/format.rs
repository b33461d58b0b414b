//! The product and `docs/reference/vault-format.md` agree, and the stored files of each format still open.

use std::collections::HashMap;
use std::fs;

use classvault::ErrorKind;
use classvault_test_support::{Run, Sandbox, project};
use fastrand::Rng;

use crate::fixture::{bytes_of, open, signed_header, stored, stored_2, writer};
use crate::second_reader::{kdf, mac, parse, raw_key, sha256, signed_message};
use crate::vault_properties::random_files;

#[test]
fn the_stored_vaults_open_in_both_readers() {
    let manifest = "Main-Class: p.Main\r\n\r\n";
    let expected = [
        ("META-INF/MANIFEST.MF", manifest),
        ("a.txt", "alpha\n"),
        ("b.txt", "beta\n"),
        ("d/", ""),
    ];
    let expected =
        expected.map(|(path, text)| (format!("vector.jar/{path}"), text.as_bytes().to_vec()));
    let sandbox = Sandbox::default();
    for file in ["signer.crt", "reader.key", "passphrase"] {
        sandbox.write(format!("k/{file}"), stored(file));
    }
    sandbox.write("k/p256.key", stored_2("p256.key"));
    let (key, passphrase) = (raw_key(&stored("reader.key")), b"open sesame".to_vec());
    for (name, vault, secret) in [
        ("key-1", stored("key.vault"), Some(key.clone())),
        (
            "passphrase-1",
            stored("passphrase.vault"),
            Some(passphrase.clone()),
        ),
        ("plain-1", stored("plain.vault"), None),
        ("key-2", stored_2("key.vault"), Some(key)),
        (
            "p256-2",
            stored_2("p256.vault"),
            Some(raw_key(&stored_2("p256.key"))),
        ),
        (
            "passphrase-2",
            stored_2("passphrase.vault"),
            Some(passphrase),
        ),
        ("plain-2", stored_2("plain.vault"), None),
    ] {
        let parsed = parse(&vault);
        assert_eq!(
            parsed.files(secret.map(|it| parsed.index_key(&it)).as_deref()),
            expected
        );

        sandbox.write("a.vault", &vault);
        sandbox.classvault("unpack a.vault --trust k/signer.crt --key k/reader.key --key k/p256.key --passphrase-file k/passphrase -o").arg(name).succeeds();
        sandbox
            .tool("jar", &format!("xf ../{name}/vector.jar"))
            .current_dir(sandbox.path(name))
            .succeeds();
        assert_eq!(
            [
                sandbox.read(format!("{name}/a.txt")),
                sandbox.read(format!("{name}/b.txt"))
            ]
            .concat(),
            b"alpha\nbeta\n"
        );
    }
}

#[test]
fn the_stored_keys_and_profile_pack_to_the_same_chunks_in_format_2() {
    let sandbox = Sandbox::default();
    let mut pack = sandbox.classvault("pack key.vault --sign-key signer.key --sign-cert signer.crt --key reader.key --reader reader.pub --profile startup.profile --serial 8 -o");
    pack.arg(sandbox.path("new.vault"))
        .current_dir(project("tests/format-1"))
        .succeeds();
    assert!(
        sandbox
            .open("inspect", "new.vault")
            .succeeds()
            .contains("in 2 chunks, 1 for start-up")
    );
    // The stored vault is from a release that wrote format 1, so its clients hold these chunks.
    let (old, new) = (stored("key.vault"), sandbox.read("new.vault"));
    let versions = [&old, &new].map(|vault| signed_header(vault).header().format_version());
    assert_eq!(versions, [1, 2]);
    assert_eq!(parse(&old).blocks[1..], parse(&new).blocks[1..]);
}

#[test]
fn the_documented_values_are_the_real_ones() {
    let vault = stored_2("key.vault");
    let parsed = parse(&vault);
    let index_key = parsed.index_key(&raw_key(&stored("reader.key")));
    let (chunks, listing) = parsed.open(Some(&index_key));
    let chunk_secret = kdf(
        &raw_key(&stored("signer.key")),
        b"classvault/1 chunk keys\0vector",
    );
    assert_eq!(chunks[0].0, mac(&chunk_secret, &chunks[0].1));

    let document = fs::read_to_string(project("tests/format-2/README.md")).unwrap();
    let values = [
        ("SHA-256 of the file", sha256(&vault)),
        ("Prologue", vault[..20].to_vec()),
        ("Signed message", signed_message(&vault)),
        ("SHA-256 of the signer's key", parsed.binding[18..].to_vec()),
        ("Reader ID", parsed.slot[1..9].to_vec()),
        ("Index key", index_key),
        ("Commitment", parsed.commitment.to_vec()),
        ("SHA-256 of the listing", sha256(&listing)),
        ("Chunk secret", chunk_secret),
        ("First chunk, compressed", chunks[0].1.clone()),
        ("First chunk's key", chunks[0].0.clone()),
        ("First chunk, sealed", parsed.blocks[1].to_vec()),
    ];
    let table: String = values
        .map(|(label, value)| format!("| {label} | `{}` |\n", hex::encode(value)))
        .concat();
    assert!(document.contains(&table), "the table should be:\n{table}");
}

#[test]
fn no_chunk_key_ever_seals_two_plaintexts() {
    let (rng, reader) = (&mut Rng::with_seed(4), raw_key(&stored("reader.key")));
    let mut files = random_files(rng, 100);
    let (mut sealed_by, mut reused) = (HashMap::new(), 0);
    for _release in 0..12 {
        let changed = rng.usize(..files.len());
        files[changed].1.push(rng.u8(..));
        let vault = bytes_of(&writer(&[files.clone()]));
        let parsed = parse(&vault);
        for (key, plaintext) in parsed.open(Some(&parsed.index_key(&reader))).0 {
            if let Some(earlier) = sealed_by.insert(key, plaintext.clone()) {
                assert!(earlier == plaintext);
                reused += 1;
            }
        }
    }
    assert!(
        reused > 12 && sealed_by.len() > 12,
        "{reused} uses of {} keys",
        sealed_by.len()
    );
}

#[test]
fn a_vault_that_somebody_else_signs_opens_for_nobody() {
    let sandbox = Sandbox::default();
    sandbox.classvault("keygen thief").succeeds();
    let certificate = pem::parse(sandbox.read("thief/signer.crt"))
        .unwrap()
        .into_contents();
    let vault = stored("key.vault");
    let parsed = parse(&vault);
    let with_length = [&(certificate.len() as u32).to_be_bytes()[..], &certificate].concat();
    let range = parsed.certificate.start - 4..parsed.certificate.end;
    sandbox.write(
        "a.vault",
        parsed.forged(
            range,
            &with_length,
            &raw_key(&sandbox.read("thief/signer.key")),
        ),
    );
    sandbox
        .classvault("verify a.vault --trust thief/signer.crt")
        .succeeds();
    sandbox
        .open("verify", "a.vault --trust thief/signer.crt")
        .fails(3, "its reader slot was not made by its signer");
}

#[test]
fn even_a_trusted_signer_cannot_pass_off_a_bad_header() {
    let refusal = |name, after_certificate: isize, bytes: &[u8]| {
        let vault = stored_2(name);
        let parsed = parse(&vault);
        let at = parsed.certificate.end.strict_add_signed(after_certificate);
        open(&parsed.forged(at..at + bytes.len(), bytes, &raw_key(&stored("signer.key"))))
            .err()
            .map(|error| error.kind())
    };
    let expiry = -(parse(&stored_2("key.vault")).certificate.len() as isize) - 16;
    assert_eq!(refusal("key.vault", 0, &[]), None);
    assert_eq!(
        refusal("key.vault", 4 + 93, &[0; 32]),
        Some(ErrorKind::WrongKey),
        "commitment"
    );
    assert_eq!(
        refusal("key.vault", 4, &[9]),
        Some(ErrorKind::WrongKey),
        "slot kind"
    );
    assert_eq!(
        refusal("key.vault", expiry, &1_u64.to_be_bytes()),
        Some(ErrorKind::Expired),
        "expiry"
    );
    assert_eq!(
        refusal("passphrase.vault", 4 + 21, &[1]),
        Some(ErrorKind::OverLimit),
        "Argon2 memory"
    );
    assert_eq!(
        refusal("plain.vault", 4, &[1]),
        Some(ErrorKind::OverLimit),
        "chunk count"
    );
}

#[test]
fn an_expired_vault_names_the_publisher_before_the_clock() {
    let vault = stored("plain.vault");
    let parsed = parse(&vault);
    let at = parsed.certificate.start - 16;
    let expired = parsed.forged(
        at..at + 8,
        &1_u64.to_be_bytes(),
        &raw_key(&stored("signer.key")),
    );
    let error = open(&expired).err().unwrap().to_string();
    assert!(
        error.contains("expired at 1970-01-01T00:00:01Z; ask the publisher"),
        "{error}"
    );
}
