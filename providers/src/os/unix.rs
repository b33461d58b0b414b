use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use crate::atomic::Access;

/// How to open a new file.
pub(crate) fn options_for(access: Access) -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).mode(match access {
        Access::Shared => 0o666,
        Access::Program => 0o777,
        Access::Secret => 0o600,
    });
    options
}

/// Creates a file that does not exist.
pub(crate) fn create_new(path: &Path, access: Access) -> io::Result<File> {
    options_for(access).create_new(true).open(path)
}

/// Creates a folder, and any above it, for its owner alone.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

/// Whether a folder is this user's or root's, and not open to everybody. Its group does not count:
/// a umask of 002 opens a folder to a group that has no other member.
pub(crate) fn is_closed_to_others(folder: &Metadata) -> bool {
    // SAFETY: it has no arguments, and cannot fail.
    let user = unsafe { libc::geteuid() };
    let is_sticky = folder.mode() & 0o1000 != 0;
    [0, user].contains(&folder.uid()) && (is_sticky || folder.mode() & 0o002 == 0)
}

pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

/// Sets the time of a file that is open for reading.
pub(crate) fn touch(file: &File, _path: &Path) -> io::Result<()> {
    file.set_modified(SystemTime::now())
}

pub(crate) fn is_executable(file: &Metadata) -> bool {
    file.is_file() && file.mode() & 0o100 != 0
}

/// Runs a line as the system's shell would.
pub(crate) fn shell(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(line);
    shell
}
