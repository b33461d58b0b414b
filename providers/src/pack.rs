//! What `pack` settles before it writes: its inputs, its defaults, and what it must not touch.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use classvault::name::{binary_name, class_file_path};
use classvault::security::Trust;
use classvault::text::redacted;
use classvault::{ClassPath, Error, ErrorKind, Result, Url};
use foldhash::HashSet;
use jiff::Timestamp;

use crate::atomic::folder_of;
use crate::keys::{Passphrase, ReaderPublicKey, SigningIdentity};
use crate::location::local_path;
use crate::open::{Opened, Opener, Rules};
use crate::profile;
use crate::vault::{PROLOGUE_BYTES, Readers, VaultWriter, is_vault};

/// The JARs, directories and vaults that are to be packed.
pub struct Inputs(Vec<Opened>);

impl Inputs {
    /// Opens them. The publisher's own local files need no trust, though their signatures are
    /// checked. A vault may also be the publisher's own, and may have expired.
    pub async fn open(
        opener: &Opener,
        locations: &[Url],
        publisher: &SigningIdentity,
    ) -> Result<Self> {
        let (nobody, mut vault_trust) = (Trust::default(), opener.trust.clone());
        vault_trust.pin(publisher.certificate().clone());
        let mut inputs = Vec::new();
        for location in locations {
            let stored = opener
                .fetch_uncached(location)
                .await?
                .verified(|signed_header| signed_header.verify_ignoring_expiry(&vault_trust))?;
            let trust = if location.scheme() == "file" {
                &nobody
            } else {
                &opener.trust
            };
            inputs.push(
                opener
                    .admit(
                        location,
                        stored,
                        Rules {
                            trust,
                            ..opener.rules()
                        },
                    )
                    .await?,
            );
        }
        Ok(Self(inputs))
    }

    /// Whether one of them is a vault.
    pub fn has_vault(&self) -> bool {
        self.0.iter().any(|input| input.vault.is_some())
    }

    /// Refuses a pack that would give one of `secrets` to every reader, destroy anything but an
    /// earlier vault, or put its output into the next one.
    pub fn check_harmless<'a>(
        &self,
        output: &Path,
        secrets: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        for secret in secrets {
            if let Some(input) = self.directory_with(secret) {
                let cause = format!("is a secret, and would be packed with {}", redacted(input));
                return Err(usage(secret, &cause, "move it out of that directory"));
            }
        }
        let cause = match self.directory_with(folder_of(output)) {
            Some(input) => format!("lies within the input {}", redacted(input)),
            None if output.exists() && !is_replaceable(output) => {
                "exists and is not a vault".into()
            }
            None => return Ok(()),
        };
        Err(usage(output, &cause, "choose another output"))
    }

    /// A writer with the first input's name and main class, unless `choices` has others. A vault
    /// also passes on its profile and expiry. A JAR that several inputs name is packed once.
    pub async fn into_writer(
        self,
        identity: &SigningIdentity,
        readers: Readers,
        choices: Choices,
    ) -> Result<VaultWriter<'_>> {
        let mut seen = HashSet::default();
        let roots = self.0.iter().flat_map(|input| &input.roots);
        let members: Vec<_> = roots
            .filter(|root| seen.insert(root.source.location()))
            .cloned()
            .collect();
        let name = members
            .first()
            .map_or("", |root| without_version(&root.name))
            .to_owned();
        let mut writer = VaultWriter::new(name, members, identity, readers);
        let first = self.0.into_iter().next();
        if let Some(vault) = first.as_ref().and_then(|first| first.vault.as_ref()) {
            let header = vault.release().header();
            writer.name = header.name.clone();
            writer.serial = writer.serial.max(header.serial.saturating_add(1));
            writer.expires = header.expires;
            writer.profile = vault.profile();
        }
        writer.main_class = first.and_then(|first| first.main_class);
        choices.apply(&mut writer).await?;
        Ok(writer)
    }

    fn directory_with(&self, path: &Path) -> Option<&Url> {
        let path = path.canonicalize().ok()?;
        let mut locations = self
            .0
            .iter()
            .flat_map(|input| &input.roots)
            .map(|root| root.source.location());
        locations.find(|location| {
            local_path(location).is_some_and(|root| root.is_dir() && path.starts_with(root))
        })
    }
}

fn is_replaceable(output: &Path) -> bool {
    let mut start = Vec::new();
    output.is_file()
        && File::open(output)
            .and_then(|file| file.take(PROLOGUE_BYTES as u64).read_to_end(&mut start))
            .is_ok()
        && (start.is_empty() || is_vault(&start))
}

/// The readers of `output`, of which exactly one kind must be given. `remedy` says how to give one.
pub fn choose_readers(
    output: &Path,
    public_keys: &[impl AsRef<Path>],
    passphrase: Option<Passphrase>,
    no_encrypt: bool,
    remedy: &str,
) -> Result<Readers> {
    match (public_keys, passphrase, no_encrypt) {
        ([_, ..], None, false) => {
            let keys = public_keys
                .iter()
                .map(|it| ReaderPublicKey::read(it.as_ref()));
            keys.collect::<Result<_>>().map(Readers::Keys)
        }
        ([], Some(passphrase), false) => Ok(Readers::Passphrase(passphrase)),
        ([], None, true) => Ok(Readers::Anybody),
        ([], None, false) => Err(usage(output, "has no readers", remedy)),
        _ => Err(usage(output, "has two kinds of reader", remedy)),
    }
}

fn usage(path: &Path, cause: &str, remedy: &str) -> Error {
    Error::new(ErrorKind::Usage, path.display(), cause, remedy)
}

/// What a publisher may set in place of the inputs' defaults.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    /// The public name.
    pub name: Option<String>,
    /// The number of this release.
    pub serial: Option<u64>,
    /// When clients stop accepting it.
    pub expires: Option<Timestamp>,
    /// The class that `run` starts, which a member must hold.
    pub main_class: Option<String>,
    /// A recorded start-up profile.
    pub profile: Option<PathBuf>,
}

impl Choices {
    async fn apply(self, writer: &mut VaultWriter<'_>) -> Result<()> {
        writer.name = self.name.unwrap_or_else(|| writer.name.clone());
        writer.serial = self.serial.unwrap_or(writer.serial);
        writer.expires = self.expires.or(writer.expires);
        if let Some(path) = &self.profile {
            writer.profile = profile::read(path)?;
        }
        if let Some(class) = self.main_class.as_deref().map(binary_name) {
            let class_path = ClassPath::new(writer.members.clone(), u16::MAX);
            if class_path
                .find(&class_file_path(&class), 1)
                .await?
                .is_empty()
            {
                let cause = "the main class is in none of the inputs";
                return Err(Error::new(
                    ErrorKind::Usage,
                    class,
                    cause,
                    "check its name, package included",
                ));
            }
            writer.main_class = Some(class);
        }
        Ok(())
    }
}

/// A file's name without version or extension, since a vault's must not change between releases.
pub fn without_version(file_name: &str) -> &str {
    let is_archive = |extension: &str| {
        ["jar", "war", "zip"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    };
    let stem = file_name
        .rsplit_once('.')
        .filter(|(_, extension)| is_archive(extension))
        .map_or(file_name, |(stem, _)| stem);
    let starts_version = |at: &usize| {
        let rest = &stem[at + 1..];
        *at > 0
            && rest
                .strip_prefix('v')
                .unwrap_or(rest)
                .starts_with(|c: char| c.is_ascii_digit())
    };
    let cut = stem
        .match_indices(['-', '_', ' '])
        .map(|(at, _)| at)
        .find(starts_version);
    &stem[..cut.unwrap_or(stem.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_of_one_file_get_one_name() {
        for (file, name) in [
            ("h2-2.1.214.jar", "h2"),
            ("my-app-1.0-SNAPSHOT.JAR", "my-app"),
            ("shop_v12.war", "shop"),
            ("org.example.core", "org.example.core"),
            ("2048.jar", "2048"),
        ] {
            assert_eq!(without_version(file), name);
        }
    }
}
