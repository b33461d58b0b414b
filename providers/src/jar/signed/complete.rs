//! What trust needs beyond the JDK's checks: nothing added, nothing removed, nothing passed over.

use classvault::security::Signers;
use classvault::{Entry, Result, implied_directories};
use foldhash::HashSet;

use super::digests::{OF_ENTRY, has_strong, listed};
use super::signatures::{Signatures, attestor_of};
use crate::jar::expected::tampered;

/// Checks that the signed files are exactly `entries`. Gives the signers who each vouch for all of
/// them and for the whole manifest with strong digests, which may be nobody.
pub fn check(signatures: &Signatures, entries: &[Entry]) -> Result<Signers> {
    if let Some((path, cause)) = &signatures.ignored {
        return Err(tampered(path, cause));
    }
    let manifest = &*signatures.manifest;
    let valid = &signatures.valid;
    let mut covering: Vec<_> = valid.iter().filter(|it| it.covers(manifest)).collect();
    for Entry { path, size, .. } in entries {
        // Signatures never list directories.
        if signatures.held(path).is_some() || (path.ends_with('/') && *size == 0) {
            continue;
        }
        let section = manifest.section(path).filter(|_| !path.ends_with('/'));
        let Some(section) = section.filter(|_| valid.iter().any(|it| it.signs(path))) else {
            return Err(added(path));
        };
        covering.retain(|it| has_strong(section, OF_ENTRY) && it.signs(path));
    }
    let present: HashSet<_> = entries.iter().map(|entry| &*entry.path).collect();
    for (name, section) in manifest.sections() {
        if !present.contains(name) && listed(section, OF_ENTRY).next().is_some() {
            return Err(tampered(name, "was removed after signing"));
        }
    }
    Ok(attestor_of(covering).signers().clone())
}

/// The directories that files lie in, without their final slashes. No signature covers a JAR's own
/// entries for directories: an added `a.xml/` would hide a later JAR's `a.xml`, and a removed `p/`
/// would hide its classes from package scanners.
pub fn directories(entries: &[Entry]) -> HashSet<Box<str>> {
    let files = entries.iter().filter(|entry| !entry.is_directory());
    implied_directories(files.map(|file| &*file.path))
}

pub fn added(path: &str) -> classvault::Error {
    tampered(path, "is not covered by the JAR's signature")
}
