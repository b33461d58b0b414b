//! Entries that are released only once they match their digests.

use classvault::limits::jar::MAX_HELD_STREAM_BYTES;
use classvault::security::DigestAlgorithm::{self, Sha256};
use classvault::security::Hasher;
use classvault::text::redacted;
use classvault::{Bytes, ClassSource, ContentStream, Error, ErrorKind, Result};
use futures_util::{StreamExt, TryStreamExt, stream};

/// The unit in which the second reading of a large entry is compared with the first.
const BLOCK_BYTES: usize = 1 << 20;

/// Digests that some bytes must all match, at most one for each algorithm.
#[derive(Default)]
pub(crate) struct Expected(Vec<(DigestAlgorithm, Vec<u8>)>);

impl Expected {
    /// Adds a digest. If it contradicts an earlier one, nothing will match.
    pub fn add(&mut self, algorithm: DigestAlgorithm, digest: Vec<u8>) {
        match self.0.iter_mut().find(|(known, _)| *known == algorithm) {
            Some((_, earlier)) if *earlier != digest => earlier.clear(),
            Some(_) => {}
            None => self.0.push((algorithm, digest)),
        }
    }

    pub fn algorithms(&self) -> impl Iterator<Item = DigestAlgorithm> {
        self.0.iter().map(|(algorithm, _)| *algorithm)
    }

    /// The algorithms whose digests these parts, joined, do match.
    pub fn matching(&self, parts: &[&[u8]]) -> Vec<DigestAlgorithm> {
        let right = self.0.iter().filter(|it| matches(it, parts));
        right.map(|(algorithm, _)| *algorithm).collect()
    }

    pub fn is_met_by(&self, parts: &[&[u8]]) -> bool {
        self.0.iter().all(|it| matches(it, parts))
    }

    /// Checks an entry of `source`.
    pub fn check(&self, source: &dyn ClassSource, path: &str, bytes: &[u8]) -> Result<()> {
        let is_met = self.is_met_by(&[bytes]);
        is_met.then_some(()).ok_or_else(|| changed(source, path))
    }

    /// Streams an entry of `source` in bounded memory, and yields nothing until all of it has
    /// matched. A large entry is therefore read twice, the second time against the first.
    pub async fn stream(
        &self,
        source: &dyn ClassSource,
        path: &str,
    ) -> Result<Option<ContentStream>> {
        let mut first = match source.stream(path).await? {
            Some(first) if !self.0.is_empty() => in_blocks(first),
            unchecked => return Ok(unchecked),
        };
        let mut hashers = Vec::from_iter(self.algorithms().map(DigestAlgorithm::hasher));
        let (mut held, mut digests) = (Vec::new(), Vec::new());
        while let Some(block) = first.try_next().await? {
            hashers.iter_mut().for_each(|it| it.update(&block));
            held.push(block);
            if !digests.is_empty() || held.len() * BLOCK_BYTES > MAX_HELD_STREAM_BYTES {
                digests.extend(held.drain(..).map(|block| Sha256.of(&block)));
            }
        }
        let mut compared = self.0.iter().zip(hashers.into_iter().map(Hasher::finish));
        if !compared.all(|((_, digest), found)| found.as_ref() == digest) {
            return Err(changed(source, path));
        }
        if digests.is_empty() {
            return Ok(Some(stream::iter(held).map(Ok).boxed()));
        }
        let error = changed(source, path);
        let second = source.stream(path).await?.ok_or_else(|| error.clone())?;
        let state = (in_blocks(second), digests.into_iter(), error);
        let compared = stream::try_unfold(state, |(mut blocks, mut digests, error)| async {
            match (blocks.try_next().await?, digests.next()) {
                (None, None) => Ok(None),
                (Some(block), Some(digest)) if Sha256.of(&block).as_ref() == digest.as_ref() => {
                    Ok(Some((block, (blocks, digests, error))))
                }
                _ => Err(error),
            }
        });
        Ok(Some(compared.boxed()))
    }
}

fn matches((algorithm, digest): &(DigestAlgorithm, Vec<u8>), parts: &[&[u8]]) -> bool {
    let mut hasher = algorithm.hasher();
    parts.iter().for_each(|part| hasher.update(part));
    hasher.finish().as_ref() == digest
}

/// The same bytes in blocks of one size, wherever the source cut them.
fn in_blocks(pieces: ContentStream) -> ContentStream {
    let blocks = stream::try_unfold((pieces.fuse(), Bytes::new()), |state| async {
        let (mut pieces, mut rest) = state;
        let mut block = Vec::new();
        while block.len() < BLOCK_BYTES {
            if rest.is_empty() {
                let Some(piece) = pieces.try_next().await? else {
                    break;
                };
                rest = piece;
            }
            block.extend_from_slice(&rest.split_to(rest.len().min(BLOCK_BYTES - block.len())));
        }
        Ok((!block.is_empty()).then(|| (block.into(), (pieces, rest))))
    });
    blocks.boxed()
}

fn changed(source: &dyn ClassSource, path: &str) -> Error {
    tampered(path, "does not match the digest that vouches for it")
        .within(redacted(source.location()))
}

/// Refuses what differs from what was signed or pinned.
pub(crate) fn tampered(origin: impl std::fmt::Display, cause: impl std::fmt::Display) -> Error {
    let remedy = "get an unchanged copy from the publisher";
    Error::new(ErrorKind::BadSignature, origin, cause, remedy)
}
