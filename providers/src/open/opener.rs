use std::ffi::OsStr;
use std::sync::Arc;
use std::time::Instant;

use classvault::security::Trust;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Root, Url};

use super::{Artifact, Deployment, Opened, Rules, Schemes, class_path_locations};
use crate::keys::Keyring;
use crate::remote::{Freshness, Purpose, Remote};
use crate::transport::ReadAt;
use crate::vault::{Release, Vault};

/// Opens vaults, JARs and directories, local or remote, under one set of trust rules and keys.
#[derive(Clone, Default)]
pub struct Opener {
    /// The signers whose code may run.
    pub trust: Trust,
    /// The secrets to try on encrypted vaults.
    pub keys: Keyring,
    /// Whether JARs and directories that nobody vouches for are admitted where trust is otherwise
    /// required. A bad signature never is, and neither is an untrusted vault.
    pub allow_unsigned: bool,
    /// Files that are open already. Each is read in place of what lies at its location.
    pub files: Vec<Arc<dyn ReadAt>>,
    /// How servers are reached, and where downloads are kept.
    pub remote: Remote,
    /// The schemes whose locations stand for others.
    pub schemes: Schemes,
}

impl Opener {
    /// Opens each location in turn.
    pub async fn deploy(&self, locations: &[Url]) -> Result<Deployment> {
        let mut parts = Vec::new();
        for location in locations {
            parts.push(self.open(location).await?);
        }
        Ok(Deployment { parts })
    }

    /// Opens a vault, a directory, or a JAR with what its `Class-Path` names.
    pub async fn open(&self, location: &Url) -> Result<Opened> {
        Ok(self.poll(location).await?.0)
    }

    /// As [`open`](Self::open), and says whether it is a cached copy that no server confirmed.
    pub async fn poll(&self, location: &Url) -> Result<(Opened, Freshness)> {
        self.poll_watched(location, |_| async {}).await
    }

    /// As [`poll`](Self::poll). `watch` sees what was fetched, before any key or block is used.
    pub async fn poll_watched<F: Future<Output = ()>>(
        &self,
        location: &Url,
        watch: impl Fn(&Artifact) -> F,
    ) -> Result<(Opened, Freshness)> {
        let (began, watch) = (Instant::now(), &watch);
        let admit = |artifact| async move {
            watch(&artifact).await;
            self.admit(location, artifact, self.rules()).await
        };
        let polled = self.fetch(location, Purpose::Start, admit).await?;
        log::debug!(
            "{}: opened {} in {:.1?}",
            redacted(location),
            polled.0,
            began.elapsed()
        );
        Ok(polled)
    }

    /// Brings all of a location into the cache, verified, and gives a vault's release.
    ///
    /// With keys, the vault must open, and is recorded as a start would record it. Without, an
    /// update waits beside the cached release for the next start.
    pub async fn download(&self, location: &Url) -> Result<Option<Release>> {
        let has_keys = self.keys.has_secret();
        let open = async |artifact| match artifact {
            Artifact::Vault(release, _) if !has_keys => Ok(Some(*release)),
            Artifact::Directory if location.scheme() != "file" => Err(not_cacheable(location)),
            artifact => {
                let opened = self.admit(location, artifact, self.rules()).await?;
                Ok(opened.vault.map(|vault| vault.release().clone()))
            }
        };
        let purpose = Purpose::Download { has_keys };
        let (release, _) = self.fetch(location, purpose, open).await?;
        self.remote.finish();
        self.remote.cache_failure().map_or(Ok(release), Err)
    }

    /// Opens a class path as `java -cp` does. No trust is required of it.
    pub async fn open_class_path(&self, paths: &OsStr) -> Result<Opened> {
        self.open_class_path_at(class_path_locations(paths)?).await
    }

    /// The same for [`class_path_locations`], which no longer depend on the working directory.
    pub async fn open_class_path_at(&self, locations: Vec<Url>) -> Result<Opened> {
        Ok(Opened {
            location: None,
            roots: self.rules().class_path(locations).await?,
            main_class: None,
            vault: None,
        })
    }

    /// The rules for JARs and directories.
    pub fn rules(&self) -> Rules<'_> {
        Rules {
            trust: &self.trust,
            allow_unsigned: self.allow_unsigned,
            remote: &self.remote,
        }
    }

    /// Opens what was fetched from `location`.
    pub async fn admit(
        &self,
        location: &Url,
        artifact: Artifact,
        rules: Rules<'_>,
    ) -> Result<Opened> {
        let roots = match artifact {
            Artifact::Vault(release, store) => {
                return Ok(Vault::open(*release, store, &self.keys).await?.into());
            }
            Artifact::Jar(file) => rules.jar(file).await?,
            Artifact::Directory => rules.directory(location).await?,
            Artifact::Sources(sources) => sources.into_iter().map(Root::new).collect(),
        };
        Opened::of_roots(location, roots).await
    }
}

fn not_cacheable(location: &Url) -> Error {
    let cause = "is a remote directory, which is never cached";
    Error::new(
        ErrorKind::Usage,
        redacted(location),
        cause,
        "publish it as a vault",
    )
}
