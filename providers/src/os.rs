//! All that this crate does differently on each operating system.

use std::fs::Metadata;

/// Whether only this user and root can change a folder. On Windows a user's folders are their own.
pub(crate) fn is_closed_to_others(folder: &Metadata) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        #[expect(unsafe_code, reason = "asks the operating system")]
        // SAFETY: it has no arguments, and cannot fail.
        let user = unsafe { libc::geteuid() };
        let is_sticky = folder.mode() & 0o1000 != 0;
        // A umask of 002 opens a folder to a group that has no other member.
        [0, user].contains(&folder.uid()) && (is_sticky || folder.mode() & 0o002 == 0)
    }
    #[cfg(not(unix))]
    folder.is_dir()
}
