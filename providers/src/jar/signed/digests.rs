//! Attributes such as `SHA-256-Digest`.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use classvault::Attributes;
use classvault::security::DigestAlgorithm;

use crate::jar::expected::Expected;

/// The ending of the attributes that digest a file, or in a signature file a manifest section.
pub const OF_ENTRY: &str = "-Digest";
pub const OF_MANIFEST: &str = "-Digest-Manifest";
pub const OF_MAIN_SECTION: &str = "-Digest-Manifest-Main-Attributes";

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The digests of one section, sorted by what the JDK makes of their algorithms.
#[derive(Default)]
pub struct Digests {
    pub usable: Expected,
    pub has_disabled: bool,
    pub has_unknown: bool,
}

impl Digests {
    pub fn read(section: Attributes<'_>, ending: &str, allow_sha1: bool) -> Self {
        let mut digests = Self::default();
        for (name, value) in listed(section, ending) {
            match DigestAlgorithm::named(name) {
                Some(DigestAlgorithm::Sha1) if !allow_sha1 => digests.has_disabled = true,
                // A value that is not Base64 matches nothing.
                Some(known) => {
                    let digest = BASE64.decode(value.trim_ascii()).unwrap_or_default();
                    digests.usable.add(known, digest);
                }
                None if DigestAlgorithm::is_disabled(name) => digests.has_disabled = true,
                None => digests.has_unknown = true,
            }
        }
        digests
    }

    pub fn has_usable(&self) -> bool {
        self.usable.algorithms().next().is_some()
    }

    pub fn are_all_disabled(&self) -> bool {
        self.has_disabled && !self.has_unknown && !self.has_usable()
    }
}

/// The algorithms' names and the values of the attributes with this ending.
pub fn listed<'a>(
    section: Attributes<'a>,
    ending: &str,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    section.last_first().filter_map(move |(key, value)| {
        let (name, end) = key.split_at_checked(key.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some((name, value))
    })
}

/// Whether a section has a digest that can earn trust.
pub fn has_strong(section: Attributes<'_>, ending: &str) -> bool {
    listed(section, ending).any(|(name, _)| DigestAlgorithm::named(name).is_some_and(is_strong))
}

pub fn is_strong(algorithm: DigestAlgorithm) -> bool {
    algorithm != DigestAlgorithm::Sha1
}
