//! Bounds on JARs, their manifests and their signatures.

/// A ZIP central directory, which is read whole. At about 130 bytes an entry this allows two
/// million entries; the Kotlin compiler has 35,000.
pub const MAX_CENTRAL_DIRECTORY_BYTES: u64 = 256 << 20;

/// DEFLATE spends at least two bits on 258 bytes, so a larger declared ratio is a lie.
pub const MAX_DEFLATE_RATIO: u64 = 1032;

/// The roots that `Class-Path` attributes may add to one location or class path. Large
/// applications have about a thousand JARs, and a server could name new ones for ever.
pub const MAX_CLASS_PATH_ROOTS: usize = 20_000;
