use classvault::security::{Certificate, KeyAlgorithm};
use classvault::{Result, Setting};
use cryptoki::mechanism::Mechanism;
use cryptoki::mechanism::eddsa::{EddsaParams, EddsaSignatureScheme};
use cryptoki::object::{Attribute, AttributeType, ObjectClass};
use sha2::{Digest, Sha256, Sha384, Sha512};

use super::{TokenKey, TokenUri};
use crate::keys::{Passphrase, SigningKey, unusable_algorithm};

/// A signing key in a PKCS#11 token.
pub struct TokenSigningKey {
    key: TokenKey,
    chain: Vec<Certificate>,
}

impl TokenSigningKey {
    /// Finds the key. Without a `chain`, the token must hold its certificate. `pin` is called if
    /// the token needs one that the URI does not give.
    pub fn open(
        uri: TokenUri,
        chain: Option<Vec<Certificate>>,
        pin: impl FnOnce() -> Result<Passphrase>,
    ) -> Result<Self> {
        let mut key = TokenKey::new(uri)?;
        if key.lacks_pin()? {
            key.uri.pin = Some(pin()?);
        }
        let stored = key.with_session(|session, private| {
            let class = ObjectClass::CERTIFICATE;
            match key.companion(session, private, class, AttributeType::Value)? {
                Some(Attribute::Value(der)) => Ok(Certificate::from_der(&der).ok()),
                _ => Ok(None),
            }
        })?;
        let chain = chain.or(stored.map(|it| vec![it])).ok_or_else(|| {
            let error = key.unusable("has no certificate in the token", "give it as a file");
            error.with_setting(Setting::SignCert)
        })?;
        Ok(Self { key, chain })
    }
}

impl SigningKey for TokenSigningKey {
    fn chain(&self) -> &[Certificate] {
        &self.chain
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        let pure = || Mechanism::Eddsa(EddsaParams::new(EddsaSignatureScheme::Pure));
        // Many tokens do ECDSA only over a digest.
        let (mechanism, input) = match self.chain.first().and_then(KeyAlgorithm::of) {
            Some(KeyAlgorithm::Ed25519) => (pure(), message.to_vec()),
            Some(KeyAlgorithm::P256) => (Mechanism::Ecdsa, Sha256::digest(message).to_vec()),
            Some(KeyAlgorithm::P384) => (Mechanism::Ecdsa, Sha384::digest(message).to_vec()),
            Some(KeyAlgorithm::P521) => (Mechanism::Ecdsa, Sha512::digest(message).to_vec()),
            Some(KeyAlgorithm::Rsa) => (Mechanism::Sha256RsaPkcs, message.to_vec()),
            None => return Err(unusable_algorithm(&self.key.uri)),
        };
        self.key.with_session(|session, private| {
            let signature = session.sign(&mechanism, private, &input);
            signature.map_err(|error| self.key.failed(error))
        })
    }
}
