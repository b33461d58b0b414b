//! Signature blocks, with their certificates and timestamps, and the answers of timestamp authorities.
#![no_main]

use classvault::security::{SignatureBlock, Timestamp};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = Timestamp::verify(Timestamp::token_in(input).unwrap_or(input), b"");
    if let Ok(block) = SignatureBlock::parse(input) {
        let _ = block.verify(block.content().unwrap_or_default());
    }
});
