//! Encrypted, signed archives. `docs/reference/vault-format.md` specifies the format.
//!
//! Each step of reading yields what the next one needs: a [`SignedHeader`] is only parsed, a [`Release`]
//! is signed by somebody trusted, a [`Checked`] block matches its signed digest, and only those are
//! decrypted by a [`Vault`].

mod block;
mod chunk_cache;
mod chunk_writer;
mod cipher;
mod cuts;
mod extension;
mod handover;
mod header;
mod index;
mod index_writer;
mod launch;
mod layout;
mod license;
mod member;
mod passphrase_slot;
mod placement;
mod plaintext;
mod platform;
mod reader;
mod release;
mod runtime;
mod serial;
mod signature;
mod slot;
mod startup_archive;
mod statement;
mod tables;
mod unlock;
mod wire;
mod writer;

pub use block::{Block, BlockStore, Checked, FileStore};
pub use cipher::IndexKey;
pub use extension::{Attachment, Extension};
pub use handover::{Handover, Lineage};
pub use header::{Header, PROLOGUE_BYTES, is_vault};
pub use launch::Launch;
pub use license::{LICENSE_RESOURCE, License, LicenseTerms};
pub use passphrase_slot::PassphraseSlot;
pub use placement::{Placement, Role, VaultMember};
pub use platform::{Need, OptionalChunks, Platform};
pub use reader::{Contents, Vault};
pub use release::{Release, SignedHeader};
pub(crate) use runtime::{RuntimeFile, runtime_digest};
pub(crate) use serial::lower_serial;
pub use serial::rollback_cause;
pub use signature::Attachments;
pub use slot::{KeySlot, Readers, Slot};
pub use startup_archive::{StartupArchive, TrainedJar, Training};
pub use unlock::KeyRequest;
pub use writer::{Packed, VaultWriter};
