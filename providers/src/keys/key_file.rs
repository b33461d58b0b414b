//! Private keys in the forms that openssl writes.

use std::path::Path;

use classvault::security::{FileKind, wrong_file};
use classvault::{Error, ErrorKind, Result, Setting};
use der::Decode;
use der::asn1::OctetStringRef;
use zeroize::Zeroizing;

use super::{Passphrase, pem_block};

/// The labels of PKCS#8, PKCS#1 and SEC1.
pub(super) const PRIVATE_LABELS: [&str; 3] = ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"];

/// RFC 5958, section 3.
#[derive(der::Sequence)]
struct EncryptedKey<'a> {
    scheme: pkcs5::EncryptionScheme,
    data: &'a OctetStringRef,
}

/// The DER of the signing key in a PEM or DER file. `password` is called if it is encrypted.
pub(super) fn signing_key(
    bytes: &[u8],
    path: &Path,
    password: impl FnOnce() -> Result<Passphrase>,
) -> Result<Zeroizing<Vec<u8>>> {
    let unusable = |cause, remedy| Error::new(ErrorKind::Usage, path.display(), cause, remedy);
    let block = pem_block(bytes, "ENCRYPTED PRIVATE KEY");
    if let Ok(key) = EncryptedKey::from_der(block.as_ref().map_or(bytes, |der| der)) {
        let plain = key
            .scheme
            .decrypt(password()?.expose(), key.data.as_bytes());
        // One wrong password in 256 gives right padding.
        let plain = plain.ok().map(Zeroizing::new);
        return plain
            .filter(|der| FileKind::of(der) == FileKind::DerKey)
            .ok_or_else(|| unusable("the password does not open it", "check the password"));
    }
    let found = match FileKind::of(bytes) {
        FileKind::ReaderKey => None,
        FileKind::DerKey => Some(bytes.to_vec().into()),
        FileKind::EncryptedKey => {
            let remedy = "convert it with openssl pkcs8 -topk8";
            return Err(unusable("is encrypted in an unknown way", remedy));
        }
        _ => PRIVATE_LABELS.iter().find_map(|it| pem_block(bytes, it)),
    };
    found.ok_or_else(|| {
        let remedy = "give a signing key, such as signer.key";
        wrong_file(path.display(), bytes, remedy).with_setting(Setting::SignKey)
    })
}
