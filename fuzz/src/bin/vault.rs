//! A vault's signed header, and the listing of a vault that a trusted signer made.
#![no_main]

use std::sync::LazyLock;

use aws_lc_rs::signature::Ed25519KeyPair;
use classvault::security::{Certificate, Trust};
use classvault_fuzz::{in_memory, use_everything};
use classvault_providers::keys::Keyring;
use classvault_providers::vault::Vault;
use pollster::block_on;
use sha2::{Digest, Sha256};

static SIGNER: LazyLock<(Ed25519KeyPair, Certificate)> = LazyLock::new(|| {
    let der = |text| pem::parse(text).unwrap().into_contents();
    (
        Ed25519KeyPair::from_pkcs8(&der(include_str!("../../../tests/format-1/signer.key")))
            .unwrap(),
        Certificate::from_der(&der(include_str!("../../../tests/format-1/signer.crt"))).unwrap(),
    )
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let vault = if input.starts_with(b"\x89") {
        input.to_vec()
    } else {
        signed_around(input)
    };
    let mut trust = Trust::default();
    trust.pin(SIGNER.1.clone());
    if let Ok(vault) = block_on(Vault::from_file(
        in_memory(&vault),
        &trust,
        &Keyring::default(),
    )) {
        vault.profile();
        vault.release().required_blocks();
        let members = vault.members().iter().map(|member| member.root.clone());
        use_everything(&Vec::from_iter(members));
    }
});

/// An unencrypted vault with two chunks of 8 bytes, the first for start-up. The input's first byte
/// picks the format, and the rest is the listing.
fn signed_around(input: &[u8]) -> Vec<u8> {
    let (version, listing) = match input {
        [1, listing @ ..] => (1, listing),
        [_, listing @ ..] | listing => (2, listing),
    };
    let number = |n: usize| (n as u32).to_be_bytes().to_vec();
    let compress = |bytes: &[u8]| zstd::bulk::compress(bytes, 1).unwrap();
    let blocks = [
        [number(listing.len()), compress(listing)].concat(),
        compress(b"01234567"),
        compress(b"89abcdef"),
    ];
    let (key, certificate) = (&SIGNER.0, SIGNER.1.der().to_vec());
    let mut header = [
        number(1),
        b"v".into(),
        vec![0; 16],
        number(1),
        number(certificate.len()),
        certificate,
        number(0),
        number(2),
        number(1),
    ]
    .concat();
    for block in &blocks {
        header.extend(number(block.len()).into_iter().chain(Sha256::digest(block)));
    }
    if version == 2 {
        // No optional chunks, a say in the boot, and no extensions.
        header.extend([number(0), vec![1], number(0)].concat());
    }
    let signed = [
        b"\x89CVAULT\n".into(),
        number(version),
        number(header.len()),
        number(if version == 1 { 64 } else { 72 }),
        header,
    ]
    .concat();
    let section = if version == 1 {
        let signature = key.sign(&[b"classvault/1 signature\0", &signed[..]].concat());
        signature.as_ref().to_vec()
    } else {
        let message = [b"classvault/2 signature\0", &Sha256::digest(&signed)[..]].concat();
        [&number(64), key.sign(&message).as_ref(), &number(0)].concat()
    };
    [signed, section, blocks.concat()].concat()
}
