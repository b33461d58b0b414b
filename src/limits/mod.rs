//! Every bound on input, each with its reason.

pub mod class;
pub mod jar;
pub mod network;
pub mod plugin;
pub mod vault;

/// Keys, certificates, keystores and policies. The JDK's whole `cacerts` store is under 200 KiB.
pub const MAX_CREDENTIAL_FILE_BYTES: u64 = 4 << 20;

/// An entry that is read whole rather than streamed. The largest classes in real JARs are about
/// 2 MiB; a compressed JAR inside a JAR can be far larger.
pub const MAX_WHOLE_ENTRY_BYTES: u64 = 128 << 20;
