//! Signature blocks, with their certificates and timestamps.
#![no_main]

use classvault::security::SignatureBlock;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(block) = SignatureBlock::parse(input) {
        let _ = block.verify(block.content().unwrap_or_default());
    }
});
