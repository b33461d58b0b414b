use std::ffi::OsStr;

use classvault::security::Trust;
use classvault::{Result, Url};

use super::{Opened, Rules, Stored, class_path_locations};
use crate::keys::Keyring;
use crate::remote::Remote;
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
    /// How servers are reached, and where downloads are kept.
    pub remote: Remote,
}

impl Opener {
    /// Opens a vault, a directory, or a JAR with what its `Class-Path` names.
    pub async fn open(&self, location: &Url) -> Result<Opened> {
        self.admit(location, self.fetch(location).await?, self.rules())
            .await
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
        stored: Stored<Release>,
        rules: Rules<'_>,
    ) -> Result<Opened> {
        match stored {
            Stored::Vault(release, store) => {
                Ok(Vault::open(*release, store, &self.keys).await?.into())
            }
            Stored::File(file) => Opened::of_roots(location, rules.jar(file).await?).await,
            Stored::Directory => Opened::of_roots(location, rules.directory(location).await?).await,
        }
    }
}
