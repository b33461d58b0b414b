//! Distinguished names, as keytool, openssl and RFC 4514 write them.

/// A name's attributes, whatever their order, spacing and quoting.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Subject(Vec<(String, String)>);

impl Subject {
    /// Reads `CN=Example, O="Example, Inc."` or `CN=Example,O=Example\, Inc.`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = vec![String::new()];
        let mut quoted = false;
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            match character {
                '"' => quoted = !quoted,
                ',' | '+' if !quoted => parts.push(String::new()),
                '\\' => match characters.next()? {
                    // An escaped byte, which must not pass for its two digits.
                    digit if digit.is_ascii_hexdigit() => parts.last_mut()?.extend(['\0', digit]),
                    special => parts.last_mut()?.push(special),
                },
                plain => parts.last_mut()?.push(plain),
            }
        }
        let attribute = |part: &String| {
            let (kind, value) = part.split_once('=')?;
            let kind = match &*kind.trim().to_ascii_uppercase() {
                "EMAILADDRESS" => "EMAIL".to_owned(),
                "S" => "ST".to_owned(),
                other => other.to_owned(),
            };
            Some((kind, value.trim_ascii().to_owned()))
        };
        let mut attributes: Vec<_> = parts.iter().map(attribute).collect::<Option<_>>()?;
        attributes.sort();
        (!quoted).then_some(Self(attributes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_spelling_is_the_same_name() {
        let name = Subject::parse(r"CN=App,O=Example\, Inc.,C=CA").unwrap();
        for text in [
            r#"CN=App, O="Example, Inc.", C=CA"#,
            r#"C = CA, O = "Example, Inc.", cn = App"#,
        ] {
            assert_eq!(Subject::parse(text).unwrap(), name);
        }
    }

    #[test]
    fn a_value_cannot_pose_as_other_attributes_or_characters() {
        for (one, other) in [(r"CN=a\,O=b", "CN=a,O=b"), (r"CN=a\0a", "CN=a0a")] {
            assert_ne!(Subject::parse(one).unwrap(), Subject::parse(other).unwrap());
        }
        assert_eq!(Subject::parse("Example"), None);
    }
}
