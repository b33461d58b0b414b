//! Keys, certificates, keystores, passphrases and PKCS#11 URIs.
#![no_main]

use classvault::security::Trust;
use classvault_fuzz::on_disk;
use classvault_providers::keys::{
    PackingSecret, Passphrase, ReaderKey, ReaderPublicKey, SigningIdentity, TokenUri,
};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = on_disk(input);
    let _ = ReaderKey::read(file);
    let _ = ReaderPublicKey::read_all(file);
    let password = || Passphrase::parse(b"changeit", "password");
    let _ = SigningIdentity::from_files(file, file);
    let _ = SigningIdentity::from_keystore(file, password, None);
    let _ = PackingSecret::read(file);
    let _ = TokenUri::parse(&String::from_utf8_lossy(input));
    let _ = Passphrase::read(file);
    let _ = Trust::default().add_file(file);
});
