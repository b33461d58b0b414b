//! A plugin's JNI libraries. The JVM lets only one loader have a file, so each generation gets a copy.

use std::path::PathBuf;

use classvault::{Error, ErrorKind, Result};
use classvault_providers::vault::Platform;
use jni::Env;
use jni::objects::JObject;
use jni::refs::Weak;
use parking_lot::Mutex;
use pollster::block_on;

use crate::bridge::{Mount, Outcome};
use crate::os::LibraryCopy;

/// A copy holds a descriptor until its loader is collected. Counting it as this much memory makes
/// the host ask for a garbage collection before many have gathered.
const WEIGHT: u64 = 8 << 20;

static ALL: Mutex<Vec<Library>> = Mutex::new(Vec::new());

struct Library {
    mount: i64,
    file_name: String,
    loader: Weak<JObject<'static>>,
    copy: LibraryCopy,
}

/// The path of a loader's copy of a library such as `libgreet.so`, if the plugin has one.
pub(super) fn path_of(
    env: &mut Env<'_>,
    mount: &Mount,
    loader: &JObject<'_>,
    file_name: &str,
) -> Outcome<Option<PathBuf>> {
    let entry = format!("META-INF/native/{}/{file_name}", Platform::current());
    let Some(found) = block_on(mount.gate.class_path().read(&entry))? else {
        return Ok(None);
    };
    let loader = env.new_weak_ref(loader)?;
    let mut all = ALL.lock();
    if let Some(known) = all
        .iter()
        .find(|it| it.mount == mount.id && it.file_name == file_name)
    {
        return Ok(Some(known.copy.path()));
    }
    let copy = copy_of(&entry, file_name, found.item.bytes())?;
    let path = copy.path();
    all.push(Library {
        mount: mount.id,
        file_name: file_name.to_owned(),
        loader,
        copy,
    });
    Ok(Some(path))
}

fn copy_of(entry: &str, file_name: &str, bytes: &[u8]) -> Result<LibraryCopy> {
    LibraryCopy::new(file_name, bytes).map_err(|error| {
        let cause = format!("cannot be copied for loading: {error}");
        Error::new(
            ErrorKind::Io,
            entry,
            cause,
            "allow the process more memory and files",
        )
        .caused_by(error)
    })
}

/// Frees the copies that are no longer loaded, and gives the weight of a mount's own.
pub(super) fn sweep(env: &Env<'_>, mount: i64) -> u64 {
    let is_collected = |it: &mut Library| matches!(it.loader.is_garbage_collected(env), Ok(true));
    let mut orphans = Vec::from_iter(ALL.lock().extract_if(.., is_collected));
    // Not under the lock, since this waits for the system's loader, which may be running a library.
    orphans.retain(|it| it.copy.is_loaded());
    let mut all = ALL.lock();
    all.append(&mut orphans);
    WEIGHT * all.iter().filter(|it| it.mount == mount).count() as u64
}
