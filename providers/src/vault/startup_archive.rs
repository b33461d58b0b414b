//! A start-up archive: HotSpot's AOT cache or class-data archive, and what it was made for.

use std::fmt::Display;
use std::fs;
use std::ops::Range;

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Manifest, Result};
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Extension, Role, Vault, VaultMember};
use crate::jdk::JavaHome;

/// The kind of a member's extension that holds a [`Training`].
const TRAINING: u32 = 2;

/// How the options start that change what an archive holds, or whether HotSpot can use one.
const SHAPING: [&str; 20] = [
    "--",
    "-Djava.security.manager",
    "-XX:+AOT",
    "-XX:+AutoCreateSharedArchive",
    "-XX:+UseCompact",
    "-XX:+UseEpsilonGC",
    "-XX:+UseShenandoahGC",
    "-XX:+UseZGC",
    "-XX:-AOT",
    "-XX:-Compact",
    "-XX:-UseCompressed",
    "-XX:AOT",
    "-XX:ArchiveClassesAtExit",
    "-XX:DumpLoadedClassList",
    "-XX:ObjectAlignment",
    "-XX:Shared",
    "-Xbootclasspath",
    "-Xint",
    "-Xshare",
    "-Xverify",
];

/// How those start with which HotSpot makes no archive, or one with code from outside the vault.
const AGAINST_ARCHIVES: [&str; 11] = [
    "--limit-modules",
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
    "-XX:+AutoCreateSharedArchive",
    "-XX:AOT",
    "-XX:ArchiveClassesAtExit",
    "-XX:DumpLoadedClassList",
    "-XX:Shared",
    "-Xbootclasspath",
    "-Xshare:off",
];

/// What a start-up archive fits.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Training {
    /// The build of the JDK, as [`build_of`](Self::build_of) gives it.
    pub jdk: String,
    /// The [shaping options](Self::shaping_options) of the training run.
    pub options: Vec<String>,
    /// One for each of the first members of the class path.
    pub class_path: Vec<TrainedJar>,
    /// One for each member of the module path.
    #[serde(default)]
    pub module_path: Vec<TrainedJar>,
    /// In the vault of a training run, which has no archive yet: the file that HotSpot records into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<String>,
}

/// The JAR that stood for a member in the training run. HotSpot knows it by path, size and time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct TrainedJar {
    /// Its absolute path.
    pub path: String,
    /// Its size in bytes.
    pub size: u64,
    /// The entries that HotSpot reads while it boots: classes that it could not archive.
    pub boot_entries: Vec<String>,
}

impl Training {
    /// The path of the member's one entry.
    pub const ENTRY: &str = "archive";
    /// The time of every [`TrainedJar`], in seconds since 1970.
    pub const JAR_TIME: u64 = 1_000_000_000;
    /// The first Java version with an AOT cache. Earlier ones get a class-data archive.
    pub const FIRST_WITH_AOT: u16 = 25;

    /// Tells builds of the JDK apart without starting one. HotSpot checks again for itself.
    pub fn build_of(java: &JavaHome) -> Result<String> {
        let mut digest = Sha256::new();
        digest.update(fs::read(java.path().join("release")).unwrap_or_default());
        for file in [java.jvm_library()?, java.path().join("lib/modules")] {
            digest.update(fs::metadata(file).map_or(0, |it| it.len()).to_be_bytes());
        }
        Ok(format!(
            "{}-{}",
            java.java_version(),
            hex::encode(&digest.finalize()[..8])
        ))
    }

    /// Those of a JVM's options in which a run must agree with the training run, in one spelling.
    pub fn shaping_options(options: &[String]) -> Vec<String> {
        let (mut shaping, mut words) = (Vec::new(), options.iter().peekable());
        while let Some(word) = words.next() {
            if SHAPING.iter().any(|start| word.starts_with(start)) {
                let value = words.next_if(|next| !next.starts_with('-'));
                shaping.push(value.map_or(word.clone(), |value| format!("{word}={value}")));
            } else if is_too_large_to_compress(word) {
                shaping.push("-XX:-UseCompressedOops".into());
            }
        }
        shaping.sort();
        shaping.dedup();
        shaping
    }

    /// The name of a shaping option that rules an archive out.
    pub fn option_against(shaping: &[String]) -> Option<&str> {
        let is_against = |it: &&String| AGAINST_ARCHIVES.iter().any(|start| it.starts_with(start));
        shaping.iter().find(is_against)?.split('=').next()
    }

    /// The JVM option that names an archive.
    pub fn archive_option(java_version: u16, path: impl Display) -> String {
        match java_version {
            Self::FIRST_WITH_AOT.. => format!("-XX:AOTCache={path}"),
            _ => format!("-XX:SharedArchiveFile={path}"),
        }
    }

    /// Where the launcher says why it made no [recording](Self::recording).
    pub fn obstacle_file(recording: &str) -> String {
        format!("{recording}.obstacle")
    }

    /// A member's manifest as its [`TrainedJar`] has it, where it must lead to no other file.
    pub fn manifest_of(manifest: &Manifest) -> Vec<u8> {
        let (bytes, mut is_kept) = (manifest.without_file_sections(), true);
        let lines = bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| {
            if !line.starts_with(b" ") {
                is_kept = !line.to_ascii_lowercase().starts_with(b"class-path:");
            }
            is_kept
        });
        lines.flatten().copied().collect()
    }

    pub(crate) fn to_extension(&self) -> Extension {
        Extension {
            kind: TRAINING,
            critical: false,
            body: serde_json::to_vec(self).unwrap_or_default().into(),
        }
    }
}

/// Whether an option asks for a heap of 32 GiB or more.
fn is_too_large_to_compress(option: &str) -> bool {
    let size = option.strip_prefix("-Xmx").unwrap_or_default();
    let (digits, unit) = size.split_at(size.find(char::is_alphabetic).unwrap_or(size.len()));
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|it| unit.eq_ignore_ascii_case(it));
    let bytes = power.zip(digits.parse::<u64>().ok());
    bytes.is_some_and(|(power, count)| count.saturating_mul(1 << (10 * power)) >= 32 << 30)
}

/// One of a vault's start-up archives.
pub struct StartupArchive<'a> {
    /// What it fits.
    pub training: Training,
    vault: &'a Vault,
    member: &'a VaultMember,
    position: usize,
}

impl Vault {
    /// The start-up archives for this platform.
    pub fn startup_archives(&self) -> impl Iterator<Item = StartupArchive<'_>> {
        self.members_in_role(Role::StartupArchive)
            .filter_map(|member| {
                let extension = member
                    .placement
                    .extensions
                    .iter()
                    .find(|it| it.kind == TRAINING)?;
                Some(StartupArchive {
                    training: serde_json::from_slice(&extension.body).ok()?,
                    vault: self,
                    member,
                    position: self
                        .members()
                        .iter()
                        .position(|it| std::ptr::eq(it, member))?,
                })
            })
    }
}

impl StartupArchive<'_> {
    /// Whether all of it can be had at once, with no download.
    pub fn is_here(&self) -> bool {
        let content = self.vault.content();
        let mut chunks = content.chunks_of(self.range());
        chunks.all(|chunk| content.store.is_here(&content.chunks[chunk]))
    }

    /// Checks and decodes it on all cores. `write` gets each piece and its position, in any order.
    pub fn decode(&self, write: impl Fn(&[u8], u64) -> std::io::Result<()> + Sync) -> Result<()> {
        let (content, range) = (self.vault.content(), self.range());
        let chunks = Mutex::new(content.chunks_of(range.clone()));
        let next = || chunks.lock().next();
        // Each thread keeps one buffer, since new memory costs a page fault for every 4 KiB.
        let work = |_| {
            let mut plain = Vec::new();
            while let Some(chunk) = next() {
                pollster::block_on(content.decode_into(chunk, &mut plain))?;
                let held = content.listing.chunk_range(chunk);
                let (start, end) = (range.start.max(held.start), range.end.min(held.end));
                let piece = (start - held.start) as usize..(end - held.start) as usize;
                write(&plain[piece], start - range.start).map_err(|error| {
                    let origin = redacted(self.member.root.source.location());
                    Error::new(ErrorKind::Io, origin, "does not fit in memory", "free some")
                        .caused_by(error)
                })?;
            }
            Ok(())
        };
        let threads = 0..rayon::current_num_threads();
        threads.into_par_iter().try_for_each(work)
    }

    /// Those of a vault's blocks that [`decode`](Self::decode) checks.
    pub(super) fn blocks_in(&self, vault: &Vault) -> Range<usize> {
        let chunks = self.vault.content().chunks_of(self.range());
        let first = vault.release().header().index_blocks().len();
        match std::ptr::eq(vault, self.vault) {
            true => first + chunks.start..first + chunks.end,
            false => 0..0,
        }
    }

    fn range(&self) -> Range<u64> {
        let listed = &self.vault.content().listing.members[self.position];
        let entry = listed
            .entries
            .iter()
            .find(|it| listed.path(it) == Training::ENTRY);
        entry.map_or(0..0, |entry| entry.range())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_options_that_shape_an_archive_count_whatever_their_spelling() {
        let shaping = |text: &str| {
            Training::shaping_options(&Vec::from_iter(text.split(' ').map(String::from)))
        };
        assert_eq!(
            shaping("-Dpassword=x --add-opens a/b=C -Xmx31g -XX:+UseSerialGC"),
            ["--add-opens=a/b=C"]
        );
        assert_eq!(shaping("-Xmx32768m"), ["-XX:-UseCompressedOops"]);
    }
}
