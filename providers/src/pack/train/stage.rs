//! The JARs from which HotSpot makes an archive. It takes no class from a folder or a signed JAR.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use classvault::security::SignaturePart;
use classvault::{ClassSource, Error, ErrorKind, MANIFEST_PATH, Result};
use pollster::block_on;

use crate::export::write_entries;
use crate::memory::MemorySource;
use crate::vault::{Role, TrainedJar, Training, VaultMember};

/// Writes a JAR below `folder` for each member in a role, in order.
pub(super) fn write(members: &[VaultMember], role: Role, folder: &Path) -> Result<Vec<TrainedJar>> {
    let members = members.iter().filter(|it| it.placement.role == role);
    let jars = members.enumerate().map(|(position, member)| {
        // An automatic module is named after its file.
        let placed = Path::new(&member.placement.path).file_name();
        let name = placed
            .and_then(|it| it.to_str())
            .unwrap_or(&member.root.name);
        // The module's name stays the same, and the path needs no escapes and suits any locale.
        let is_odd = |c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c);
        let name = name.trim_end_matches(".jar").replace(is_odd, "_");
        let path = folder.join(format!("{position}/{name}.jar"));
        let size = write_jar(&*member.root.source, &path);
        Ok(TrainedJar {
            path: path.display().to_string(),
            size: size.map_err(|error| explain(error, folder))?,
            boot_entries: Vec::new(),
        })
    });
    jars.collect()
}

/// Gives its size.
fn write_jar(source: &dyn ClassSource, path: &Path) -> Result<u64, Box<dyn std::error::Error>> {
    let manifest = block_on(source.manifest())?.map(|it| Training::manifest_of(&it));
    let manifest = manifest.map(|bytes| (MANIFEST_PATH, bytes));
    let manifest: &dyn ClassSource = &MemorySource::new(source.location().clone(), manifest);
    let (first, mut rest) = (block_on(manifest.entries())?, block_on(source.entries())?);
    rest.retain(|it| {
        SignaturePart::of(&it.path).is_none() && first.iter().all(|own| own.path != it.path)
    });
    let first = first.into_iter().map(|entry| (manifest, entry));
    let entries = Vec::from_iter(first.chain(rest.into_iter().map(|entry| (source, entry))));
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create(path)?;
    write_entries(entries.into_iter(), &BTreeSet::new(), &mut file, |_| ())?;
    file.set_modified(UNIX_EPOCH + Duration::from_secs(Training::JAR_TIME))?;
    Ok(file.metadata()?.len())
}

fn explain(error: Box<dyn std::error::Error>, folder: &Path) -> Error {
    error.downcast::<Error>().map_or_else(
        |error| {
            let cause = format!("cannot hold the training's files: {error}");
            let remedy = "set TMPDIR to a folder with room";
            Error::new(ErrorKind::Io, folder.display(), cause, remedy)
        },
        |error| *error,
    )
}
