//! Platforms, and the chunks that only some clients need.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use bytes::BufMut;
use classvault::limits::vault::MAX_MEMBERS;
use classvault::{Error, ErrorKind};

use super::header::is_plain_name;
use super::wire::{self, Malformed, Parsed};

/// An operating system and a processor, such as `linux-x86_64`, `linux-aarch64-musl`,
/// `macos-aarch64` or `windows-x86_64`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Platform(String);

impl Platform {
    /// The one that this program was built for.
    pub fn current() -> Self {
        let library = if cfg!(target_env = "musl") {
            "-musl"
        } else {
            ""
        };
        Self(format!("{OS}-{ARCH}{library}"))
    }

    fn new(name: &str) -> Option<Self> {
        let is_allowed = |c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-');
        (is_plain_name(name) && name.contains('-') && name.chars().all(is_allowed))
            .then(|| Self(name.to_owned()))
    }

    /// Reads a platform, or the empty text that stands for all.
    pub(super) fn parse(input: &mut &[u8]) -> Parsed<Option<Self>> {
        let name = Some(wire::text(input)?).filter(|name| !name.is_empty());
        name.map(|name| Self::new(name).ok_or(Malformed::Invalid("a platform is misspelt")))
            .transpose()
    }

    pub(super) fn write(platform: Option<&Self>, output: &mut Vec<u8>) {
        wire::put_bytes(output, platform.map_or("", |platform| &platform.0));
    }
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let remedy = "write it as in linux-x86_64";
        Self::new(name)
            .ok_or_else(|| Error::new(ErrorKind::Usage, name, "is not a platform", remedy))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// When a client needs a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The release is not whole without it.
    Required,
    /// It only makes a start faster, and may arrive behind the application.
    Deferred,
    /// It is for another platform.
    Never,
}

/// A run of chunks that not every client must hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OptionalChunks {
    /// Their positions among the chunks. A chunk's block number is one higher.
    pub chunks: Range<usize>,
    /// The only platform that uses them.
    pub platform: Option<Platform>,
    /// Whether an application starts without them.
    pub deferred: bool,
}

impl OptionalChunks {
    /// When a client on `platform` needs them.
    pub fn need(&self, platform: &Platform) -> Need {
        match &self.platform {
            Some(only) if only != platform => Need::Never,
            _ if self.deferred => Need::Deferred,
            _ => Need::Required,
        }
    }

    /// Reads runs that lie within `free`, in order and apart.
    pub(super) fn parse_all(input: &mut &[u8], mut free: Range<usize>) -> Parsed<Vec<Self>> {
        (0..wire::count(input, MAX_MEMBERS, "runs of optional chunks")?)
            .map(|_| {
                let mut position = || wire::count(input, usize::MAX, "chunks");
                let chunks = position()?..position()?;
                let fits = free.start <= chunks.start && chunks.end <= free.end;
                wire::ensure(fits && !chunks.is_empty(), "optional chunks are misplaced")?;
                free.start = chunks.end;
                Ok(Self {
                    chunks,
                    platform: Platform::parse(input)?,
                    deferred: wire::flag(input)?,
                })
            })
            .collect()
    }

    pub(super) fn write_all(all: &[Self], output: &mut Vec<u8>) {
        wire::put_count(output, all.len());
        for run in all {
            wire::put_count(output, run.chunks.start);
            wire::put_count(output, run.chunks.end);
            Platform::write(run.platform.as_ref(), output);
            output.put_u8(run.deferred.into());
        }
    }
}
