//! Licences and hand-overs: as files, and as signed content, which is signed here so that the
//! fuzzer gets past the signature.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use classvault::security::Trust;
use classvault_fuzz::{in_memory, use_everything};
use classvault_providers::keys::{Keyring, ReaderKey, SigningIdentity, SigningKey};
use classvault_providers::vault::{Handover, License, Lineage, Vault};
use pollster::block_on;
use sha2::{Digest, Sha256};

static SIGNER: LazyLock<SigningIdentity> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/format-1");
    SigningIdentity::from_files(&folder.join("signer.key"), &folder.join("signer.crt")).unwrap()
});

fn signed(kind: &str, content: &[u8]) -> Vec<u8> {
    let label = format!("classvault/2 {kind}\0");
    let message = [label.as_bytes(), &Sha256::digest(content)].concat();
    let field = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let statement = [field(content), field(&SIGNER.sign(&message).unwrap())].concat();
    let tag = format!("CLASSVAULT {}", kind.to_uppercase());
    pem::encode(&pem::Pem::new(tag, statement)).into()
}

fn open_with(license: License) {
    let customer = include_bytes!("../../../tests/format-2/p256.key");
    let mut keys = Keyring::from(ReaderKey::from_pem(customer, "key").unwrap());
    keys.add_license(license);
    // It is no folder, so nothing is recorded.
    keys.set_state_dir(env!("CARGO_MANIFEST_PATH").into());
    let mut trust = Trust::default();
    trust.pin(SIGNER.certificate().clone());
    let vault = in_memory(include_bytes!("../../../tests/format-2/key.vault"));
    if let Ok(vault) = block_on(Vault::from_file(vault, &trust, &keys)) {
        use_everything(vault.roots());
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for file in [input, &signed("license", input)] {
        License::from_pem(file, "input")
            .into_iter()
            .for_each(open_with);
    }
    for file in [input, &signed("handover", input)] {
        let all = Handover::from_pem(file, "input").unwrap_or_default();
        Lineage::leading_to(SIGNER.certificate(), "vector", &all).to_extension();
    }
});
