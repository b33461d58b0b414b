//! What follows the program in a launcher's file: the vault, the settings and a trailer.
//!
//! The settings are encrypted with a key that lies in the trailer. That keeps a reader key from
//! `strings` and shows damage, and is no secret from whoever knows this layout.

use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use classvault::{Bytes, Error, ErrorKind, Result, Url, async_trait};
use classvault_cipher::{ZERO_NONCE, open, seal};
use classvault_providers::atomic::{Access, AtomicFile};
use classvault_providers::transport::{LocalFile, ReadAt, check_range};
use classvault_providers::vault::{BlockStore, Release};
use pollster::block_on;
use zeroize::Zeroizing;

use crate::{Settings, program_file};

const MAGIC: &[u8; 8] = b"\x89CVRUN1\n";
/// The key, the sizes of the vault and the settings, and [`MAGIC`].
const TRAILER_BYTES: u64 = 32 + 8 + 8 + 8;

/// What a launcher is made of.
pub struct Blueprint<'a> {
    /// A `classvault-launcher`, for any platform.
    pub program: &'a Path,
    /// What it runs, and how.
    pub settings: &'a Settings,
    /// The vault to put in place of its first location.
    pub vault: Option<(&'a Release, &'a dyn BlockStore)>,
}

impl Blueprint<'_> {
    /// Writes the launcher, and gives its size. macOS refuses a program that anything is appended
    /// to, so there the rest goes into `OUTPUT.data`.
    pub fn write(&self, output: &Path) -> Result<u64> {
        let mut program = std::fs::read(self.program).map_err(|it| Error::io(self.program, it))?;
        program_file::prepare(&mut program, self.settings.desktop);
        if program.starts_with(b"\xcf\xfa\xed\xfe") {
            let size = self.write_after(&[], &data_file(output))?;
            AtomicFile::with(output, Access::Program, &program)?.replace()?;
            return Ok(size + program.len() as u64);
        }
        self.write_after(&program, output)
    }

    fn write_after(&self, program: &[u8], output: &Path) -> Result<u64> {
        let failed = |error| Error::io(output, error);
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|error| failed(std::io::Error::other(error)))?;
        let plain = serde_json::to_vec(self.settings).map_err(|error| failed(error.into()))?;
        let settings = seal(&key, ZERO_NONCE, plain);
        let vault_size = self
            .vault
            .map_or(0, |(it, _)| it.signed_header().vault_size());
        let size = program.len() as u64 + vault_size + settings.len() as u64 + TRAILER_BYTES;
        // Authenticode would otherwise put its own padding after the trailer.
        let padding = size.next_multiple_of(8) - size;

        let mut file = AtomicFile::create(output, Access::Program)?;
        let mut write = |bytes: &[u8]| file.file().write_all(bytes).map_err(failed);
        write(program)?;
        write(&[0; 8][..padding as usize])?;
        if let Some((release, store)) = self.vault {
            write(release.signed_header().bytes())?;
            for block in &release.header().blocks {
                write(block_on(store.fetch(block))?.bytes())?;
            }
        }
        let sizes = [vault_size, settings.len() as u64].map(u64::to_be_bytes);
        write(&[&settings[..], &key, sizes.as_flattened(), MAGIC].concat())?;
        file.replace()?;
        Ok(size + padding)
    }
}

/// Where a launcher for macOS has what others have appended.
pub(crate) fn data_file(program: &Path) -> PathBuf {
    program.with_added_extension("data")
}

/// What is attached to a launcher.
pub struct LauncherFile {
    pub(crate) settings: Settings,
    pub(crate) vault: Option<Arc<dyn ReadAt>>,
}

impl LauncherFile {
    /// Reads it. None if nothing is attached to the file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let file = LocalFile::open(path)?;
        let read = |range| block_on(file.read_at(range));
        let headers = read(0..file.size().min(program_file::HEADER_BYTES))?;
        let end = program_file::signature_start(&headers).unwrap_or(file.size());
        let trailer = read(end.saturating_sub(TRAILER_BYTES)..end)?;
        let fields = trailer
            .strip_suffix(MAGIC)
            .and_then(<[u8]>::split_first_chunk::<32>);
        let Some((key, &[vault_size, settings_size])) =
            fields.map(|(key, sizes)| (key, sizes.as_chunks().0))
        else {
            return Ok(None);
        };
        let damaged = || {
            let remedy = "download it again";
            Error::new(ErrorKind::Damaged, path.display(), "is damaged", remedy)
        };
        let before = |end: u64, size| {
            let start = end.checked_sub(u64::from_be_bytes(size));
            start.map(|start| start..end).ok_or_else(damaged)
        };
        let sealed = before(end - TRAILER_BYTES, settings_size)?;
        let range = before(sealed.start, vault_size)?;
        let plain = open(key, ZERO_NONCE, read(sealed)?.into());
        let plain = Zeroizing::new(plain.ok_or_else(damaged)?);
        Ok(Some(Self {
            settings: serde_json::from_slice(&plain).map_err(|_| damaged())?,
            vault: (!range.is_empty()).then(|| Arc::new(EmbeddedVault { file, range }) as _),
        }))
    }
}

struct EmbeddedVault {
    file: LocalFile,
    range: Range<u64>,
}

#[async_trait]
impl ReadAt for EmbeddedVault {
    fn location(&self) -> &Url {
        self.file.location()
    }

    fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    async fn read_at(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(self, &range)?;
        let start = self.range.start;
        self.file
            .read_at(start + range.start..start + range.end)
            .await
    }
}
