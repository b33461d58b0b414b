//! Bounds on vaults. Those on the header apply before its signature is checked.

/// The header is read whole before anything vouches for it. This fits [`MAX_CHUNKS`] digests.
pub const MAX_HEADER_BYTES: usize = 8 << 20;

/// The signature and its attachments. A timestamp with its certificates takes about 6 KiB.
pub const MAX_SIGNATURE_SECTION_BYTES: usize = 256 << 10;

/// The extensions or attachments in one list.
pub const MAX_EXTENSIONS: usize = 64;

/// The JVM options in a vault. Applications that open many modules have about 50.
pub const MAX_JVM_OPTIONS: usize = 1024;

/// A vault's or member's name must fit a file name.
pub const MAX_NAME_BYTES: usize = 255;

/// A signer's chain, in a vault or a JAR. Commercial ones have three or four certificates.
pub const MAX_CHAIN_CERTIFICATES: usize = 16;

/// Every client downloads every slot, of 93 or 126 bytes each.
pub const MAX_READER_SLOTS: usize = 4096;

/// About 50 GB of large entries, or 25 GB of small ones.
pub const MAX_CHUNKS: usize = 200_000;

/// A chunk, sealed or plain. The writer stops at a quarter of this.
pub const MAX_CHUNK_BYTES: usize = 1 << 20;

/// The index, sealed or plain. With typical names, [`MAX_ENTRIES`] entries take 180 MB.
pub const MAX_INDEX_BYTES: usize = 256 << 20;

/// Large applications have a few hundred JARs.
pub const MAX_MEMBERS: usize = 10_000;

/// Large applications have about 200,000 entries.
pub const MAX_ENTRIES: usize = 2_000_000;

/// Argon2id's memory, in KiB: eight times the default, and half of a 1 GB container.
pub const MAX_ARGON2_KIB: usize = 512 << 10;

/// Argon2id's passes. With the memory limit, this keeps one attempt to a few seconds.
pub const MAX_ARGON2_PASSES: usize = 10;

/// Argon2id's lanes. RFC 9106 recommends four.
pub const MAX_ARGON2_LANES: usize = 16;

/// A start-up profile: a line for each of [`MAX_ENTRIES`] would be far more than any start reads.
pub const MAX_PROFILE_BYTES: u64 = 64 << 20;

/// The hand-overs that a vault or licence carries. Each costs a signature check at every start.
pub const MAX_HANDOVERS: usize = 16;

/// A licence's claims, and its product keys.
pub const MAX_LICENSE_ITEMS: usize = 256;

/// The RFC 3161 token that is attached to a new vault. With its certificates, one takes about 6 KiB.
pub const MAX_TIMESTAMP_BYTES: usize = 12 << 10;
