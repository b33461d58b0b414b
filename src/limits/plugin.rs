//! Limits of the plugin host.

use std::time::Duration;

/// A plugin is held in memory, so that its file may change. This counts a vault as it is stored and
/// JARs uncompressed. The largest JARs in common use unpack to a few hundred MiB.
pub const MAX_PLUGIN_BYTES: u64 = 1 << 30;

/// The JVM does not know of the native memory that replaced generations hold until they are
/// collected, so it is asked for a collection each time that this much more has gathered.
pub const UNCOLLECTED_BYTES: u64 = 256 << 20;

/// A look costs one `stat` a file or one conditional request, and a local change waits for two.
pub const DEFAULT_POLL_INTERVAL: Duration = Duration::from_secs(2);

/// A `start` may migrate a database. One that takes longer than this is more likely stuck.
pub const DEFAULT_START_TIMEOUT: Duration = Duration::from_secs(120);

/// A `stop` may flush its work, while a call, an update or the host's shutdown waits for it.
pub const DEFAULT_STOP_TIMEOUT: Duration = Duration::from_secs(30);

/// The wait before a failed start is tried again doubles up to this, so that it follows soon after
/// what it needs has come back.
pub const MAX_RETRY_DELAY: Duration = Duration::from_secs(300);

/// The refusals that a host keeps for its MXBean. Listeners hear all of them.
pub const MAX_REMEMBERED_REFUSALS: usize = 100;
