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
    let bad = || Flaw::Ignored("has a timestamp that is damaged or made for another".into());
    let token = SignatureBlock::read(token.encoded).ok_or_else(bad)?;
    let content = token.content().filter(|_| token.content_type == TST_INFO);
    let content = content.ok_or_else(bad)?;
    let signature = token.infos.first().ok_or_else(bad)?;
    let authority = signature.verify(&token, content)?.ok_or_else(bad)?;
    let (algorithm, imprint, time) = read_info(content).ok_or_else(bad)?;
    let algorithm = digest_algorithm(algorithm)?;
    if algorithm.of(&stamped.signature.value).as_ref() != imprint {
        return Err(bad());
    }
    let sha1_imprint = algorithm == DigestAlgorithm::Sha1;
    Ok(Some(Timestamp::verified(time, authority, sha1_imprint)))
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
