//! The JARs, directories and vaults that are to be packed.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use classvault::security::{Certificate, Trust};
use classvault::text::{Printable, redacted};
use classvault::{Result, Root, Url};
use foldhash::HashSet;

use super::usage;
use crate::atomic::folder_of;
use crate::jar::Jar;
use crate::location::{file_url, inside, local_path, without_secrets};
use crate::open::{Opened, Opener, Rules};
use crate::transport::LocalFile;
use crate::vault::{Role, Vault, VaultMember};

/// Something that an application may need, and that is not in the vault. It displays as a line for
/// the user.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LeftOut {
    /// The name of the JAR that leads to it.
    pub jar: String,
    /// What kind of thing it is, such as `Class-Path item`.
    pub what: &'static str,
    /// The item, as it is written there, or without its secrets if it is a URL.
    pub item: String,
    /// Why, and what would bring it in.
    pub reason: &'static str,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (jar, item) = (Printable(&self.jar), Printable(&self.item));
        write!(
            f,
            "{jar}: left out {} \"{item}\": {}",
            self.what, self.reason
        )
    }
}

pub(super) const IS_FOLDER: &str = "it is a folder; name it as an input if all that it holds belongs \
    in the vault, or else its resources are read from the application's home";

pub(super) struct Inputs {
    /// A JAR that several inputs name is here once.
    pub(super) members: Vec<VaultMember>,
    pub(super) left_out: Vec<LeftOut>,
    opened: Vec<Opened>,
}

impl Inputs {
    /// Opens them. The publisher's own local files need no trust, though their signatures are
    /// checked. A vault may also be the publisher's own, and may have expired.
    pub(super) async fn open(
        opener: &Opener,
        locations: &[Url],
        publishers: impl Iterator<Item = &Certificate>,
    ) -> Result<Self> {
        let (nobody, mut vault_trust) = (Trust::default(), opener.trust.clone());
        publishers.for_each(|it| vault_trust.pin(it.clone()));
        let mut opened = Vec::new();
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
            let rules = Rules {
                trust,
                ..opener.rules()
            };
            opened.push(opener.admit(location, stored, rules).await?);
        }
        Self::select(opened, locations).await
    }

    async fn select(mut opened: Vec<Opened>, locations: &[Url]) -> Result<Self> {
        let given: HashSet<_> = locations.iter().map(resolved).collect();
        let (mut members, mut packed) = (Vec::new(), HashSet::default());
        for (position, input) in opened.iter_mut().enumerate() {
            // `Class-Path: .` is common, and a project's folder holds its keys.
            let own = input
                .roots
                .first()
                .map(|root| root.source.location().clone());
            input.roots.retain(|root| {
                let location = root.source.location();
                Some(location) == own.as_ref()
                    || !is_folder(location)
                    || given.contains(&resolved(location))
            });
            let found = match &input.vault {
                Some(vault) => vault.members().to_vec(),
                None => members_of(&input.roots).await?,
            };
            let is_new = |it: &VaultMember| packed.insert(resolved(it.root.source.location()));
            // An archive's classes would hide those of the inputs before its vault.
            let fits =
                |it: &VaultMember| position == 0 || it.placement.role != Role::StartupArchive;
            members.extend(found.into_iter().filter(fits).filter(is_new));
        }
        packed.extend(given);
        let (mut left_out, mut asked) = (Vec::new(), HashSet::default());
        for (input, location) in opened.iter().zip(locations) {
            // What lies in a vault or a Spring Boot archive has no folder around it.
            let within = inside(location, "");
            for (position, root) in input.roots.iter().enumerate() {
                let base = match root.source.location() {
                    _ if position == 0 => location,
                    nested if nested.as_str().starts_with(within.as_str()) => continue,
                    own => own,
                };
                if input.vault.is_none() && asked.insert(resolved(base)) {
                    left_out.extend(unpacked_items(root, base, &packed).await?);
                }
            }
        }
        Ok(Self {
            members,
            left_out,
            opened,
        })
    }

    pub(super) fn has_vault(&self) -> bool {
        self.opened.iter().any(|input| input.vault.is_some())
    }

    /// The first input, if it is a vault. It passes on its settings.
    pub(super) fn first_vault(&self) -> Option<&Vault> {
        self.opened.first()?.vault.as_ref()
    }

    pub(super) fn main_class(&self) -> Option<String> {
        self.opened.first()?.main_class.clone()
    }

    /// Refuses a pack that would give one of `secrets` to every reader, or put its output into the
    /// next one.
    pub(super) fn check_harmless<'a>(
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
        self.directory_with(folder_of(output))
            .map_or(Ok(()), |input| {
                let cause = format!("lies within the input {}", redacted(input));
                Err(usage(output, &cause, "choose another output"))
            })
    }

    fn directory_with(&self, path: &Path) -> Option<&Url> {
        let path = dunce::canonicalize(path).ok()?;
        let mut locations = self.members.iter().map(|it| it.root.source.location());
        locations.find(|location| {
            local_path(location).is_some_and(|root| root.is_dir() && path.starts_with(root))
        })
    }
}

/// A source does not tell its execute bits, so those of a local JAR are read from its file.
async fn members_of(roots: &[Root]) -> Result<Vec<VaultMember>> {
    let mut members = Vec::from_iter(roots.iter().cloned().map(VaultMember::from));
    for member in &mut members {
        if let Some(path) = local_path(member.root.source.location()).filter(|it| it.is_file()) {
            let jar = Jar::open(Arc::new(LocalFile::open(&path)?)).await?;
            member.executables = jar.executables().map(String::from).collect();
        }
    }
    Ok(members)
}

/// The items of the `Class-Path` of the JAR at `base` that are not among `packed`.
async fn unpacked_items(root: &Root, base: &Url, packed: &HashSet<Url>) -> Result<Vec<LeftOut>> {
    let manifest = root.source.manifest().await?;
    let items = manifest.as_ref().and_then(|it| it.main().get("Class-Path"));
    let left_out = items
        .unwrap_or_default()
        .split_ascii_whitespace()
        .filter_map(|item| {
            let location = base
                .join(item)
                .ok()
                .filter(|it| it.scheme() == base.scheme());
            let reason = match location.as_ref().map(resolved) {
                Some(location) if packed.contains(&location) => return None,
                Some(location) if local_path(&location).is_some_and(|path| !path.exists()) => {
                    "it does not exist"
                }
                Some(location) if is_folder(&location) => IS_FOLDER,
                Some(_) => "no JAR can be read there",
                None => "it is a URL that a Class-Path cannot name; give it as an input",
            };
            Some(LeftOut {
                jar: root.name.clone(),
                what: "Class-Path item",
                item: Url::parse(item).map_or(item.to_owned(), |url| redacted(&url)),
                reason,
            })
        });
    Ok(left_out.collect())
}

/// A directory on a disk or a server, and not one inside an archive.
fn is_folder(location: &Url) -> bool {
    match local_path(location) {
        Some(path) => path.is_dir(),
        None => location.path().ends_with('/') && !location.path().contains("!/"),
    }
}

/// One spelling for all the ways to name a file.
fn resolved(location: &Url) -> Url {
    let real = local_path(location).and_then(|path| file_url(&path).ok());
    real.unwrap_or_else(|| without_secrets(location))
}
