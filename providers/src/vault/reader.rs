//! Opening a vault, and decoding its content.

use std::sync::Arc;

use classvault::security::{Signers, Trust};
use classvault::{Result, Root};

use super::chunk_cache::{CLASS_BYTES, Purpose};
use super::index::Listing;
use super::license::keys_for;
use super::member::Member;
use super::plaintext::Plaintext;
use super::unlock::unlock;
use super::{
    BlockStore, Extension, FileStore, Launch, License, Platform, Release, Role, SignedHeader,
    StartupArchive, VaultMember,
};
use crate::keys::Keyring;
use crate::transport::ReadAt;

/// With no profile, decoding more than this ahead would compete with the application for a core.
const UNPROFILED_AHEAD_BYTES: u64 = 32 << 20;

/// An open vault, whose members are class sources.
#[derive(Clone)]
pub struct Vault {
    release: Arc<Release>,
    content: Arc<Plaintext>,
    members: Arc<[VaultMember]>,
    /// The members as an application gets them, with its licence's terms.
    in_use: Arc<[VaultMember]>,
    roots: Vec<Root>,
    license: Option<Arc<License>>,
}

/// What a vault's index says, for showing to people.
#[derive(Debug)]
pub struct Contents {
    /// The class that `run` starts.
    pub main_class: Option<String>,
    /// Each member's name and entries.
    pub members: Vec<(String, Vec<classvault::Entry>)>,
}

impl Contents {
    fn of(listing: &Listing) -> Self {
        let members = listing.members.iter();
        Self {
            main_class: listing.main_class.clone(),
            members: members
                .map(|it| (it.name.clone(), it.describe_all()))
                .collect(),
        }
    }
}

impl Vault {
    /// Verifies and opens a vault that is one file.
    pub async fn from_file(file: Arc<dyn ReadAt>, trust: &Trust, keys: &Keyring) -> Result<Self> {
        let release = SignedHeader::read(&*file).await?.verify(trust)?;
        Self::open(release, Arc::new(FileStore(file)), keys).await
    }

    /// Opens a verified release whose blocks are in `store`.
    pub async fn open(
        release: Release,
        store: Arc<dyn BlockStore>,
        keys: &Keyring,
    ) -> Result<Self> {
        let (key, license) = if release.header().is_encrypted() {
            let (key, license) = keys_for(&release, keys).await?;
            (Some(key), license)
        } else {
            (None, None)
        };
        let content = Arc::new(Plaintext::open(release.signed_header(), store, key).await?);
        content
            .listing
            .check_reach(release.grant(), &content.location)?;
        let mut grant = release.grant().clone();
        if content.listing.launch.no_code_signers {
            grant.hide_signers();
        }
        let members: Arc<[_]> = content
            .listing
            .members
            .iter()
            .enumerate()
            .map(|(position, listed)| {
                let member = Member::new(content.clone(), position, release.attestor().clone())?;
                release.grant().check_source(&member)?;
                let root = Root {
                    source: classvault::with_directories(Arc::new(member)),
                    name: listed.name.clone(),
                    grant: grant.clone(),
                    plain_file: false,
                };
                let executables = listed.entries.iter().filter(|entry| entry.executable);
                Ok(VaultMember {
                    root,
                    placement: listed.placement.clone(),
                    executables: executables.map(|it| listed.path(it).to_owned()).collect(),
                })
            })
            .collect::<Result<_>>()?;
        let in_use = match &license {
            Some(license) => license.shown_in(&members),
            None => members.clone(),
        };
        let roots = Vec::from_iter(in_role(&in_use, Role::ClassPath).map(|it| it.root.clone()));
        Ok(Self {
            license: license.map(Arc::new),
            members,
            in_use,
            release: Arc::new(release),
            content,
            roots,
        })
    }

    /// Lists a vault whose signer need not be trusted. No entry can be read this way, and nobody
    /// is asked for a passphrase.
    pub async fn list(
        signed_header: &SignedHeader,
        store: Arc<dyn BlockStore>,
        keys: &Keyring,
    ) -> Result<Contents> {
        signed_header.signer()?;
        let key = if signed_header.header().is_encrypted() {
            Some(unlock(signed_header, &keys.without_asking()).await?)
        } else {
            None
        };
        Ok(Contents::of(
            &Plaintext::open(signed_header, store, key).await?.listing,
        ))
    }

    /// What its index says.
    pub fn contents(&self) -> Contents {
        Contents::of(&self.content.listing)
    }

    /// The licence that opened it, if one did.
    pub fn license(&self) -> Option<&License> {
        self.license.as_deref()
    }

    /// The verified release.
    pub fn release(&self) -> &Release {
        &self.release
    }

    /// Who vouches for its entries.
    pub fn signers(&self) -> Signers {
        self.release.attestor().signers().clone()
    }

    pub(super) fn content(&self) -> &Plaintext {
        &self.content
    }

    /// The class that `run` starts.
    pub fn main_class(&self) -> Option<&str> {
        self.content.listing.main_class.as_deref()
    }

    /// The rest of what it says about starting its application.
    pub fn launch(&self) -> &Launch {
        &self.content.listing.launch
    }

    /// The index's extensions that this reader does not know.
    pub fn extensions(&self) -> &[Extension] {
        &self.content.listing.extensions
    }

    /// All members, whatever their role and platform.
    pub fn members(&self) -> &[VaultMember] {
        &self.members
    }

    /// This platform's members that have a role, in order.
    pub fn members_in_role(&self, role: Role) -> impl Iterator<Item = &VaultMember> {
        in_role(&self.in_use, role)
    }

    /// This platform's members of the class path, in order.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// The paths in the start-up chunks, in order: the profile that it was packed with.
    pub fn profile(&self) -> Vec<String> {
        let mut placed = Vec::new();
        for member in &self.content.listing.members {
            let at_start = member
                .entries
                .iter()
                .filter(|entry| entry.size > 0 && entry.start < self.startup_size());
            placed.extend(at_start.map(|entry| (entry.start, member.path(entry))));
        }
        placed.sort_unstable();
        placed
            .into_iter()
            .map(|(_, path)| path.to_owned())
            .collect()
    }

    fn startup_size(&self) -> u64 {
        let chunks = self.release.header().startup_chunks;
        self.content.listing.chunk_ends[..chunks]
            .last()
            .copied()
            .unwrap_or(0)
    }

    /// The size of all entries, uncompressed.
    pub fn content_size(&self) -> u64 {
        self.content.listing.content_size()
    }

    /// Checks every block against its signed digest, but those of an archive that the caller decodes.
    pub async fn check_blocks(&self, decoded: Option<&StartupArchive<'_>>) -> Result<()> {
        let left = decoded.map_or(0..0, |archive| archive.blocks_in(self));
        let blocks = self.release.header().blocks.iter();
        for block in blocks.filter(|block| !left.contains(&block.number())) {
            self.content.store.fetch(block).await?;
        }
        Ok(())
    }

    /// Checks, decrypts and decompresses every chunk. `progress` gets the stored size of each.
    pub async fn check_content(&self, progress: impl Fn(u64)) -> Result<()> {
        let mut buffer = Vec::new();
        for (chunk, block) in self.content.chunks.iter().enumerate() {
            self.content.decode_into(chunk, &mut buffer).await?;
            progress(block.size());
        }
        Ok(())
    }

    /// Decodes the first chunks before they are asked for: the start-up ones, or in a vault that
    /// has none, the first 32 MiB that hold classes. It downloads nothing itself. Run it on a spare thread.
    pub async fn decode_ahead(&self) {
        let content = &*self.content;
        let (wanted, mut room) = match self.release.header().startup_chunks {
            0 => (content.chunks_with_classes(), UNPROFILED_AHEAD_BYTES),
            count => ((0..count).collect(), CLASS_BYTES as u64),
        };
        for chunk in wanted {
            let held = content.listing.chunk_range(chunk);
            let Some(left) = room.checked_sub(held.end - held.start) else {
                return;
            };
            room = left;
            let is_at_hand = content.store.is_at_hand(&content.chunks[chunk]).await;
            // Whoever needs the chunk meets the same error, and can report it.
            if is_at_hand && content.chunk(chunk, Purpose::Class).await.is_err() {
                return;
            }
        }
    }
}

fn in_role(members: &[VaultMember], role: Role) -> impl Iterator<Item = &VaultMember> {
    let platform = Platform::current();
    members
        .iter()
        .filter(move |it| it.placement.role == role && it.placement.is_for(&platform))
}
