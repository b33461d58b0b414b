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
