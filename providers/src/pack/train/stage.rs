//! The installation that a training run starts from, in a folder of the publisher's alone.

use std::collections::BTreeSet;
use std::error::Error as StdError;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use classvault::security::SignaturePart;
use classvault::{ClassSource, Entry, Error, ErrorKind, MANIFEST_PATH, Result};
use foldhash::HashSet;
use futures_util::TryStreamExt;
use pollster::block_on;

use crate::directory::Directory;
use crate::export::write_entries;
use crate::memory::MemorySource;
use crate::vault::{Role, Training, VaultMember};

type Written = Result<(), Box<dyn StdError>>;

/// A settings file is smaller than this, and a folder such as `.` may hold much else.
const MOST_SETTINGS_BYTES: u64 = 1 << 20;

/// Writes the members below `home`, and gives the JARs of the class path, in order. HotSpot takes no
/// folder there, so the first JAR gets the resources of `folders`, which a client reads from its home.
pub(super) fn write(
    members: &[VaultMember],
    folders: &[PathBuf],
    home: &Path,
) -> Result<Vec<PathBuf>> {
    let mut jars = Vec::new();
    for member in members {
        let (source, relative) = (&*member.root.source, &member.placement.path);
        let written = match member.placement.role {
            Role::Files => write_files(member, &home.join(relative)),
            Role::ClassPath => {
                // HotSpot archives no class from a directory.
                let mut jar = home.join(relative);
                if relative.is_empty() || relative.ends_with('/') {
                    let name = member.root.name.replace(['/', ':'], "_");
                    jar = home.join(format!("{}.jar", name.trim_end_matches(".jar")));
                }
                if jar.exists() {
                    jar.set_extension(format!("{}.jar", jars.len()));
                }
                jars.push(jar.clone());
                write_jar(source, if jars.len() == 1 { folders } else { &[] }, &jar)
            }
            _ => Ok(()),
        };
        written.map_err(|error| match error.downcast::<Error>() {
            Ok(error) => *error,
            Err(error) => {
                let cause = format!("cannot hold the training run's files: {error}");
                Error::new(
                    ErrorKind::Io,
                    home.display(),
                    cause,
                    "set TMPDIR to a folder with room",
                )
            }
        })?;
    }
    Ok(jars)
}

fn write_files(member: &VaultMember, top: &Path) -> Written {
    for entry in block_on(member.root.source.entries())? {
        let path = top.join(&entry.path);
        if entry.is_directory() {
            fs::create_dir_all(path)?;
            continue;
        }
        let mut file = create(&path)?;
        copy(&*member.root.source, &entry.path, &mut file)?;
        #[cfg(unix)]
        if member.executables.contains(&entry.path) {
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
    }
    Ok(())
}

/// The JAR has no signature, since HotSpot would leave the classes of a signed one out.
fn write_jar(source: &dyn ClassSource, folders: &[PathBuf], path: &Path) -> Written {
    let manifest = block_on(source.manifest())?.map(|it| Training::manifest_of(&it));
    let manifest = manifest.map(|bytes| (MANIFEST_PATH, bytes));
    let manifest = MemorySource::new(source.location().clone(), manifest);
    let folders = folders
        .iter()
        .map(|it| Directory::open(it).map(Directory::following_all_links));
    let folders = folders.collect::<Result<Vec<_>>>()?;
    let (mut entries, mut taken) = (Vec::new(), HashSet::default());
    let mut add = |source, is_wanted: fn(&Entry) -> bool| -> Result<()> {
        let mut own = block_on(ClassSource::entries(source))?;
        own.retain(|it| is_wanted(it) && taken.insert(it.path.clone()));
        entries.extend(own.into_iter().map(|entry| (source, entry)));
        Ok(())
    };
    add(&manifest as &dyn ClassSource, |_| true)?;
    add(source, |it| SignaturePart::of(&it.path).is_none())?;
    for folder in &folders {
        add(folder, |it| {
            it.size <= MOST_SETTINGS_BYTES && !it.path.ends_with(".class")
        })?;
    }
    let mut file = create(path)?;
    write_entries(entries.into_iter(), &BTreeSet::new(), &mut file, |_| ())?;
    Ok(file.set_modified(UNIX_EPOCH + Duration::from_secs(Training::JAR_TIME))?)
}

fn create(path: &Path) -> std::io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create(path)
}

fn copy(source: &dyn ClassSource, path: &str, output: &mut impl Write) -> Written {
    if let Some(mut pieces) = block_on(source.stream(path))? {
        while let Some(piece) = block_on(pieces.try_next())? {
            output.write_all(&piece)?;
        }
    }
    Ok(())
}
