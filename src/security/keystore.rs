//! keytool's keystores and truststores.

use std::path::Path;

use bytes::Buf;
use p12_keystore::error::Error as Pkcs12Error;
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};

use super::{Certificate, FileKind, TRUSTSTORE_PASSWORD_VARIABLE, wrong_file};
use crate::{Error, ErrorKind, Result};

/// What the JDK's own truststore has, and so most others.
const USUAL_PASSWORDS: [&str; 2] = ["changeit", ""];

/// Opens the content of a PKCS#12 keystore. Errors name `path`.
pub fn open_keystore(bytes: &[u8], password: &str, path: &Path) -> Result<KeyStore> {
    try_password(bytes, password, path)?
        .ok_or_else(|| unusable(path, "the password does not open it", "check the password"))
}

/// Refuses a file of another kind, before anybody is asked for its password.
pub fn check_keystore(bytes: &[u8], path: &Path) -> Result<()> {
    match FileKind::of(bytes) {
        FileKind::Keystore => Ok(()),
        _ => Err(wrong_file(path.display(), bytes, "give a PKCS#12 keystore")),
    }
}

fn try_password(bytes: &[u8], password: &str, path: &Path) -> Result<Option<KeyStore>> {
    check_keystore(bytes, path)?;
    match KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::Strict) {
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
    let encoded = match FileKind::of(bytes) {
        FileKind::JksKeystore => in_jks(bytes),
        _ => Some(in_pkcs12(bytes, password, path)?),
    };
    let parse = |der: &Vec<u8>| Certificate::from_der(der).ok();
    let remedy = "give the signer's certificate, as keytool -exportcert writes it";
    match encoded.and_then(|all| all.iter().map(parse).collect::<Option<Vec<_>>>()) {
        Some(all) if !all.is_empty() => Ok(all),
        Some(_) => Err(unusable(
            path,
            "is a keystore with no trusted certificate",
            remedy,
        )),
        None => Err(unusable(path, "is not a readable truststore", remedy)),
    }
}

fn in_pkcs12(bytes: &[u8], password: Option<&str>, path: &Path) -> Result<Vec<Vec<u8>>> {
    for password in password.into_iter().chain(USUAL_PASSWORDS) {
        if let Some(store) = try_password(bytes, password, path)? {
            let trusted = store.entries().filter_map(|(_, entry)| match entry {
                KeyStoreEntry::Certificate(certificate) => Some(certificate.as_der().to_vec()),
                _ => None,
            });
            return Ok(trusted.collect());
        }
    }
    let remedy = format!("put the right one in {TRUSTSTORE_PASSWORD_VARIABLE}");
    Err(unusable(path, "is a truststore with a password", &remedy))
}

/// The layout is in `sun.security.provider.JavaKeyStore`. Certificates lie in the clear, and Java
/// too reads them without a password.
fn in_jks(mut bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    fn field<'a>(bytes: &mut &'a [u8], length_bytes: usize) -> Option<&'a [u8]> {
        let length = bytes.try_get_uint(length_bytes).ok()?;
        bytes.split_off(..length as usize)
    }
    fn certificate<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
        let _type = field(bytes, 2)?;
        field(bytes, 4)
    }
    let bytes = &mut bytes;
    let (_magic, 2) = (bytes.try_get_u32().ok()?, bytes.try_get_u32().ok()?) else {
        return None;
    };
    let mut trusted = Vec::new();
    for _ in 0..bytes.try_get_u32().ok()? {
        let kind = bytes.try_get_u32().ok()?;
        let (_alias, _date) = (field(bytes, 2)?, bytes.try_get_u64().ok()?);
        match kind {
            1 => {
                let _private_key = field(bytes, 4)?;
                (0..bytes.try_get_u32().ok()?).try_for_each(|_| certificate(bytes).map(drop))?;
            }
            2 => trusted.push(certificate(bytes)?.to_vec()),
            _ => return None,
        }
    }
    Some(trusted)
}

fn unusable(path: &Path, cause: &str, remedy: &str) -> Error {
    Error::new(ErrorKind::Usage, path.display(), cause, remedy)
}
