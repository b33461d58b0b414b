//! Bounds on HTTP exchanges and the cache.

use std::time::Duration;

/// Redirects for one request. Release pages take two or three; more than this is a loop.
pub const MAX_REDIRECTS: usize = 10;

/// Failures in a row before a transfer gives up. When a fifth of all replies fail, eight in a row
/// happen once in 400,000 requests.
pub const MAX_ATTEMPTS: u32 = 8;

/// Failures in a row before a cached copy is used, so that a dead server delays a start by little.
pub const MAX_ATTEMPTS_WITH_CACHE: u32 = 3;

/// The pause after a first failure. It doubles with each one after that.
pub const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(50);

/// The longest pause that the server has not asked for. A dead server is reported in two seconds.
pub const MAX_RETRY_PAUSE: Duration = Duration::from_millis(500);

/// How long a server may be silent by default. It allows for four lost packets in a row.
pub const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(15);

/// How long a start waits by default when it has a cached copy, leaving a second of three to run.
pub const DEFAULT_FALLBACK_TIMEOUT: Duration = Duration::from_secs(2);

/// How long a running application's read waits by default for a server: enough for it to restart.
pub const DEFAULT_OUTAGE_TIMEOUT: Duration = Duration::from_secs(300);

/// The longest that any of these waits may be set to.
pub const MAX_TIMEOUT: Duration = Duration::from_secs(86_400);

/// The longest pause between such a read's attempts.
pub const MAX_OUTAGE_PAUSE: Duration = Duration::from_secs(5);

/// Replies from an origin that is behind, before another one is given up on. With two that answer
/// at random, one start in 65,536 gets no other.
pub const MAX_STALE_REPLIES: u32 = 16;

/// The validators that are remembered for one file, since each node of a server may have its own.
pub const MAX_VALIDATORS: usize = 8;

/// Fewer bytes than this are not progress, so that a trickle counts as a stall.
pub const MIN_PROGRESS_BYTES: u64 = 1 << 10;

/// Fresh starts of a download whose file is replaced under it. Deployments come one at a time.
pub const MAX_RESTARTS: u32 = 3;

/// A remote JAR, which is held in memory. Larger applications stream from a vault.
pub const MAX_REMOTE_JAR_BYTES: u64 = 256 << 20;

/// A `maven-metadata.xml`: a hundred thousand versions.
pub const MAX_MAVEN_METADATA_BYTES: u64 = 4 << 20;

/// A file that is copied to disk to be verified, so that an endless reply ends.
pub const MAX_SNAPSHOT_BYTES: u64 = 64 << 30;

/// The cache's default size: dozens of large applications, with several releases of each.
pub const DEFAULT_CACHE_BYTES: u64 = 2 << 30;

/// The age at which a half-written cache file is taken to be a killed process's.
pub const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Blocks of one vault that wait in memory for a slow or full disk. Past it, nothing is read ahead.
pub const MAX_HELD_BYTES: u64 = 64 << 20;

/// Requests at once for blocks that are needed now: what browsers open to one server.
pub const MAX_URGENT_REQUESTS: usize = 6;

/// Requests at once for blocks that nobody needs yet. One flows while the others await replies.
pub const MAX_BACKGROUND_REQUESTS: usize = 3;

/// How long a background download backs off after an outage, so that a fleet does not prolong it.
pub const BACKGROUND_BACK_OFF: Duration = Duration::from_secs(30);

/// Queries of one URL that are remembered as having served one vault name. More are one-time tokens.
pub const MAX_REMEMBERED_QUERIES: usize = 32;

/// How long an unpacked Java runtime that nobody starts stays, once another is unpacked.
pub const RUNTIME_KEPT_FOR: Duration = Duration::from_secs(2_592_000);
