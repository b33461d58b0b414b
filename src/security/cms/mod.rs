//! A JAR's signature block: CMS `SignedData` (RFC 5652), judged as `sun.security.pkcs` judges it.

pub(super) mod asn1;
mod scheme;
mod signer_info;
mod timestamp;

use der::oid::ObjectIdentifier;

use super::{Attestor, Certificate, Signer};
use crate::limits::jar::MAX_BLOCK_SIGNERS;
use crate::limits::vault::MAX_CHAIN_CERTIFICATES;
use asn1::{CONTEXT, SEQUENCE, SET, Value, tagged};
use signer_info::SignerInfo;

const SIGNED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.2");

/// Why a signature gives no signer. The text completes a sentence about the signature.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    /// The JDK goes on as if the signature were not there.
    Ignored(String),
    /// The JDK refuses the JAR, or may accept a signature that classvault cannot check.
    Refused(String),
}

impl Flaw {
    fn mismatch() -> Self {
        Self::Refused("does not match what it signs".into())
    }

    fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::Refused(format!("uses {what}, which classvault cannot check"))
    }
}

/// A parsed block, not yet checked.
pub struct SignatureBlock<'a> {
    content_type: ObjectIdentifier,
    content: Option<Vec<u8>>,
    certificates: Vec<Certificate>,
    infos: Vec<SignerInfo<'a>>,
}

impl<'a> SignatureBlock<'a> {
    /// Parses a `.RSA`, `.DSA` or `.EC` file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Flaw> {
        Self::read(bytes).ok_or_else(|| Flaw::Ignored("is not a readable signature block".into()))
    }

    /// The signature file, if the block holds it, as with `jarsigner -internalsf`.
    pub fn content(&self) -> Option<&[u8]> {
        self.content.as_deref()
    }

    /// Those who signed `signed`. There is at least one.
    pub fn verify(&self, signed: &[u8]) -> Result<Attestor, Flaw> {
        let mut signers = Vec::new();
        for info in &self.infos {
            if let Some(signer) = info.verify(self, signed)? {
                signers.push(signer.stamped(timestamp::of(info)?));
            }
        }
        if signers.is_empty() {
            return Err(Flaw::mismatch());
        }
        // The JDK looks at strength last, so even a weak signature must be a right one.
        match signers.iter().find_map(Signer::disabled_algorithm) {
            Some(weak) => Err(Flaw::Ignored(format!("uses {weak}, which is too weak"))),
            None => Ok(Attestor(signers.into_iter().collect())),
        }
    }

    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (SIGNED_DATA, Some(wrapper)) = Value::read(bytes)?.typed()? else {
            return None;
        };
        let members = wrapper.first(CONTEXT)?.members(SEQUENCE)?;
        let [_version, _digests, content, optional @ .., infos] = &members[..] else {
            return None;
        };
        let (content_type, content) = content.typed()?;
        let content = match content {
            Some(wrapper) => Some(wrapper.first(CONTEXT)?.octets()?),
            None => None,
        };
        let certificates = tagged(optional, 0).map_or(Some(vec![]), |it| it.members(CONTEXT))?;
        // The other choices are attribute certificates.
        let certificates = certificates.iter().filter(|it| it.tag() == SEQUENCE);
        let infos = infos.members(SET)?;
        (infos.len() <= MAX_BLOCK_SIGNERS).then_some(())?;
        Some(Self {
            content_type,
            content,
            certificates: certificates
                .map(|it| Certificate::from_der(it.encoded).ok())
                .collect::<Option<_>>()?,
            infos: infos
                .into_iter()
                .map(SignerInfo::read)
                .collect::<Option<_>>()?,
        })
    }

    /// Orders certificates by their names alone, as the JDK does. Only `Trust` checks the links.
    fn chain_of(&self, leaf: &Certificate) -> Vec<Certificate> {
        let mut chain = vec![leaf.clone()];
        let mut last = leaf;
        while !last.names_as_issuer(last) && chain.len() < MAX_CHAIN_CERTIFICATES {
            let is_next = |it: &&Certificate| last.names_as_issuer(it) && !chain.contains(it);
            let Some(next) = self.certificates.iter().find(is_next) else {
                break;
            };
            chain.push(next.clone());
            last = next;
        }
        chain
    }
}
