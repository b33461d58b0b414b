//! The RFC 3161 token that says when a signature existed.

use der::oid::ObjectIdentifier;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::asn1::{GENERALIZED_TIME, SEQUENCE, Value};
use super::signer_info::{SignerInfo, attribute, digest_algorithm};
use super::{Flaw, SignatureBlock};
use crate::security::{DigestAlgorithm, Timestamp};

const TOKEN: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.2.14");
const TST_INFO: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.1.4");

/// The timestamp of a signature, if it has one. Like the JDK, this checks the authority's signature
/// but not who the authority is; that is for `Trust`.
pub fn of(stamped: &SignerInfo<'_>) -> Result<Option<Timestamp>, Flaw> {
    let attributes = stamped.unsigned_attributes;
    let Some(token) = attributes.and_then(|list| attribute(list, TOKEN)) else {
        return Ok(None);
    };
    Timestamp::verify(token.encoded, &stamped.signature.value).map(Some)
}

impl Timestamp {
    /// The `TimeStampReq` for a signature, which asks for the authority's certificate too. A
    /// signature is new each time, so it needs no nonce.
    pub fn request(signature: &[u8]) -> Vec<u8> {
        const VERSION: &[u8] = b"\x30\x39\x02\x01\x01";
        const SHA256_IMPRINT: &[u8] =
            b"\x30\x31\x30\x0d\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x05\x00\x04\x20";
        const WITH_CERTIFICATE: &[u8] = b"\x01\x01\xff";
        let digest = DigestAlgorithm::Sha256.of(signature);
        [VERSION, SHA256_IMPRINT, digest.as_ref(), WITH_CERTIFICATE].concat()
    }

    /// The token in a `TimeStampResp`. One that refuses has none.
    pub fn token_in(response: &[u8]) -> Option<&[u8]> {
        Some(Value::read(response)?.members(SEQUENCE)?.get(1)?.encoded)
    }

    /// Checks that a token is for `signature`, and is signed by the certificate in it.
    pub fn verify(token: &[u8], signature: &[u8]) -> Result<Self, Flaw> {
        let bad = || Flaw::Ignored("has a timestamp that is damaged or made for another".into());
        let token = SignatureBlock::read(token).ok_or_else(bad)?;
        let content = token.content().filter(|_| token.content_type == TST_INFO);
        let content = content.ok_or_else(bad)?;
        let info = token.infos.first().ok_or_else(bad)?;
        let authority = info.verify(&token, content)?.ok_or_else(bad)?;
        let (algorithm, imprint, time) = read_info(content).ok_or_else(bad)?;
        let algorithm = digest_algorithm(algorithm)?;
        if algorithm.of(signature).as_ref() != imprint {
            return Err(bad());
        }
        let sha1_imprint = algorithm == DigestAlgorithm::Sha1;
        Ok(Self::verified(time, authority, sha1_imprint))
    }
}

/// The imprint's algorithm and value, and the time, of a `TSTInfo`.
fn read_info(content: &[u8]) -> Option<(ObjectIdentifier, Vec<u8>, jiff::Timestamp)> {
    let [_version, _policy, imprint, _serial, time, ..] =
        Value::read(content)?.members(SEQUENCE)?[..]
    else {
        return None;
    };
    let [algorithm, imprint] = imprint.members(SEQUENCE)?[..] else {
        return None;
    };
    let time = DateTime::strptime("%Y%m%d%H%M%S%.fZ", time.content_if(GENERALIZED_TIME)?).ok()?;
    let time = TimeZone::UTC.to_timestamp(time).ok()?;
    Some((algorithm.typed()?.0, imprint.octets()?, time))
}
