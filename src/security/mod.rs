//! Who signed a class, whether they are trusted, and what their code may do.

mod attestor;
mod authority;
mod certificate;
mod cms;
mod critical_policies;
mod digest;
mod domain;
mod file_kind;
mod grant;
mod jks;
mod keystore;
mod pem;
mod permission;
mod pkcs12;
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
pub use keystore::{KeystoreKey, check_keystore, open_keystore};
pub use pem::pem_blocks;
pub use permission::{Permission, Permissions};
pub use signature::KeyAlgorithm;
pub use signature_part::SignaturePart;
pub use signer::{Signer, Signers, Timestamp};
pub use trust::{TRUSTSTORE_PASSWORD_VARIABLE, Trust, TrustRequest};
