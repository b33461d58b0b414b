//! The files of a Java runtime, and the digest under which clients share them.

use std::collections::BTreeSet;

use classvault::text::redacted;
use classvault::{ClassSource, Entry, Error, ErrorKind, Result};
use futures_util::TryStreamExt;
use sha2::{Digest, Sha256};

use super::{Extension, VaultMember};

/// The kind of a member's extension that holds the SHA-256 of each of its files.
const FILE_DIGESTS: u32 = 1;

/// One file of a runtime.
pub(crate) struct RuntimeFile {
    pub path: String,
    pub size: u64,
    pub is_executable: bool,
    pub digest: [u8; 32],
}

impl VaultMember {
    /// Reads a runtime's files, and notes their digests and which of them are programs.
    pub(crate) async fn describe_runtime(&mut self) -> Result<()> {
        let (mut digests, mut executables) = (Vec::new(), BTreeSet::new());
        for entry in files(&*self.root.source).await? {
            let (mut digest, mut is_program) = (Sha256::new(), None);
            if let Some(mut pieces) = self.root.source.stream(&entry.path).await? {
                while let Some(piece) = pieces.try_next().await? {
                    is_program.get_or_insert_with(|| starts_a_program(&piece));
                    digest.update(&piece);
                }
            }
            digests.extend(digest.finalize());
            executables.extend(is_program.unwrap_or_default().then_some(entry.path));
        }
        self.executables = executables;
        self.placement.extensions.push(Extension {
            kind: FILE_DIGESTS,
            critical: false,
            body: digests.into(),
        });
        Ok(())
    }

    /// A runtime's files in the order of their paths, with the digests that the vault claims.
    pub(crate) async fn runtime_files(&self) -> Result<Vec<RuntimeFile>> {
        let entries = files(&*self.root.source).await?;
        let mut extensions = self.placement.extensions.iter();
        let digests = extensions
            .find(|it| it.kind == FILE_DIGESTS && it.body.len() == entries.len() * 32)
            .ok_or_else(|| self.damaged_runtime("has no digest for each file"))?;
        let files = entries.into_iter().zip(digests.body.as_chunks().0);
        let files = files.map(|(entry, digest)| RuntimeFile {
            is_executable: self.executables.contains(&entry.path),
            path: entry.path,
            size: entry.size,
            digest: *digest,
        });
        Ok(files.collect())
    }

    pub(crate) fn damaged_runtime(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorKind::Damaged,
            redacted(self.root.source.location()),
            format_args!("is a Java runtime that {cause}"),
            "ask the publisher to pack it again",
        )
    }
}

/// What tells one runtime from another, whichever vault brings it.
pub(crate) fn runtime_digest(files: &[RuntimeFile]) -> [u8; 32] {
    let mut whole = Sha256::new();
    for file in files {
        whole.update(&file.path);
        whole.update([0, file.is_executable.into()]);
        whole.update(file.size.to_be_bytes());
        whole.update(file.digest);
    }
    whole.finalize().into()
}

async fn files(source: &dyn ClassSource) -> Result<Vec<Entry>> {
    let mut entries = source.entries().await?;
    entries.retain(|entry| !entry.path.is_empty() && !entry.path.ends_with('/'));
    entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// ELF, Mach-O or a script. A file's mode would be lost where Windows packs another system's runtime.
fn starts_a_program(start: &[u8]) -> bool {
    let marks: [&[u8]; _] = [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"#!"];
    marks.iter().any(|mark| start.starts_with(mark))
}
