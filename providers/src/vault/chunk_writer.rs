//! Reading, compressing and sealing chunks on all cores, in bounded memory.

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result};
use futures_util::TryStreamExt;
use pollster::block_on;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::VaultMember;
use super::cipher::{ChunkSecret, SealingKey};
use super::index::Listing;
use super::layout::{EntryId, MAX_CHUNK, Run};

/// Higher levels take several times as long, for about 5% less.
const ZSTD_LEVEL: i32 = 9;
const CHUNKS_PER_THREAD: usize = 16;

pub(super) struct ChunkWriter<'a> {
    pub(super) members: &'a [&'a VaultMember],
    pub(super) listing: &'a Listing,
    pub(super) secret: Option<&'a ChunkSecret>,
}

pub(super) struct SealedChunk {
    pub(super) bytes: Vec<u8>,
    pub(super) digest: [u8; 32],
    pub(super) key: Option<SealingKey>,
}

enum Job<'a> {
    Entries(&'a [EntryId]),
    /// A piece of the entry tables, or of a large entry, which only one thread can read.
    Piece(Vec<u8>),
}

impl ChunkWriter<'_> {
    /// Gives `accept` each chunk in order: the pieces of the entry tables, and then the content.
    pub(super) fn seal_all(
        &self,
        tables: &[&[u8]],
        runs: &[Run],
        mut accept: impl FnMut(SealedChunk) -> Result<()>,
    ) -> Result<()> {
        let mut flush = |batch: &mut Vec<Job<'_>>| {
            let sealed: Vec<_> = batch.par_drain(..).map(|job| self.seal(job)).collect();
            sealed.into_iter().try_for_each(|chunk| accept(chunk?))
        };
        let mut batch = Vec::new();
        let mut submit = |job| {
            batch.push(job);
            if batch.len() < CHUNKS_PER_THREAD * rayon::current_num_threads() {
                Ok(())
            } else {
                flush(&mut batch)
            }
        };
        for piece in tables {
            submit(Job::Piece(piece.to_vec()))?;
        }
        for run in runs {
            match run {
                Run::Chunk(entries) => submit(Job::Entries(entries))?,
                Run::Large(entry, cuts) => {
                    self.cut(*entry, cuts, |piece| submit(Job::Piece(piece)))?
                }
            }
        }
        flush(&mut batch)
    }

    fn seal(&self, job: Job<'_>) -> Result<SealedChunk> {
        let plain = match job {
            Job::Piece(piece) => piece,
            Job::Entries(entries) => {
                let mut plain = Vec::with_capacity(MAX_CHUNK as usize);
                for entry in entries {
                    self.read(*entry, |bytes| {
                        plain.extend_from_slice(bytes);
                        Ok(())
                    })?;
                }
                plain
            }
        };
        let compressed = compress(&plain);
        let (key, bytes) = match self.secret {
            Some(secret) => {
                let (key, sealed) = secret.seal(compressed);
                (Some(key), sealed)
            }
            None => (None, compressed),
        };
        Ok(SealedChunk {
            digest: Sha256::digest(&bytes).into(),
            bytes,
            key,
        })
    }

    /// Reads a large entry as the pieces between `cuts`.
    fn cut(
        &self,
        entry: EntryId,
        cuts: &[u64],
        mut accept: impl FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let empty = || Vec::with_capacity(MAX_CHUNK as usize);
        let (mut piece, mut position, mut cuts) = (empty(), 0, cuts.iter().peekable());
        self.read(entry, |mut bytes| {
            while let Some(cut) = cuts.next_if(|cut| **cut <= position + bytes.len() as u64) {
                let (now, later) = bytes.split_at((cut - position) as usize);
                piece.extend_from_slice(now);
                accept(std::mem::replace(&mut piece, empty()))?;
                (position, bytes) = (*cut, later);
            }
            piece.extend_from_slice(bytes);
            position += bytes.len() as u64;
            Ok(())
        })?;
        accept(piece)
    }

    /// Reads exactly as many bytes as were listed, since the layout rests on that.
    fn read(&self, (m, e): EntryId, mut accept: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (source, member) = (&self.members[m].root.source, &self.listing.members[m]);
        let entry = &member.entries[e];
        let path = member.path(entry);
        let changed = || {
            let cause = format!(
                "{path} does not have the {} bytes that were listed",
                entry.size
            );
            Error::new(
                ErrorKind::Damaged,
                redacted(source.location()),
                cause,
                "pack again when nothing is writing to it",
            )
        };
        let mut stream = block_on(source.stream(path))?.ok_or_else(changed)?;
        let mut left = entry.size;
        while let Some(bytes) = block_on(stream.try_next())? {
            left = left.checked_sub(bytes.len() as u64).ok_or_else(changed)?;
            accept(&bytes)?;
        }
        if left == 0 { Ok(()) } else { Err(changed()) }
    }
}

pub(super) fn compress(plain: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(plain, ZSTD_LEVEL)
        .expect("the level is valid and the buffer is large enough")
}
