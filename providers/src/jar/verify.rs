use classvault::limits::jar::MAX_HELD_STREAM_BYTES;
use classvault::security::Signers;
use classvault::text::redacted;
use classvault::{ClassSource, Entry, MANIFEST_PATH, Result};
use futures_util::TryStreamExt;
use pollster::block_on;
use rayon::prelude::*;

use super::expected::tampered;

/// Reads every byte of these entries, so that each meets whatever check the source makes: a
/// signature, a pin or only a CRC. Gives the signers of the manifest. It blocks, and uses all cores.
/// `progress` is told of each entry's size.
pub fn verify(
    source: &dyn ClassSource,
    entries: &[Entry],
    progress: impl Fn(u64) + Sync,
) -> Result<Signers> {
    let manifest = entries
        .iter()
        .find(|it| it.path.eq_ignore_ascii_case(MANIFEST_PATH));
    let manifest = manifest.map(|entry| block_on(source.read(&entry.path)));
    let signers = manifest
        .transpose()?
        .flatten()
        .map(|it| it.signers().clone());
    // The first fault in the source's order, so that the message is the same on every run.
    let fault = entries.par_iter().find_map_first(|entry| {
        let outcome = block_on(read(source, entry));
        progress(entry.size);
        outcome.err()
    });
    fault.map_or(Ok(signers.unwrap_or_default()), Err)
}

async fn read(source: &dyn ClassSource, entry: &Entry) -> Result<()> {
    let vanished = || tampered(&entry.path, "has vanished").within(redacted(source.location()));
    if entry.size <= MAX_HELD_STREAM_BYTES as u64 {
        return source
            .read(&entry.path)
            .await?
            .map(drop)
            .ok_or_else(vanished);
    }
    let mut pieces = source.stream(&entry.path).await?.ok_or_else(vanished)?;
    while pieces.try_next().await?.is_some() {}
    Ok(())
}
