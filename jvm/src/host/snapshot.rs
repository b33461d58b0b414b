//! Private, verified copies in memory, which nothing that happens to a file or server can change.

use std::sync::Arc;

use classvault::limits::plugin::MAX_PLUGIN_BYTES;
use classvault::text::redacted;
use classvault::{
    ClassSource, Content, Directories, Entry, Error, ErrorKind, Manifest, Result, Root, Url,
    async_trait, with_directories,
};
use classvault_providers::location::inside;
use classvault_providers::vault::{Block, BlockStore, Checked, Release};
use foldhash::HashMap;
use pollster::block_on;
use rayon::prelude::*;

/// All the blocks of a vault, still sealed.
pub(super) struct Blocks(Vec<Checked>);

impl Blocks {
    pub async fn copy(release: &Release, store: &dyn BlockStore) -> Result<Self> {
        check_size(
            release.signed_header().location(),
            release.signed_header().vault_size(),
        )?;
        let mut blocks = Vec::new();
        for block in &release.header().blocks {
            blocks.push(store.fetch(block).await?);
        }
        Ok(Self(blocks))
    }
}

#[async_trait]
impl BlockStore for Blocks {
    async fn fetch(&self, block: &Block) -> Result<Checked> {
        Ok(self.0[block.number()].clone())
    }
}

/// Copies JARs and directories, and gives their size too. Verifying one whole takes reading every
/// entry anyway, so it is the entries that are kept.
pub(super) async fn copy_roots(location: &Url, roots: Vec<Root>) -> Result<(Vec<Root>, u64)> {
    let (mut copies, mut size) = (Vec::new(), 0_u64);
    for root in roots {
        let entries = root.source.entries().await?;
        let sizes = entries.iter().map(|entry| entry.size);
        size = sizes.fold(size, u64::saturating_add);
        check_size(location, size)?;
        copies.push(Root {
            source: with_directories(Arc::new(Entries::copy(&*root.source, entries).await?)),
            plain_file: false,
            ..root
        });
    }
    Ok((copies, size))
}

/// What lies below a folder of a root, as a root of its own.
pub(super) async fn folder(outer: &Root, folder: &str) -> Result<Root> {
    let mut entries = outer.source.entries().await?;
    entries.retain(|entry| entry.path.starts_with(folder) && entry.path != folder);
    let mut copy = Entries::copy(&*outer.source, entries).await?;
    for (entry, _) in &mut copy.entries {
        entry.path.drain(..folder.len());
    }
    let paths = copy.entries.iter().map(|(entry, _)| entry.path.clone());
    copy.positions = paths.zip(0..).collect();
    (copy.location, copy.manifest) = (inside(&copy.location, folder), None);
    Ok(Root::new(with_directories(Arc::new(copy))))
}

pub(super) fn check_size(location: &Url, size: u64) -> Result<()> {
    if size <= MAX_PLUGIN_BYTES {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::OverLimit,
        redacted(location),
        format_args!("has {size} bytes, and a plugin may have {MAX_PLUGIN_BYTES}"),
        "keep large data outside the plugin",
    ))
}

/// All the entries of a JAR or directory, with their signers.
struct Entries {
    location: Url,
    manifest: Option<Arc<Manifest>>,
    entries: Vec<(Entry, Content)>,
    positions: HashMap<String, usize>,
}

impl Entries {
    async fn copy(source: &dyn ClassSource, entries: Vec<Entry>) -> Result<Self> {
        let read = |entry: Entry| {
            let content = if entry.is_directory() {
                Some(Content::unsigned(Vec::new()))
            } else {
                block_on(source.read(&entry.path))?
            };
            let content = content.ok_or_else(|| {
                let cause = format!("lost {} while it was being read", entry.path);
                Error::new(
                    ErrorKind::Io,
                    redacted(source.location()),
                    cause,
                    "try again",
                )
            })?;
            Ok((entry, content))
        };
        let entries: Vec<_> = entries.into_par_iter().map(read).collect::<Result<_>>()?;
        let paths = || entries.iter().map(|(entry, _)| entry.path.as_str());
        Ok(Self {
            location: source.location().clone(),
            manifest: source.manifest().await?,
            positions: paths().map(String::from).zip(0..).collect(),
            entries,
        })
    }

    fn get(&self, path: &str) -> Option<&(Entry, Content)> {
        Some(&self.entries[*self.positions.get(path)?])
    }
}

#[async_trait]
impl ClassSource for Entries {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        Ok(self.get(path).map(|(_, content)| content.clone()))
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.get(path).map(|(entry, _)| entry.clone()))
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        Ok(self.entries.iter().map(|(it, _)| it.clone()).collect())
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.entries.iter().map(|(it, _)| &*it.path)))
    }

    fn directories(&self) -> Directories {
        Directories::Implied
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        Ok(self.manifest.clone())
    }
}
