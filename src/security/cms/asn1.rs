//! A view of BER values that keeps their exact bytes and order, which signatures and Java's
//! certificate chains depend on and which decoding into `SET OF` types would lose.

use der::oid::ObjectIdentifier;
use der::{Decode, EncodingRules, Header, Length, Reader, SliceReader};

use crate::limits::jar::MAX_BLOCK_LIST_LENGTH;

pub const INTEGER: u8 = 0x02;
pub const OCTET_STRING: u8 = 0x04;
pub const GENERALIZED_TIME: u8 = 0x18;
pub const SEQUENCE: u8 = 0x30;
pub const SET: u8 = 0x31;
/// The constructed, context-specific tag `[0]`. Later ones count up from it.
pub const CONTEXT: u8 = 0xa0;
pub const CONSTRUCTED: u8 = 0x20;
const INDEFINITE_LENGTH: u8 = 0x80;

/// One value. Every method gives `None` for a value of another shape.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub encoded: &'a [u8],
    pub content: &'a [u8],
}

impl<'a> Value<'a> {
    /// The value at the start of `bytes`.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = SliceReader::new_with_encoding_rules(bytes, EncodingRules::Ber).ok()?;
        let length = Header::decode(&mut reader).ok()?.length();
        let widen = |length: Length| u32::from(length) as usize;
        let start = widen(reader.position());
        let encoded = bytes.get(..start + widen(length))?;
        let end_marker = if encoded[1..start] == [INDEFINITE_LENGTH] {
            2
        } else {
            0
        };
        Some(Self {
            encoded,
            content: encoded.get(start..encoded.len() - end_marker)?,
        })
    }

    pub fn tag(self) -> u8 {
        self.encoded[0]
    }

    pub fn content_if(self, tag: u8) -> Option<&'a [u8]> {
        (self.tag() == tag).then_some(self.content)
    }

    /// The members of a constructed value with this tag.
    pub fn members(self, tag: u8) -> Option<Vec<Self>> {
        let mut rest = self.content_if(tag)?;
        let mut members = Vec::new();
        while !rest.is_empty() && members.len() < MAX_BLOCK_LIST_LENGTH {
            let member = Self::read(rest)?;
            rest = &rest[member.encoded.len()..];
            members.push(member);
        }
        rest.is_empty().then_some(members)
    }

    pub fn first(self, tag: u8) -> Option<Self> {
        Self::read(self.content_if(tag)?)
    }

    /// The bytes of an octet string, which BER may split into pieces.
    pub fn octets(self) -> Option<Vec<u8>> {
        if let Some(content) = self.content_if(OCTET_STRING) {
            return Some(content.to_vec());
        }
        let pieces = self.members(OCTET_STRING | CONSTRUCTED)?.into_iter();
        let pieces: Option<Vec<_>> = pieces.map(|it| it.content_if(OCTET_STRING)).collect();
        Some(pieces?.concat())
    }

    pub fn oid(self) -> Option<ObjectIdentifier> {
        ObjectIdentifier::from_der(self.encoded).ok()
    }

    /// The two parts of an algorithm identifier, attribute or content info.
    pub fn typed(self) -> Option<(ObjectIdentifier, Option<Self>)> {
        let members = self.members(SEQUENCE)?;
        Some((members.first()?.oid()?, members.get(1).copied()))
    }
}

/// The optional member with the tag `[number]`.
pub fn tagged<'a>(members: &[Value<'a>], number: u8) -> Option<Value<'a>> {
    let found = members.iter().find(|it| it.tag() == CONTEXT + number);
    found.copied()
}
