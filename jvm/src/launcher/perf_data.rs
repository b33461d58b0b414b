//! Keeping an encrypted vault's names out of HotSpot's `hsperfdata` file, which gets those of the
//! classes and methods that it compiles. The JVM makes that file before any vault is open.

use std::fs::File;
use std::io::Read;

use classvault::Url;
use classvault_providers::keys::Keyring;
use classvault_providers::location::local_path;

/// Keeps the counters in memory. `jps` then does not list the process, but `jcmd PID` works.
const IN_MEMORY: &str = "-XX:+PerfDisableSharedMem";

/// Whether opening `locations` with `keys` might decrypt anything, by what shows without opening them.
pub(super) fn may_decrypt(keys: &Keyring, locations: &[Url]) -> bool {
    !keys.is_empty() && !locations.iter().all(is_local_folder_or_jar)
}

fn is_local_folder_or_jar(location: &Url) -> bool {
    local_path(location).is_some_and(|path| {
        let mut start = [0; 2];
        let mut read = || File::open(&path).and_then(|mut file| file.read_exact(&mut start));
        // Reading a pipe would take its bytes away.
        path.is_dir() || (path.is_file() && read().is_ok() && start == *b"PK")
    })
}

/// The option to add to the user's, unless they have chosen themselves.
pub(super) fn option_beside(given: &[&str]) -> Option<&'static str> {
    (!given.contains(&"-XX:-PerfDisableSharedMem")).then_some(IN_MEMORY)
}
