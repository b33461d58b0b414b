use std::fmt;
use std::path::Path;

use aws_lc_rs::encoding::{AsBigEndian, AsDer};
use aws_lc_rs::error::Unspecified;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{self, EcdsaKeyPair, Ed25519KeyPair, RsaKeyPair};
use classvault::security::{Certificate, KeyAlgorithm, Signer, check_keystore, open_keystore};
use classvault::{Error, ErrorKind, Result, Setting};
use zeroize::Zeroizing;

use super::signing::{USABLE_KINDS, unusable_algorithm};
use super::{PackingSecret, Passphrase, SigningKey, key_file, read};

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
    /// Reads an unencrypted key, and its certificate chain with the key's own certificate first.
    pub fn from_files(key: &Path, certificates: &Path) -> Result<Self> {
        Self::from_files_with_password(key, certificates, || {
            let cause = "is an encrypted private key";
            Err(Error::new(
                ErrorKind::Usage,
                key.display(),
                cause,
                "give its password",
            ))
        })
    }

    /// The same for any key: PKCS#8, PKCS#1 or SEC1, as PEM or DER. The password is asked for only
    /// if the key is encrypted.
    pub fn from_files_with_password(
        key: &Path,
        certificates: &Path,
        password: impl FnOnce() -> Result<Passphrase>,
    ) -> Result<Self> {
        let der = key_file::signing_key(&read(key)?, key, password)?;
        Self::new(&der, Certificate::read_all(certificates)?, key)
    }

    /// Reads a key from a PKCS#12 or JKS keystore. Without an alias, the keystore must have only
    /// one. The password is asked for only if the file is a keystore that has one.
    pub fn from_keystore(
        path: &Path,
        password: impl FnOnce() -> Result<Passphrase>,
        alias: Option<&str>,
    ) -> Result<Self> {
        let unusable =
            |cause: &str, remedy: &str| Error::new(ErrorKind::Usage, path.display(), cause, remedy);
        let bytes = read(path)?;
        check_keystore(&bytes, path)?;
        let keys = match open_keystore(&bytes, "", path) {
            Ok(keys) if keys.iter().all(|key| key.pkcs8.is_some()) => keys,
            _ => open_keystore(&bytes, password()?.expose(), path)?,
        };
        // keytool stores aliases in lower case, and ignores case when it looks one up.
        let wanted =
            |name: &str| alias.is_none_or(|alias| alias.to_lowercase() == name.to_lowercase());
        let mut matching = keys.iter().filter(|key| wanted(&key.alias));
        let (Some(key), None) = (matching.next(), matching.next()) else {
            let names: Vec<_> = keys.iter().map(|key| &*key.alias).collect();
            return Err(match &names[..] {
                [] => unusable(
                    "has no private key",
                    "give the keystore that holds the signing key",
                ),
                _ => unusable(
                    &format!("has the keys {}", names.join(", ")),
                    "name one of them",
                )
                .with_setting(Setting::Alias),
            });
        };
        let pkcs8 = key.pkcs8.as_ref().ok_or_else(|| {
            unusable(
                "the password does not open its key",
                "give the key's own password",
            )
        })?;
        Self::new(pkcs8, key.chain.clone(), path)
    }

    fn new(der: &[u8], chain: Vec<Certificate>, origin: &Path) -> Result<Self> {
        let unusable =
            |cause: &str, remedy| Error::new(ErrorKind::Usage, origin.display(), cause, remedy);
        let algorithm = chain
            .first()
            .and_then(KeyAlgorithm::of)
            .ok_or_else(|| unusable_algorithm(origin.display()))?;
        let mismatch = || {
            unusable(
                "is damaged, or is not the key of the first certificate",
                "give the key and the certificate that were made together",
            )
        };
        let key = match Key::parse(algorithm, der) {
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
    fn parse(algorithm: KeyAlgorithm, der: &[u8]) -> Option<Self> {
        let ecdsa = |scheme| EcdsaKeyPair::from_private_key_der(scheme, der).map(Self::Ecdsa);
        match algorithm {
            KeyAlgorithm::Ed25519 => Ed25519KeyPair::from_pkcs8(der).map(Self::Ed25519),
            KeyAlgorithm::P256 => ecdsa(&signature::ECDSA_P256_SHA256_FIXED_SIGNING),
            KeyAlgorithm::P384 => ecdsa(&signature::ECDSA_P384_SHA384_FIXED_SIGNING),
            KeyAlgorithm::P521 => ecdsa(&signature::ECDSA_P521_SHA512_FIXED_SIGNING),
            KeyAlgorithm::Rsa => RsaKeyPair::from_pkcs8(der)
                .or_else(|_| RsaKeyPair::from_der(der))
                .map(Self::Rsa),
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
                    &signature::RSA_PKCS1_SHA256,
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
