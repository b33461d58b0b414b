//! Secrets stay out of `Debug` output, and are asked for only on a trusted signer's behalf.

use std::sync::Arc;

use classvault::security::{Trust, TrustRequest};
use classvault::{ErrorKind, Url};
use classvault_providers::keys::{Keyring, Passphrase};
use classvault_providers::transport::MemoryFile;
use classvault_providers::vault::{FileStore, Readers, SignedHeader, Vault};
use pollster::block_on;

use crate::fixture::{READER, SIGNER, stored};

fn passphrase_vault() -> (SignedHeader, Arc<MemoryFile>) {
    let location = Url::parse("https://me:hunter2@example.com/a.vault?sig=hunter2").unwrap();
    let file = Arc::new(MemoryFile::new(location, stored("passphrase.vault")));
    (block_on(SignedHeader::read(&*file)).unwrap(), file)
}

#[test]
fn debug_output_shows_no_secret() {
    let readers = Readers::Passphrase(Passphrase::parse(b"hunter2", "test").unwrap());
    assert_eq!(
        format!("{readers:?} {:?} {:?}", *READER, *SIGNER),
        format!(
            "Passphrase(Passphrase(…)) ReaderKey({}) SigningIdentity({})",
            READER.public().id(),
            SIGNER.certificate()
        )
    );
    let mut trust = Trust::default();
    trust.pin(SIGNER.certificate().clone());
    let release = passphrase_vault().0.verify(&trust).unwrap();
    let request = TrustRequest {
        location: release.signed_header().location(),
        vault: None,
    };
    let shown = format!("{release:?} {request:?}");
    assert!(
        shown.contains("example.com") && !shown.contains("hunter2"),
        "{shown}"
    );
}

#[test]
fn nobody_is_asked_for_the_passphrase_of_an_untrusted_vault() {
    let mut keys = Keyring::default();
    keys.ask_for_passphrase(|| panic!("it asked"));
    let (signed_header, file) = passphrase_vault();
    let opened = block_on(Vault::from_file(file.clone(), &Trust::default(), &keys));
    assert_eq!(opened.err().unwrap().kind(), ErrorKind::Untrusted);
    let listed = block_on(Vault::list(
        &signed_header,
        Arc::new(FileStore(file)),
        &keys,
    ));
    assert_eq!(listed.unwrap_err().kind(), ErrorKind::WrongKey);
}
