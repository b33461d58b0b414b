//! What a location last served.

use classvault::Url;
use classvault::limits::network::MAX_VALIDATORS;
use classvault::text::redacted;
use serde::{Deserialize, Serialize};

use crate::transport::Validator;
use crate::vault::{Need, Platform, SignedHeader};

/// The SHA-256 and size of a block or JAR.
pub type Part = ([u8; 32], u64);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Without credentials or query.
    pub url: String,
    #[serde(flatten)]
    pub current: Version,
    /// A later release that has been downloaded whole, but may not have started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub update: Option<Version>,
    /// Whether the server needs more than the fallback timeout.
    #[serde(default)]
    pub is_slow: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    #[serde(rename = "validators")]
    validator: Validator,
    /// Those that other nodes gave for the same bytes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    other_validators: Vec<Validator>,
    /// Where a scheme led, without credentials or query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Url>,
    pub served: Stored,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stored {
    Nothing,
    Vault {
        #[serde(with = "hex", rename = "front")]
        signed_header: Vec<u8>,
    },
    File {
        #[serde(with = "hex")]
        digest: [u8; 32],
        size: u64,
    },
}

impl Record {
    pub fn new(location: &Url, current: Version) -> Self {
        Self {
            url: redacted(location),
            current,
            update: None,
            is_slow: false,
        }
    }

    /// Its release as an update to `old`.
    pub fn beside(self, old: &Version) -> Self {
        Self {
            current: old.clone(),
            update: Some(self.current),
            ..self
        }
    }

    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        [&self.current].into_iter().chain(&self.update)
    }

    /// Its location, for upkeep, which knows no other.
    pub fn location(&self) -> Option<Url> {
        Url::parse(&self.url).ok()
    }

    /// Everything that it needs in the cache.
    pub fn parts(&self) -> Vec<Part> {
        let of = |version: &Version| self.location().map(|url| version.parts(&url));
        self.versions().filter_map(of).flatten().collect()
    }

    /// The highest serial in it, unverified.
    pub fn serial(&self) -> Option<u64> {
        let of = |it: &Version| Some(it.signed_header(&self.location()?)?.header().serial);
        self.versions().filter_map(of).max()
    }
}

impl Version {
    /// It inherits the validators of an `earlier` download of the same bytes.
    pub fn new(
        served: Stored,
        source: Option<Url>,
        validator: Validator,
        earlier: Option<&Self>,
    ) -> Self {
        let same = earlier.filter(|it| it.served == served && it.source == source);
        let mut other_validators = same.map(Self::validators).unwrap_or_default();
        other_validators.retain(|other| *other != validator && other.etag.is_some());
        other_validators.truncate(MAX_VALIDATORS - 1);
        Self {
            validator,
            other_validators,
            source,
            served,
        }
    }

    pub fn validators(&self) -> Vec<Validator> {
        let all = [&self.validator].into_iter().chain(&self.other_validators);
        all.filter(|it| **it != Validator::default())
            .cloned()
            .collect()
    }

    /// Unverified, and none unless it is a vault.
    pub fn signed_header(&self, location: &Url) -> Option<SignedHeader> {
        match &self.served {
            Stored::Vault { signed_header } => {
                SignedHeader::parse(signed_header.clone().into(), location).ok()
            }
            Stored::File { .. } | Stored::Nothing => None,
        }
    }

    /// Everything that it can use on this platform.
    pub fn parts(&self, location: &Url) -> Vec<Part> {
        self.parts_with(location, &[Need::Required, Need::Deferred])
    }

    /// Everything that it needs in the cache to be whole.
    pub fn required_parts(&self, location: &Url) -> Vec<Part> {
        self.parts_with(location, &[Need::Required])
    }

    fn parts_with(&self, location: &Url, needs: &[Need]) -> Vec<Part> {
        match self.served {
            Stored::File { digest, size } => vec![(digest, size)],
            _ => self
                .signed_header(location)
                .map_or(Vec::new(), |it| parts_of(&it, needs)),
        }
    }
}

/// The blocks of which this platform has one of these needs.
pub fn parts_of(vault: &SignedHeader, needs: &[Need]) -> Vec<Part> {
    let header = vault.header();
    let blocks = header.blocks.iter().zip(header.needs(&Platform::current()));
    let needed = blocks.filter(|(_, need)| needs.contains(need));
    needed.map(|(it, _)| (*it.digest(), it.size())).collect()
}
