//! Text, names and descriptors (JVMS 4.2, 4.3, 4.4.7).

use crate::classfile::descriptor::{MAX_DIMENSIONS, element};
use crate::link::declaration::{CLASS_INITIALIZER, CONSTRUCTOR};

/// Whether `text` is modified UTF-8. Up to Java 1.3, a character could take more bytes than needed.
pub fn is_modified_utf8(text: &[u8], allow_overlong: bool) -> bool {
    // No early exit, so that the compiler can vectorise the common case.
    if text
        .iter()
        .fold(true, |plain, byte| plain & matches!(byte, 1..0x80))
    {
        return true;
    }
    let mut rest = text;
    loop {
        let (overlong, tail) = match rest {
            [] => return true,
            [1..0x80, tail @ ..] | [0xc0, 0x80, tail @ ..] => (false, tail),
            [first @ 0xc0..0xe0, 0x80..0xc0, tail @ ..] => (*first < 0xc2, tail),
            [
                first @ 0xe0..0xf0,
                second @ 0x80..0xc0,
                0x80..0xc0,
                tail @ ..,
            ] => (*first == 0xe0 && *second < 0xa0, tail),
            _ => return false,
        };
        if overlong && !allow_overlong {
            return false;
        }
        rest = tail;
    }
}

/// Which rules names follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grammar {
    /// Before Java 5, names were Java identifiers. All characters beyond ASCII pass as letters
    /// here, since the JVM's answer depends on its Unicode version.
    Identifiers,
    /// Since then, only the characters that descriptors need are reserved.
    Free,
}

impl Grammar {
    pub fn is_field_name(self, name: &[u8]) -> bool {
        !name.contains(&b'/') && self.is_path(name)
    }

    pub fn is_method_name(self, name: &[u8]) -> bool {
        let is_plain = !name.iter().any(|byte| matches!(byte, b'<' | b'>' | b'/'));
        (is_plain && self.is_path(name)) || name == CONSTRUCTOR || name == CLASS_INITIALIZER
    }

    /// The name in a `CONSTANT_Class`, which may be an array's descriptor.
    pub fn is_class_name(self, name: &[u8]) -> bool {
        if name.starts_with(b"[") {
            self.is_field_descriptor(name)
        } else {
            self.is_path(name)
        }
    }

    pub fn is_field_descriptor(self, descriptor: &[u8]) -> bool {
        self.after_type(descriptor).is_some_and(<[u8]>::is_empty)
    }

    /// The local variables that the parameters take, if this is a method descriptor.
    pub fn parameter_slots(self, descriptor: &[u8]) -> Option<u32> {
        let (mut rest, mut slots) = (descriptor.strip_prefix(b"(")?, 0);
        loop {
            match rest {
                [b')', result @ ..] => {
                    return (result == b"V" || self.is_field_descriptor(result)).then_some(slots);
                }
                [b'J' | b'D', ..] => slots += 2,
                _ => slots += 1,
            }
            rest = self.after_type(rest)?;
        }
    }

    /// What follows the field descriptor that `text` starts with.
    fn after_type(self, text: &[u8]) -> Option<&[u8]> {
        let element = element(text);
        if text.len() - element.len() > MAX_DIMENSIONS {
            return None;
        }
        match element.split_first()? {
            (b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z', rest) => Some(rest),
            (b'L', rest) => {
                let end = memchr::memchr(b';', rest)?;
                self.is_path(&rest[..end]).then(|| &rest[end + 1..])
            }
            _ => None,
        }
    }

    /// Names joined by slashes.
    fn is_path(self, path: &[u8]) -> bool {
        let (Some(&first), Some(&last)) = (path.first(), path.last()) else {
            return false;
        };
        let pairs = path.iter().zip(&path[1..]);
        if pairs.fold(false, |doubled, (a, b)| {
            doubled | (*a == b'/') & (*b == b'/')
        }) {
            return false;
        }
        match self {
            Self::Identifiers => {
                let is_part = |byte: &u8| {
                    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'/' | 0x80..)
                };
                !first.is_ascii_digit() && path.iter().all(is_part)
            }
            Self::Free => {
                let has_reserved = memchr::memchr3(b'.', b';', b'[', path).is_some();
                first != b'/' && last != b'/' && !has_reserved
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modified_utf8_has_lone_surrogates_but_no_zero_or_four_byte_forms() {
        for text in [&b""[..], b"\xc0\x80", b"\xed\xa0\x80", "é€".as_bytes()] {
            assert!(is_modified_utf8(text, false), "{text:?}");
        }
        for text in [&b"\0"[..], b"\x80", b"\xc3", "𝒳".as_bytes()] {
            assert!(!is_modified_utf8(text, true), "{text:?}");
        }
        assert!(is_modified_utf8(b"\xc1\x81", true) && !is_modified_utf8(b"\xc1\x81", false));
    }

    #[test]
    fn descriptors_count_wide_parameters_twice_and_stop_at_255_dimensions() {
        let slots = |text: &str| Grammar::Free.parameter_slots(text.as_bytes());
        assert_eq!(slots("(JLa-b/C;[D)V"), Some(4));
        assert_eq!(slots(&format!("({}I)V", "[".repeat(255))), Some(1));
        for text in [
            "(V)V",
            "()",
            "()[V",
            "(L;)V",
            "(La//B;)V",
            "()VV",
            &format!("({}I)V", "[".repeat(256)),
        ] {
            assert_eq!(slots(text), None, "{text}");
        }
        assert_eq!(Grammar::Identifiers.parameter_slots(b"(La-b/C;)V"), None);
    }
}
