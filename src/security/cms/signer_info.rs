//! One signature within a block (RFC 5652, 5.3 to 5.6).

use der::Decode;
use der::oid::ObjectIdentifier;
use x509_cert::name::Name;

use super::asn1::{CONTEXT, INTEGER, SEQUENCE, SET, Value, tagged};
use super::scheme::Signature;
use super::{Flaw, SignatureBlock};
use crate::security::signer::Strength;
use crate::security::{Certificate, DigestAlgorithm, Signer};

const CONTENT_TYPE: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.3");
const MESSAGE_DIGEST: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.4");

pub struct SignerInfo<'a> {
    issuer: Name,
    serial: &'a [u8],
    digest: ObjectIdentifier,
    signed_attributes: Option<Value<'a>>,
    pub signature: Signature<'a>,
    pub unsigned_attributes: Option<Value<'a>>,
}

impl<'a> SignerInfo<'a> {
    pub fn read(value: Value<'a>) -> Option<Self> {
        let members = value.members(SEQUENCE)?;
        let [_version, signer, digest, rest @ ..] = &members[..] else {
            return None;
        };
        let [issuer, serial] = signer.members(SEQUENCE)?[..] else {
            return None;
        };
        let signed_attributes = tagged(rest.get(..1)?, 0);
        let [algorithm, value, rest @ ..] = &rest[signed_attributes.iter().len()..] else {
            return None;
        };
        let (algorithm, parameters) = algorithm.typed()?;
        Some(Self {
            issuer: Name::from_der(issuer.encoded).ok()?,
            serial: serial.content_if(INTEGER)?,
            digest: digest.typed()?.0,
            signed_attributes,
            signature: Signature {
                algorithm,
                parameters,
                value: value.octets()?,
            },
            unsigned_attributes: tagged(rest, 1),
        })
    }

    /// The signer, or `None` if the signature is wrong.
    pub fn verify(
        &self,
        block: &SignatureBlock<'_>,
        content: &[u8],
    ) -> Result<Option<Signer>, Flaw> {
        let digest = digest_algorithm(self.digest)?;
        let attributes;
        let message = match self.signed_attributes {
            None => content,
            Some(signed) => {
                let content_type = attribute(signed, CONTENT_TYPE).and_then(Value::oid);
                let expected = attribute(signed, MESSAGE_DIGEST).and_then(Value::octets);
                if content_type != Some(block.content_type)
                    || expected.as_deref() != Some(digest.of(content).as_ref())
                {
                    return Ok(None);
                }
                // RFC 5652, 5.4: they are signed with the tag of a SET.
                attributes = [&[SET], &signed.encoded[1..]].concat();
                &attributes
            }
        };
        let Some(leaf) = block.certificates.iter().find(|it| self.names(it)) else {
            return Ok(None);
        };
        if !leaf.may_sign() || has_unknown_critical_extension(leaf) {
            let cause = format!("is made by {leaf}, whose extensions do not allow that");
            return Err(Flaw::Ignored(cause));
        }
        let verified = self.signature.verify(leaf, digest, message)?;
        Ok(verified.map(|key| {
            let strength = Strength {
                sha1: digest == DigestAlgorithm::Sha1,
                modulus_bits: key.modulus_bits,
            };
            Signer::verified(block.chain_of(leaf), strength)
        }))
    }

    fn names(&self, certificate: &Certificate) -> bool {
        let fields = certificate.x509().tbs_certificate();
        fields.serial_number().as_bytes() == self.serial && *fields.issuer() == self.issuer
    }
}

pub fn digest_algorithm(oid: ObjectIdentifier) -> Result<DigestAlgorithm, Flaw> {
    let dotted = oid.to_string();
    DigestAlgorithm::named(&dotted).ok_or_else(|| {
        if DigestAlgorithm::is_disabled(&dotted) {
            Flaw::Ignored("uses MD2 or MD5, which is too weak".into())
        } else {
            Flaw::unsupported(format_args!("the digest algorithm {dotted}"))
        }
    })
}

/// The first value of the attribute of this type, in a list of signed or unsigned attributes.
pub fn attribute(list: Value<'_>, wanted: ObjectIdentifier) -> Option<Value<'_>> {
    let tag = Some(list.tag()).filter(|tag| tag & CONTEXT == CONTEXT)?;
    let mut attributes = list.members(tag)?.into_iter().filter_map(Value::typed);
    attributes.find(|(oid, _)| *oid == wanted)?.1?.first(SET)
}

/// The JDK knows X.509's and PKIX's extensions and Netscape's certificate type.
fn has_unknown_critical_extension(certificate: &Certificate) -> bool {
    let extensions = certificate.x509().tbs_certificate().extensions();
    let mut critical = extensions.into_iter().flatten().filter(|it| it.critical);
    critical.any(|extension| {
        let oid = extension.extn_id.to_string();
        let known = [
            "1.3.6.1.5.5.7.1.1",
            "1.3.6.1.5.5.7.1.11",
            "2.16.840.1.113730.1.1",
        ];
        !oid.starts_with("2.5.29.") && !known.contains(&&*oid)
    })
}
