//! Trust policies, and what they say of a real signer.
#![no_main]

use std::sync::LazyLock;

use classvault::Url;
use classvault::security::{Signer, Trust, TrustRequest};
use classvault_fuzz::{in_memory, on_disk};
use classvault_providers::vault::SignedHeader;
use pollster::block_on;

static SIGNER: LazyLock<Signer> = LazyLock::new(|| {
    let vault = in_memory(include_bytes!("../../../tests/format-1/plain.vault"));
    block_on(SignedHeader::read(&*vault))
        .unwrap()
        .signer()
        .unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (file, mut trust) = (on_disk(input), Trust::default());
    let beside = file.with_file_name("signer.crt");
    if !beside.exists() {
        std::fs::write(beside, include_bytes!("../../../tests/format-1/signer.crt")).unwrap();
    }
    if trust.add_file(file).is_ok() {
        let location = &Url::parse("https://example.com/apps/hello.vault").unwrap();
        if let Ok(grant) = trust.admit(
            &SIGNER,
            TrustRequest {
                location,
                vault: Some(("hello", 7)),
            },
        ) {
            let _ = grant.check_package("demo.app");
        }
    }
});
