//! What might be opened for a location, cached or fresh, under the same rules.

use classvault::security::Trust;
use classvault::{Bytes, Result, Url};
use sha2::{Digest, Sha256};

use crate::remote::Context;
use crate::remote::cache::{Stored, Version};
use crate::vault::{Release, SignedHeader};

#[derive(Clone)]
pub enum Payload {
    Vault(Box<Release>),
    /// Nothing has vouched for it yet.
    File(Bytes),
    /// An optional file is absent.
    Nothing,
}

#[derive(Clone)]
pub struct Candidate {
    pub payload: Payload,
    /// The URL that it came from.
    pub source: Url,
    /// How the cache records it.
    pub version: Version,
}

/// The rules that a location's releases are held to.
pub struct Admission<'a> {
    pub context: &'a Context,
    pub trust: &'a Trust,
    /// The location under which releases are compared.
    pub series: Url,
}

impl Admission<'_> {
    /// Checks trust, expiry and rollback, and records nothing.
    pub fn vault(&self, header: SignedHeader) -> Result<Payload> {
        let release = header.verify(self.trust)?;
        let rollback = &self.context.rollback;
        rollback.check(&self.series, &release, self.trust)?;
        Ok(Payload::Vault(Box::new(release)))
    }

    pub fn file(&self, bytes: Bytes) -> Result<Payload> {
        self.context.rollback.check_jar(&self.series, self.trust)?;
        Ok(Payload::File(bytes))
    }

    /// None if the cache has too little of it to open it.
    pub fn cached(&self, location: &Url, version: &Version) -> Option<Result<Candidate>> {
        let cache = &self.context.cache;
        let mut source = version.source.clone().unwrap_or_else(|| location.clone());
        source.set_fragment(location.fragment());
        let payload = match &version.served {
            Stored::Nothing => Ok(Payload::Nothing),
            Stored::File { digest, size } => self.file(cache.file(digest, *size)?),
            Stored::Vault { .. } => {
                let header = version.signed_header(&source)?;
                let mut index = header.header().index_blocks().iter();
                if !index.all(|block| cache.has(block.digest(), block.size())) {
                    return None;
                }
                match self.vault(header) {
                    // The record is damaged, which is no fault of the release.
                    Err(error) if error.kind() == classvault::ErrorKind::BadSignature => {
                        return None;
                    }
                    payload => payload,
                }
            }
        };
        Some(payload.map(|payload| Candidate {
            payload,
            source,
            version: version.clone(),
        }))
    }
}

impl Payload {
    pub fn stored(&self) -> Stored {
        match self {
            Self::Nothing => Stored::Nothing,
            Self::Vault(release) => Stored::Vault {
                signed_header: release.signed_header().bytes().to_vec(),
            },
            Self::File(bytes) => Stored::File {
                digest: Sha256::digest(bytes).into(),
                size: bytes.len() as u64,
            },
        }
    }

    pub fn release(&self) -> Option<&Release> {
        match self {
            Self::Vault(release) => Some(release),
            Self::File(_) | Self::Nothing => None,
        }
    }

    /// What a notice calls it.
    pub fn describe(&self) -> String {
        match self {
            Self::Vault(release) => format!("release {}", release.header().serial),
            Self::File(_) => "copy".into(),
            Self::Nothing => "answer that there is no such file".into(),
        }
    }
}
