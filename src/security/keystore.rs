//! keytool's keystores and truststores.

use std::path::Path;

use p12_keystore::error::Error as Pkcs12Error;
use p12_keystore::{KeyStore, KeyStoreEntry};
use zeroize::Zeroizing;

use super::jks::Jks;
use super::{Certificate, FileKind, TRUSTSTORE_PASSWORD_VARIABLE, pkcs12, wrong_file};
use crate::{Error, ErrorKind, Result};

/// What the JDK's own truststore has, and so most others.
const USUAL_PASSWORDS: [&str; 2] = ["changeit", ""];
const JCEKS_MAGIC: &[u8] = b"\xce\xce\xce\xce";

/// A private key of a keystore.
pub struct KeystoreKey {
    /// Its name in the keystore.
    pub alias: String,
    /// The key as PKCS#8. None if it has another password than the one given.
    pub pkcs8: Option<Zeroizing<Vec<u8>>>,
    /// Its certificate, followed by its issuers.
    pub chain: Vec<Certificate>,
}

/// The private keys in the content of a PKCS#12 or JKS keystore. Errors name `path`.
pub fn open_keystore(bytes: &[u8], password: &str, path: &Path) -> Result<Vec<KeystoreKey>> {
    check_keystore(bytes, path)?;
    let damaged = || unusable(path, "is not a readable keystore", "export it again");
    let chain = |all: Vec<&[u8]>| parse_all(all).ok_or_else(damaged);
    if FileKind::of(bytes) == FileKind::JksKeystore {
        let keys = Jks::parse(bytes).ok_or_else(damaged)?.keys.into_iter();
        let keys = keys.map(|key| {
            Ok(KeystoreKey {
                pkcs8: key.recover(password),
                alias: key.alias,
                chain: chain(key.chain)?,
            })
        });
        return keys.collect();
    }
    let store = try_password(bytes, password, path)?
        .ok_or_else(|| unusable(path, "the password does not open it", "check the password"))?;
    let mut keys = Vec::new();
    for (alias, entry) in store.entries() {
        if let KeyStoreEntry::PrivateKeyChain(key) = entry {
            keys.push(KeystoreKey {
                alias: alias.clone(),
                pkcs8: Some(key.key().as_der().to_vec().into()),
                chain: chain(key.certs().iter().map(|it| it.as_der()).collect())?,
            });
        }
    }
    Ok(keys)
}

/// Refuses a file of another kind, before anybody is asked for its password.
pub fn check_keystore(bytes: &[u8], path: &Path) -> Result<()> {
    match FileKind::of(bytes) {
        _ if bytes.starts_with(JCEKS_MAGIC) => Err(unusable(
            path,
            "is a JCEKS keystore",
            "convert it with keytool -importkeystore",
        )),
        FileKind::Keystore | FileKind::JksKeystore => Ok(()),
        _ => Err(wrong_file(
            path.display(),
            bytes,
            "give a PKCS#12 or JKS keystore",
        )),
    }
}

fn try_password(bytes: &[u8], password: &str, path: &Path) -> Result<Option<KeyStore>> {
    match pkcs12::open(bytes, password) {
        Ok(store) => Ok(Some(store)),
        Err(Pkcs12Error::MacError(_)) => Ok(None),
        Err(error) => {
            let cause = format!("is not a readable keystore ({error})");
            Err(unusable(path, &cause, "export it again with keytool"))
        }
    }
}

/// The trusted-certificate entries of a PKCS#12 or JKS store. There is at least one.
pub(super) fn trusted_certificates(
    bytes: &[u8],
    password: Option<&str>,
    path: &Path,
) -> Result<Vec<Certificate>> {
    let parsed = match FileKind::of(bytes) {
        FileKind::JksKeystore => Jks::parse(bytes).and_then(|store| parse_all(store.trusted)),
        _ => {
            let store = open_truststore(bytes, password, path)?;
            parse_all(store.entries().filter_map(|(_, entry)| match entry {
                KeyStoreEntry::Certificate(certificate) => Some(certificate.as_der()),
                _ => None,
            }))
        }
    };
    let remedy = "give the signer's certificate, as keytool -exportcert writes it";
    match parsed {
        Some(all) if !all.is_empty() => Ok(all),
        Some(_) => Err(unusable(
            path,
            "is a keystore with no trusted certificate",
            remedy,
        )),
        None => Err(unusable(path, "is not a readable truststore", remedy)),
    }
}

fn open_truststore(bytes: &[u8], password: Option<&str>, path: &Path) -> Result<KeyStore> {
    for password in password.into_iter().chain(USUAL_PASSWORDS) {
        if let Some(store) = try_password(bytes, password, path)? {
            return Ok(store);
        }
    }
    let remedy = format!("put the right one in {TRUSTSTORE_PASSWORD_VARIABLE}");
    Err(unusable(path, "is a truststore with a password", &remedy))
}

fn parse_all<'a>(encoded: impl IntoIterator<Item = &'a [u8]>) -> Option<Vec<Certificate>> {
    let parse = |der| Certificate::from_der(der).ok();
    encoded.into_iter().map(parse).collect()
}

fn unusable(path: &Path, cause: &str, remedy: &str) -> Error {
    Error::new(ErrorKind::Usage, path.display(), cause, remedy)
}
