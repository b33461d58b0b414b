//! Who signed a class, whether they are trusted, and what their code may do.

mod attestor;
mod authority;
mod certificate;
mod cms;
mod digest;
mod domain;
mod file_kind;
mod grant;
mod keystore;
mod pem;
mod permission;
mod policy;
mod rule;
mod signature;
mod signature_part;
mod signer;
mod subject;
mod trust;

pub use attestor::Attestor;
pub use certificate::Certificate;
pub use cms::{Flaw, SignatureBlock};
pub use digest::{DigestAlgorithm, Hasher};
pub use domain::{CodeSource, ProtectionDomain};
pub use file_kind::{FileKind, wrong_file};
pub use grant::Grant;
pub use keystore::{check_keystore, open_keystore};
pub use pem::pem_blocks;
pub use permission::{Permission, Permissions};
pub use signature::KeyAlgorithm;
pub use signature_part::SignaturePart;
pub use signer::{Signer, Signers, Timestamp};
pub use trust::{TRUSTSTORE_PASSWORD_VARIABLE, Trust, TrustRequest};
