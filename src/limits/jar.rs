//! Bounds on JARs, their manifests and their signatures.

/// A ZIP central directory, which is read whole. At about 130 bytes an entry this allows two
/// million entries; the Kotlin compiler has 35,000.
pub const MAX_CENTRAL_DIRECTORY_BYTES: u64 = 256 << 20;

/// The directories above one entry. A class path indexes each of them, which costs the square of
/// this. Real JARs stay under 30.
pub const MAX_ENTRY_DEPTH: usize = 256;

/// DEFLATE spends at least two bits on 258 bytes, so a larger declared ratio is a lie.
pub const MAX_DEFLATE_RATIO: u64 = 1032;

/// The roots that `Class-Path` attributes may add to one location or class path. Large
/// applications have about a thousand JARs, and a server could name new ones for ever.
pub const MAX_CLASS_PATH_ROOTS: usize = 20_000;

/// The signature files and blocks of one JAR. Each can cost a pass over the manifest, and real JARs
/// have one or two pairs.
pub const MAX_SIGNATURE_FILES: usize = 32;

/// A manifest or signature file, which takes several times its size once parsed. This is twice
/// what the JDK allows, and enough to sign about 250,000 entries.
pub const MAX_MANIFEST_BYTES: u64 = 32 << 20;

/// The signature files and blocks of one JAR together, which stay in memory. A signature file
/// counts once for each block that signs it.
pub const MAX_SIGNATURE_FILES_BYTES: u64 = 48 << 20;

/// The signers in one block, each of which costs a public-key operation. jarsigner writes one.
pub const MAX_BLOCK_SIGNERS: usize = 8;

/// The members of any one ASN.1 list in a block, such as its certificates. Chains have under ten.
pub const MAX_BLOCK_LIST_LENGTH: usize = 256;

/// How much of a checked entry a stream holds back until the check has passed. A larger entry is
/// read twice instead.
pub const MAX_HELD_STREAM_BYTES: usize = 8 << 20;

/// A directory's `SHA256SUMS`. At about 130 bytes a line this allows half a million files.
pub const MAX_CHECKSUM_LIST_BYTES: u64 = 64 << 20;

/// The JARs inside a Spring Boot archive, which are held in memory once they are verified. Large
/// applications have a few hundred megabytes, and a compressed archive could claim terabytes.
pub const MAX_NESTED_JAR_BYTES: u64 = 4 << 30;
