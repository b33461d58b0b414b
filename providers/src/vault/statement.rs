//! What a signing key says outside a vault: a hand-over or a licence.

use std::fmt;

use classvault::limits::vault::MAX_CHAIN_CERTIFICATES;
use classvault::security::{Certificate, Signer};
use classvault::{Error, ErrorKind, Result};
use sha2::{Digest, Sha256};

use super::signature::sign_checked;
use super::wire::{self, Malformed, Parsed};
use crate::keys::SigningKey;

/// A kind of statement. Its label keeps a signature of one kind from passing for another.
pub(super) struct Kind {
    pub label: &'static [u8],
    pub pem_label: &'static str,
    pub name: &'static str,
}

impl Kind {
    pub fn sign(&self, fields: &[u8], key: &dyn SigningKey) -> Result<Vec<u8>> {
        let (mut signed, mut statement) = (Vec::new(), Vec::new());
        write_chain(key.chain(), &mut signed);
        signed.extend(fields);
        wire::put_bytes(&mut statement, &signed);
        wire::put_bytes(&mut statement, sign_checked(key, &self.message(&signed))?);
        Ok(statement)
    }

    /// Who signed a statement, and its fields.
    pub fn verify<'a>(&self, mut statement: &'a [u8]) -> Parsed<(Signer, &'a [u8])> {
        let input = &mut statement;
        let (signed, signature) = (wire::bytes(input)?, wire::bytes(input)?);
        wire::ensure(input.is_empty(), "bytes follow a signature")?;
        let mut fields = signed;
        let signer = Signer::verify(parse_chain(&mut fields)?, &self.message(signed), signature);
        let signer = signer.ok_or(Malformed::Invalid("a signature does not match"))?;
        Ok((signer, fields))
    }

    pub fn refusal(&self, origin: impl fmt::Display, malformed: Malformed) -> Error {
        let remedy = format!("ask the publisher to send the {} again", self.name);
        match malformed {
            Malformed::Invalid(why) => {
                let cause = format!("has been changed or damaged: {why}");
                Error::new(ErrorKind::BadSignature, origin, cause, remedy)
            }
            over_limit => over_limit.explain(origin, "make it with fewer"),
        }
    }

    fn message(&self, signed: &[u8]) -> Vec<u8> {
        [self.label, &Sha256::digest(signed)[..]].concat()
    }
}

/// A signer's certificate and its issuers. There is at least one.
pub(super) fn parse_chain(input: &mut &[u8]) -> Parsed<Vec<Certificate>> {
    let chain = (0..wire::count(input, MAX_CHAIN_CERTIFICATES, "certificates")?)
        .map(|_| {
            Certificate::from_der(wire::bytes(input)?)
                .map_err(|_| Malformed::Invalid("a certificate is malformed"))
        })
        .collect::<Parsed<Vec<_>>>()?;
    wire::ensure(!chain.is_empty(), "it has no certificate")?;
    Ok(chain)
}

pub(super) fn write_chain(chain: &[Certificate], output: &mut Vec<u8>) {
    wire::put_count(output, chain.len());
    for certificate in chain {
        wire::put_bytes(output, certificate.der());
    }
}

/// The SHA-256 of a certificate's `SubjectPublicKeyInfo`.
pub(super) fn key_digest(certificate: &Certificate) -> [u8; 32] {
    Sha256::digest(certificate.public_key()).into()
}
