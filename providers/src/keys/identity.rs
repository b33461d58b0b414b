use std::fmt;
use std::path::Path;

use aws_lc_rs::encoding::{AsBigEndian, AsDer};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, RsaKeyPair};
use classvault::security::{
    Certificate, FileKind, KeyAlgorithm, Signer, check_keystore, open_keystore,
};
use classvault::{Error, ErrorKind, Result, Setting};
use p12_keystore::KeyStoreEntry;
use zeroize::Zeroizing;

use super::signing::{USABLE_KINDS, unusable_algorithm};
use super::{PackingSecret, Passphrase, SigningKey, pem_block, read, wrong_file};

/// A publisher's private key and certificate chain, from files or a keystore.
pub struct SigningIdentity {
    key: Key,
    chain: Vec<Certificate>,
}

enum Key {
    Ed25519(Ed25519KeyPair),
    Ecdsa(EcdsaKeyPair),
    Rsa(RsaKeyPair),
}

impl SigningIdentity {
    /// Reads a PKCS#8 PEM key, and its certificate chain with the key's own certificate first.
    pub fn from_files(key: &Path, certificates: &Path) -> Result<Self> {
        let bytes = read(key)?;
        let is_for_signing = |_: &_| FileKind::of(&bytes) != FileKind::ReaderKey;
        let pkcs8 = pem_block(&bytes, "PRIVATE KEY").filter(is_for_signing);
        let pkcs8 = pkcs8.ok_or_else(|| {
            wrong_file(
                key.display(),
                &bytes,
                "give an unencrypted PKCS#8 key, such as signer.key",
            )
            .with_setting(Setting::SignKey)
        })?;
        Self::new(&pkcs8, Certificate::read_all(certificates)?, key)
    }

    /// Reads a key from a PKCS#12 keystore. Without an alias, the keystore must have only one.
    /// The password is asked for only if the file is a keystore.
    pub fn from_keystore(
        path: &Path,
        password: impl FnOnce() -> Result<Passphrase>,
        alias: Option<&str>,
    ) -> Result<Self> {
        let unusable = |cause: String, remedy: &str| {
            Error::new(ErrorKind::Usage, path.display(), cause, remedy)
        };
        let bytes = read(path)?;
        check_keystore(&bytes, path)?;
        let store = open_keystore(&bytes, password()?.expose(), path)?;
        let keys: Vec<_> = store
            .entries()
            .filter_map(|(name, entry)| match entry {
                KeyStoreEntry::PrivateKeyChain(key) => Some((name.as_str(), key)),
                _ => None,
            })
            .collect();
        // keytool stores aliases in lower case, and ignores case when it looks one up.
        let wanted =
            |name: &str| alias.is_none_or(|alias| alias.to_lowercase() == name.to_lowercase());
        let mut matching = keys.iter().filter(|(name, _)| wanted(name));
        let (Some((_, key)), None) = (matching.next(), matching.next()) else {
            let names: Vec<_> = keys.iter().map(|(name, _)| *name).collect();
            return Err(match &names[..] {
                [] => unusable(
                    "has no private key".into(),
                    "give the keystore that holds the signing key",
                ),
                _ => unusable(
                    format!("has the keys {}", names.join(", ")),
                    "name one of them",
                )
                .with_setting(Setting::Alias),
            });
        };
        let chain = key
            .certs()
            .iter()
            .map(|each| Certificate::from_der(each.as_der()));
        let chain = chain.collect::<der::Result<_>>().map_err(|error| {
            unusable(
                format!("has a malformed certificate: {error}"),
                "export the key again",
            )
        })?;
        Self::new(key.key().as_der(), chain, path)
    }

    fn new(pkcs8: &[u8], chain: Vec<Certificate>, origin: &Path) -> Result<Self> {
        let unusable =
            |cause: &str, remedy| Error::new(ErrorKind::Usage, origin.display(), cause, remedy);
        let algorithm = chain
            .first()
            .and_then(KeyAlgorithm::of)
            .ok_or_else(|| unusable_algorithm(origin.display()))?;
        let mismatch = || {
            unusable(
                "is not the key of the first certificate",
                "give the key and the certificate that were made together",
            )
        };
        let key = match Key::parse(algorithm, pkcs8) {
            Some(key) => key,
            None if algorithm == KeyAlgorithm::Rsa => {
                return Err(unusable("is not a usable RSA key", USABLE_KINDS));
            }
            None => return Err(mismatch()),
        };
        // A trial proves that readers will accept what this pair signs.
        const TRIAL: &[u8] = b"classvault/1 trial";
        let signature = key.sign(TRIAL).map_err(|_| mismatch())?;
        Signer::verify(chain.clone(), TRIAL, &signature).ok_or_else(mismatch)?;
        Ok(Self { key, chain })
    }

    /// The key's own certificate.
    pub fn certificate(&self) -> &Certificate {
        &self.chain[0]
    }

    /// The private key in a form that does not depend on the file that held it.
    fn raw_key(&self) -> Result<Zeroizing<Vec<u8>>> {
        let raw = match &self.key {
            Key::Ed25519(key) => key
                .seed()
                .and_then(|seed| seed.as_be_bytes())
                .map(|raw| raw.as_ref().to_vec()),
            Key::Ecdsa(key) => key
                .private_key()
                .as_be_bytes()
                .map(|raw| raw.as_ref().to_vec()),
            Key::Rsa(key) => key.as_der().map(|raw| raw.as_ref().to_vec()),
        };
        raw.map(Zeroizing::new).map_err(|_| self.failure())
    }

    fn failure(&self) -> Error {
        Error::new(
            ErrorKind::Usage,
            self.certificate(),
            "its private key cannot be used",
            "make a new key",
        )
    }
}

impl SigningKey for SigningIdentity {
    fn chain(&self) -> &[Certificate] {
        &self.chain
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        self.key.sign(message).map_err(|_| self.failure())
    }

    fn packing_secret(&self) -> Result<Option<PackingSecret>> {
        Ok(Some(PackingSecret::from_raw_key(&self.raw_key()?)))
    }
}

impl Key {
    fn parse(algorithm: KeyAlgorithm, pkcs8: &[u8]) -> Option<Self> {
        let ecdsa = |scheme| EcdsaKeyPair::from_pkcs8(scheme, pkcs8).map(Self::Ecdsa);
        match algorithm {
            KeyAlgorithm::Ed25519 => Ed25519KeyPair::from_pkcs8(pkcs8).map(Self::Ed25519),
            KeyAlgorithm::P256 => ecdsa(&signature::ECDSA_P256_SHA256_FIXED_SIGNING),
            KeyAlgorithm::P384 => ecdsa(&signature::ECDSA_P384_SHA384_FIXED_SIGNING),
            KeyAlgorithm::P521 => ecdsa(&signature::ECDSA_P521_SHA512_FIXED_SIGNING),
            KeyAlgorithm::Rsa => RsaKeyPair::from_pkcs8(pkcs8).map(Self::Rsa),
        }
        .ok()
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Unspecified> {
        match self {
            Self::Ed25519(key) => Ok(key.try_sign(message)?.as_ref().to_vec()),
            Self::Ecdsa(key) => Ok(key.sign(&SystemRandom::new(), message)?.as_ref().to_vec()),
            Self::Rsa(key) => {
                let mut signed = vec![0; key.public_modulus_len()];
                key.sign(
                    &signature::RSA_PSS_SHA256,
                    &SystemRandom::new(),
                    message,
                    &mut signed,
                )?;
                Ok(signed)
            }
        }
    }
}

impl fmt::Debug for SigningIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningIdentity({})", self.certificate())
    }
}
