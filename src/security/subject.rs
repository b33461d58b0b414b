//! Distinguished names, as keytool, openssl and RFC 4514 write them.

use der::asn1::{Any, BmpString};
use der::oid::ObjectIdentifier;
use der::oid::db::DB;
use der::{Decode, Encode, Tag, Tagged};

use super::Certificate;

/// The names that keytool or openssl print, and that RFC 4519 lacks or spells otherwise.
const TOOLS_NAMES: [(&str, &str); 13] = [
    ("DNQ", "2.5.4.46"),
    ("E", "1.2.840.113549.1.9.1"),
    ("EMAILADDRESS", "1.2.840.113549.1.9.1"),
    ("GENERATION", "2.5.4.44"),
    ("GIVENNAME", "2.5.4.42"),
    ("GN", "2.5.4.42"),
    ("JURISDICTIONC", "1.3.6.1.4.1.311.60.2.1.3"),
    ("JURISDICTIONL", "1.3.6.1.4.1.311.60.2.1.1"),
    ("JURISDICTIONST", "1.3.6.1.4.1.311.60.2.1.2"),
    ("ORGANIZATIONIDENTIFIER", "2.5.4.97"),
    ("S", "2.5.4.8"),
    ("SURNAME", "2.5.4.4"),
    ("T", "2.5.4.12"),
];

/// A name's attributes, whatever their order, spacing, quoting and string types.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Subject(Vec<(ObjectIdentifier, Value)>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Text(String),
    /// The DER of anything else.
    Other(Vec<u8>),
}

/// One attribute's text, with its quotes and escapes resolved.
#[derive(Default)]
struct Part {
    bytes: Vec<u8>,
    has_quoted_hash: bool,
}

impl Subject {
    pub fn of(certificate: &Certificate) -> Self {
        let attributes = certificate.x509().tbs_certificate().subject().iter();
        Self::sorted(
            attributes
                .map(|it| (it.oid, Value::of(&it.value)))
                .collect(),
        )
    }

    /// Reads `CN=Example, O="Example, Inc."` or `CN=Example,O=Example\, Inc.`.
    pub fn parse(text: &str) -> Option<Self> {
        let labels = ["subject=", "Owner:"];
        let unlabelled = labels.iter().find_map(|it| text.strip_prefix(it));
        let mut bytes = unlabelled.unwrap_or(text).bytes();
        let (mut parts, mut quoted) = (vec![Part::default()], false);
        while let Some(byte) = bytes.next() {
            let (byte, is_literal) = match byte {
                b'"' => {
                    quoted = !quoted;
                    continue;
                }
                b',' | b'+' if !quoted => {
                    parts.push(Part::default());
                    continue;
                }
                b'\\' => match bytes.next()? {
                    digit if digit.is_ascii_hexdigit() => {
                        (hex::decode([digit, bytes.next()?]).ok()?[0], true)
                    }
                    special => (special, true),
                },
                plain => (plain, quoted),
            };
            let part = parts.last_mut()?;
            part.bytes.push(byte);
            part.has_quoted_hash |= is_literal && byte == b'#';
        }
        let attributes = parts.iter().map(Part::attribute).collect::<Option<_>>()?;
        (!quoted).then(|| Self::sorted(attributes))
    }

    fn sorted(mut attributes: Vec<(ObjectIdentifier, Value)>) -> Self {
        attributes.sort();
        Self(attributes)
    }
}

impl Part {
    fn attribute(&self) -> Option<(ObjectIdentifier, Value)> {
        let (name, value) = str::from_utf8(&self.bytes).ok()?.split_once('=')?;
        let name = name.trim().to_ascii_uppercase();
        let dotted = match TOOLS_NAMES.iter().find(|(known, _)| *known == name) {
            Some((_, dotted)) => dotted,
            None => name.strip_prefix("OID.").unwrap_or(&name),
        };
        let oid = ObjectIdentifier::new(dotted).ok();
        let value = match value.trim_ascii().strip_prefix('#') {
            Some(digits) if !self.has_quoted_hash => {
                Value::of(&Any::from_der(&hex::decode(digits).ok()?).ok()?)
            }
            _ => Value::Text(value.trim_ascii().to_owned()),
        };
        Some((oid.or_else(|| DB.by_name(&name).copied())?, value))
    }
}

impl Value {
    fn of(value: &Any) -> Self {
        let utf8 = || String::from_utf8(value.value().to_vec()).ok();
        let latin1 = || Some(value.value().iter().copied().map(char::from).collect());
        let text = match value.tag() {
            Tag::Utf8String | Tag::PrintableString | Tag::Ia5String | Tag::NumericString => utf8(),
            Tag::TeletexString => utf8().or_else(latin1),
            Tag::BmpString => value.decode_as().ok().map(|it: BmpString| it.to_string()),
            _ => None,
        };
        match text {
            Some(text) => Self::Text(text.trim_ascii().to_owned()),
            None => Self::Other(value.to_der().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_spelling_is_the_same_name() {
        let name = Subject::parse(r"CN=Müller,O=Example\, Inc.,C=CA").unwrap();
        for text in [
            r#"CN=Müller, O="Example, Inc.", OID.2.5.4.6=CA"#,
            r#"subject=C = CA, O = "Example, Inc.", cn = M\C3\BCller"#,
            r"CN=Müller,O=Example\2C Inc.,2.5.4.6=#13024341",
        ] {
            assert_eq!(Subject::parse(text).unwrap(), name);
        }
    }

    #[test]
    fn a_value_cannot_pose_as_other_attributes_or_characters() {
        for (one, other) in [
            (r"CN=a\,O=b", "CN=a,O=b"),
            (r"CN=a\0a", "CN=a0a"),
            (r"C=\#13024341", "C=CA"),
        ] {
            assert_ne!(Subject::parse(one).unwrap(), Subject::parse(other).unwrap());
        }
        assert_eq!(Subject::parse("Example"), None);
    }
}
