//! Keys, certificates, truststores and passphrases.
#![no_main]

use classvault::security::Trust;
use classvault_fuzz::on_disk;
use classvault_providers::keys::{Passphrase, ReaderKey, ReaderPublicKey, SigningIdentity};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = on_disk(input);
    let _ = ReaderKey::read(file);
    let _ = ReaderPublicKey::read_all(file);
    let _ = SigningIdentity::from_files(file, file);
    let _ = Passphrase::read(file);
    let _ = Trust::default().add_file(file);
});
