//! Encrypted, signed archives. `docs/vault-format.md` specifies the format.
//!
//! Each step of reading yields what the next one needs: a [`SignedHeader`] is only parsed, a [`Release`]
//! is signed by somebody trusted, a [`Checked`] block matches its signed digest, and only those are
//! decrypted by a [`Vault`].

mod block;
mod chunk_cache;
mod chunk_writer;
mod cipher;
mod header;
mod index;
mod layout;
mod member;
mod reader;
mod release;
mod slot;
mod wire;
mod writer;

pub use block::{Block, BlockStore, Checked, FileStore};
pub use header::{Header, PROLOGUE_BYTES, is_vault};
pub use reader::{Contents, Vault};
pub use release::{Release, SignedHeader};
pub use slot::{Readers, Slot};
pub use writer::{Packed, VaultWriter};
