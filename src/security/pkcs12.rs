//! PKCS#12 (RFC 7292), also in the BER that Bouncy Castle, NSS and Windows write.

use der::oid::ObjectIdentifier;
use der::{Decode, Encode, Length};
use p12_keystore::error::Error;
use p12_keystore::{KeyStore, Pkcs12ImportPolicy};

use super::cms::asn1::{CONSTRUCTED, CONTEXT, OCTET_STRING, SEQUENCE, Value};

const DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.1");
/// A keystore's values lie about 20 deep.
const MAX_DEPTH: usize = 32;

pub(super) fn open(bytes: &[u8], password: &str) -> Result<KeyStore, Error> {
    let open = |der: &[u8]| KeyStore::from_pkcs12(der, password, Pkcs12ImportPolicy::Strict);
    let Some((with_mac, content)) = as_der(bytes) else {
        return open(bytes);
    };
    // The library checks the MAC before it reads the content, and the MAC is over the content's BER.
    match open(&with_mac) {
        Err(Error::DerError(_)) => open(&content),
        opened => opened,
    }
}

/// A `PFX` in DER around its content as it was, and one in DER throughout, which has no MAC.
fn as_der(bytes: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let pfx = Value::read(bytes)?;
    let with_mac = definite(pfx, false, 0)?;
    // The library must get as far as the MAC.
    ::pkcs12::pfx::Pfx::from_der(&with_mac).ok()?;
    let [version, content, ..] = pfx.members(SEQUENCE)?[..] else {
        return None;
    };
    let unchecked = [version.encoded, &definite(content, true, 0)?].concat();
    Some((with_mac, encode(SEQUENCE, &unchecked)?))
}

/// Gives each value a length, and joins the pieces of strings. With `enters_data`, it does the same
/// within the strings that hold more values.
fn definite(value: Value<'_>, enters_data: bool, depth: usize) -> Option<Vec<u8>> {
    let tag = Some(value.tag()).filter(|_| depth < MAX_DEPTH)?;
    if let Some(octets) = value.octets() {
        return encode(OCTET_STRING, &octets);
    } else if tag & CONSTRUCTED == 0 {
        return encode(tag, value.content);
    }
    let members = value.members(tag)?;
    let is_data = members.first().and_then(|it| it.oid()) == Some(DATA);
    let content = match members[..] {
        [kind, wrapper] if is_data && enters_data => {
            let octets = wrapper.first(CONTEXT)?.octets()?;
            let inner = definite(Value::read(&octets)?, true, depth + 1)?;
            let wrapper = encode(CONTEXT, &encode(OCTET_STRING, &inner)?)?;
            [kind.encoded, &wrapper].concat()
        }
        [kind, cipher, pieces] if is_data && pieces.tag() == CONTEXT => {
            let pieces = pieces.members(CONTEXT)?.into_iter().map(Value::octets);
            let joined = pieces.collect::<Option<Vec<_>>>()?.concat();
            let encrypted = encode(CONTEXT & !CONSTRUCTED, &joined)?;
            let cipher = definite(cipher, false, depth + 1)?;
            [kind.encoded, &cipher, &encrypted].concat()
        }
        _ => {
            let each = members
                .iter()
                .map(|it| definite(*it, enters_data, depth + 1));
            each.collect::<Option<Vec<_>>>()?.concat()
        }
    };
    encode(tag, &content)
}

fn encode(tag: u8, content: &[u8]) -> Option<Vec<u8>> {
    let length = Length::try_from(content.len()).ok()?.to_der().ok()?;
    Some([&[tag], &length[..], content].concat())
}
