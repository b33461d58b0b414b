//! The public-key operation behind a signature.

use aws_lc_rs::signature::{self as aws, UnparsedPublicKey, VerificationAlgorithm};
use der::oid::ObjectIdentifier;
use der::oid::db::{rfc5912, rfc8410};
use dsa::signature::hazmat::PrehashVerifier;
use rsa::{BoxedUint, Pkcs1v15Sign, PublicKey};

use super::Flaw;
use super::asn1::{CONTEXT, INTEGER, SEQUENCE, Value, tagged};
use crate::security::DigestAlgorithm::{self, Sha1, Sha224, Sha256, Sha384, Sha512};
use crate::security::{Certificate, KeyAlgorithm};

/// The sizes of RSA key that AWS-LC's current schemes take.
const USUAL_RSA_BITS: std::ops::RangeInclusive<u32> = 2048..=8192;
/// The sizes that the JDK checks, even where it then disregards the signature as too weak.
const JDK_RSA_BITS: std::ops::RangeInclusive<usize> = 512..=16_384;

pub struct Signature<'a> {
    pub algorithm: ObjectIdentifier,
    pub parameters: Option<Value<'a>>,
    pub value: Vec<u8>,
}

/// A key whose signature was right.
pub struct Key {
    /// The size of an RSA or DSA key.
    pub modulus_bits: Option<u32>,
}

struct Check<'a> {
    signature: &'a Signature<'a>,
    certificate: &'a Certificate,
    digest: DigestAlgorithm,
    message: &'a [u8],
}

impl Signature<'_> {
    /// The key, or `None` if the signature is wrong. As in the JDK, the signature's algorithm
    /// gives only the kind of key, and `digest` the hash function.
    pub fn verify(
        &self,
        certificate: &Certificate,
        digest: DigestAlgorithm,
        message: &[u8],
    ) -> Result<Option<Key>, Flaw> {
        let check = Check {
            signature: self,
            certificate,
            digest,
            message,
        };
        let key = certificate.key_info().algorithm.oid;
        let arcs: Vec<_> = self.algorithm.arcs().collect();
        let outcome = match (key, &arcs[..]) {
            (rfc5912::RSA_ENCRYPTION | rfc5912::ID_RSASSA_PSS, [1, 2, 840, 113_549, 1, 1, _]) => {
                check.rsa()
            }
            (rfc5912::ID_EC_PUBLIC_KEY, [1, 2, 840, 10045, ..]) => check.ecdsa(),
            (rfc5912::ID_DSA, [1, 2, 840, 10040, 4, _] | [2, 16, 840, 1, 101, 3, 4, 3, 1..=8]) => {
                check.dsa()
            }
            (rfc8410::ID_ED_25519, [1, 3, 101, 112]) if digest == Sha512 => {
                Some((check.with(&aws::ED25519), None))
            }
            _ => None,
        };
        let (is_right, modulus_bits) = outcome.ok_or_else(|| {
            let algorithm = self.algorithm;
            Flaw::unsupported(format_args!(
                "the algorithm {algorithm} with {digest} and this key"
            ))
        })?;
        Ok(is_right.then_some(Key { modulus_bits }))
    }

    /// RFC 4055, 3.1. The default is for SHA-1.
    fn pss_salt_bytes(&self) -> Option<usize> {
        let length = tagged(&self.parameters?.members(SEQUENCE)?, 2)?.first(CONTEXT + 2)?;
        match length.content_if(INTEGER)? {
            [length] => Some(usize::from(*length)),
            _ => None,
        }
    }
}

/// Whether the signature is right, and the modulus's size. `None` is an unsupported combination.
type Outcome = Option<(bool, Option<u32>)>;

impl Check<'_> {
    fn with(&self, scheme: &'static dyn VerificationAlgorithm) -> bool {
        let key = UnparsedPublicKey::new(scheme, self.certificate.raw_key());
        key.verify(self.message, &self.signature.value).is_ok()
    }

    fn rsa(&self) -> Outcome {
        let [modulus, exponent] = Value::read(self.certificate.raw_key())?.members(SEQUENCE)?[..]
        else {
            return None;
        };
        let (modulus, exponent) = (number(modulus)?, number(exponent)?);
        let bits = modulus.bit_width();
        let is_usual = USUAL_RSA_BITS.contains(&bits);
        let is_right = if self.signature.algorithm == rfc5912::ID_RSASSA_PSS {
            let salt = self.digest.implementation().output_len();
            (is_usual && self.signature.pss_salt_bytes()? == salt).then_some(())?;
            self.with(match self.digest {
                Sha256 => &aws::RSA_PSS_2048_8192_SHA256,
                Sha384 => &aws::RSA_PSS_2048_8192_SHA384,
                Sha512 => &aws::RSA_PSS_2048_8192_SHA512,
                _ => return None,
            })
        } else {
            match self.digest {
                Sha256 if is_usual => self.with(&aws::RSA_PKCS1_2048_8192_SHA256),
                Sha384 if is_usual => self.with(&aws::RSA_PKCS1_2048_8192_SHA384),
                Sha512 if is_usual => self.with(&aws::RSA_PKCS1_2048_8192_SHA512),
                _ => self.legacy_rsa(
                    &PublicKey::new_with_size_limits(modulus, exponent, JDK_RSA_BITS).ok()?,
                )?,
            }
        };
        Some((is_right, Some(bits)))
    }

    /// The short keys and old digests of old JARs, which AWS-LC no longer takes.
    fn legacy_rsa(&self, key: &PublicKey) -> Option<bool> {
        let padding = match self.digest {
            Sha1 => Pkcs1v15Sign::new::<sha1::Sha1>(),
            Sha224 => Pkcs1v15Sign::new::<sha2::Sha224>(),
            Sha256 => Pkcs1v15Sign::new::<sha2::Sha256>(),
            Sha384 => Pkcs1v15Sign::new::<sha2::Sha384>(),
            Sha512 => Pkcs1v15Sign::new::<sha2::Sha512>(),
            _ => return None,
        };
        let digest = self.digest.of(self.message);
        let verdict = key.verify(padding, digest.as_ref(), &self.signature.value);
        Some(verdict.is_ok())
    }

    fn ecdsa(&self) -> Outcome {
        use KeyAlgorithm::{P256, P384, P521};
        let scheme = match (KeyAlgorithm::of(self.certificate)?, self.digest) {
            (P256, Sha1) => &aws::ECDSA_P256_SHA1_ASN1,
            (P256, Sha256) => &aws::ECDSA_P256_SHA256_ASN1,
            (P256, Sha384) => &aws::ECDSA_P256_SHA384_ASN1,
            (P256, Sha512) => &aws::ECDSA_P256_SHA512_ASN1,
            (P384, Sha256) => &aws::ECDSA_P384_SHA256_ASN1,
            (P384, Sha384) => &aws::ECDSA_P384_SHA384_ASN1,
            (P384, Sha512) => &aws::ECDSA_P384_SHA512_ASN1,
            (P521, Sha1) => &aws::ECDSA_P521_SHA1_ASN1,
            (P521, Sha256) => &aws::ECDSA_P521_SHA256_ASN1,
            (P521, Sha384) => &aws::ECDSA_P521_SHA384_ASN1,
            (P521, Sha512) => &aws::ECDSA_P521_SHA512_ASN1,
            _ => return None,
        };
        Some((self.with(scheme), None))
    }

    fn dsa(&self) -> Outcome {
        let parameters = self.certificate.key_info().algorithm.parameters.as_ref()?;
        let components: dsa::Components = parameters.decode_as().ok()?;
        let y = number(Value::read(self.certificate.raw_key())?)?;
        // The `dsa` crate panics unless the three numbers are equally wide, as a real key's are.
        let width = components.p().bits_precision();
        ([y.bits_precision(), components.g().bits_precision()] == [width; 2]).then_some(())?;
        let key = dsa::VerifyingKey::from_components(components, y).ok()?;
        let digest = self.digest.of(self.message);
        let is_right = dsa::Signature::try_from(&self.signature.value[..])
            .is_ok_and(|signature| key.verify_prehash(digest.as_ref(), &signature).is_ok());
        Some((is_right, Some(key.components().p().bit_width())))
    }
}

fn number(value: Value<'_>) -> Option<BoxedUint> {
    let digits = value.content_if(INTEGER).filter(|it| !it.is_empty())?;
    let digits = der::asn1::UintRef::new(digits).ok()?;
    Some(BoxedUint::from_be_slice_vartime(digits.as_bytes()))
}
