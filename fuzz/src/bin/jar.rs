//! ZIP records, manifests and signature files.
#![no_main]

use classvault::Manifest;
use classvault_fuzz::{in_memory, use_everything};
use classvault_providers::open::Opener;
use pollster::block_on;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(manifest) = Manifest::parse(input.to_vec().into()) {
        for (name, section) in manifest.sections() {
            assert!(manifest.section(name).is_some());
            section.signed_bytes();
        }
        Manifest::parse(manifest.without_file_sections().into()).unwrap();
    }
    // With an origin that is no local file, trust is required, which runs the stricter checks too.
    let opener = Opener {
        allow_unsigned: true,
        ..Opener::default()
    };
    if let Ok(roots) = block_on(opener.rules().jar(in_memory(input))) {
        use_everything(&roots);
    }
});
