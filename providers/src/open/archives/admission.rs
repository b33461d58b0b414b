//! The trust table for one JAR or directory.

use std::sync::Arc;

use classvault::security::{Grant, Signers, TrustRequest};
use classvault::text::redacted;
use classvault::{ClassSource, Error, ErrorKind, Result, Root, Url};
use sha2::{Digest, Sha256};

use super::Rules;
use super::pin::DigestPin;
use crate::directory::{Directory, Pinned, RemoteDirectory};
use crate::jar::expected::tampered;
use crate::jar::{Jar, Signed};
use crate::location::local_path;
use crate::open::elements;
use crate::transport::ReadAt;

/// What a source must show. It passes from a JAR to those that its `Class-Path` names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrustRequirement {
    /// Nothing, as under `java -cp`. Signatures that are present are checked.
    Nothing,
    /// The same, and that no link leads out of a directory.
    Confinement,
    /// A trusted signer or a pin.
    Trust,
}

impl TrustRequirement {
    fn pin(self, location: &Url) -> Result<Option<DigestPin>> {
        match self {
            Self::Nothing | Self::Confinement => Ok(None),
            Self::Trust => DigestPin::of(location),
        }
    }

    fn root(self, source: Arc<dyn ClassSource>, grant: Grant) -> Root {
        Root {
            grant,
            plain_file: self != Self::Trust,
            ..Root::new(source)
        }
    }
}

/// A root, and the locations that its manifest names.
pub struct OpenArchive {
    pub root: Root,
    pub names: Vec<Url>,
    pub is_pinned: bool,
}

impl OpenArchive {
    /// Holds the root to its grant. A pin is the word of the JAR whose manifest has it, and so
    /// admits no more than `namer`, that JAR's grant.
    pub fn settle(self, namer: &Grant) -> Result<(Root, Vec<Url>)> {
        let mut root = self.root;
        if self.is_pinned {
            root.grant = namer.clone();
        }
        root.grant.check_source(&*root.source)?;
        Ok((root, self.names))
    }
}

impl Rules<'_> {
    /// What is asked of a location that the user gave.
    pub(super) fn requirement(&self, location: &Url) -> TrustRequirement {
        if location.scheme() == "file" && location.fragment().is_none() && self.trust.is_empty() {
            TrustRequirement::Confinement
        } else {
            TrustRequirement::Trust
        }
    }

    pub(super) async fn admit_jar(
        &self,
        file: Arc<dyn ReadAt>,
        requirement: TrustRequirement,
    ) -> Result<OpenArchive> {
        let location = file.location().clone();
        let pin = requirement.pin(&location)?;
        let jar = match &pin {
            Some(pin) => Jar::open(pin.hold(file).await?).await?,
            None => Jar::open(file).await?,
        };
        let manifest = jar.manifest().await?;
        let (source, grant) = if requirement != TrustRequirement::Trust || pin.is_some() {
            (jar.checked().await?, Grant::default())
        } else {
            self.admit_by_signer(jar, &location).await?
        };
        Ok(OpenArchive {
            root: requirement.root(source, grant),
            names: manifest.map_or(Ok(Vec::new()), |it| elements::of_manifest(&location, &it))?,
            is_pinned: pin.is_some(),
        })
    }

    async fn admit_by_signer(
        &self,
        jar: Jar,
        location: &Url,
    ) -> Result<(Arc<dyn ClassSource>, Grant)> {
        let jar = Arc::new(jar);
        let (source, verdict): (Arc<dyn ClassSource>, _) = match (
            Signed::throughout(jar.clone()).await?,
            jar.duplicates().next(),
        ) {
            (None, _) => (
                jar.clone(),
                Err(unvouched(location, "is not signed", SIGN_OR_PIN)),
            ),
            // Other tools may read the hidden entry, which no signature covers.
            (Some(_), Some(path)) => {
                return Err(tampered(path, "is in the JAR twice").within(redacted(location)));
            }
            (Some((signed, covering)), None) => (Arc::new(signed), self.judge(&covering, location)),
        };
        match verdict {
            Err(_) if self.allow_unsigned => Ok((source, Grant::default())),
            verdict => Ok((source, verdict?)),
        }
    }

    /// The grant of the first trusted signer, or else why the first one is not trusted.
    fn judge(&self, covering: &Signers, location: &Url) -> Result<Grant> {
        let request = TrustRequest {
            location,
            vault: None,
        };
        let verdicts = covering.iter().map(|it| self.trust.admit(it, request));
        let best = verdicts.reduce(|first, later| first.or_else(|error| later.or(Err(error))));
        let cause = "has no signer who covers all of it with a digest stronger than SHA-1";
        best.unwrap_or_else(|| Err(unvouched(location, cause, SIGN_OR_PIN)))
    }

    pub(super) async fn admit_directory(
        &self,
        location: &Url,
        requirement: TrustRequirement,
    ) -> Result<OpenArchive> {
        let mut source: Arc<dyn ClassSource> = match local_path(location) {
            Some(path) if requirement == TrustRequirement::Nothing => {
                Arc::new(Directory::open(&path)?.following_all_links())
            }
            Some(path) => Arc::new(Directory::open(&path)?),
            None => Arc::new(RemoteDirectory::new(self.remote.clone(), location.clone())),
        };
        let pin = requirement.pin(location)?;
        if let Some(pin) = &pin {
            let check = |list: &Url, bytes: &[u8]| pin.check(list, &Sha256::digest(bytes));
            source = Arc::new(Pinned::open(source, check).await?);
        } else if requirement == TrustRequirement::Trust && !self.allow_unsigned {
            let remedy = "end its URL with #sha256= and the digest of its SHA256SUMS file";
            return Err(unvouched(location, "is a directory with no pin", remedy));
        }
        Ok(OpenArchive {
            root: requirement.root(source, Grant::default()),
            names: Vec::new(),
            is_pinned: pin.is_some(),
        })
    }
}

const SIGN_OR_PIN: &str =
    "have it signed by a trusted signer, or end its URL with #sha256= and its digest";

fn unvouched(location: &Url, cause: &str, remedy: &str) -> Error {
    Error::new(ErrorKind::Untrusted, redacted(location), cause, remedy)
}
