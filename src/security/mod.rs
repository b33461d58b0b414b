//! Who signed a class, whether they are trusted, and what their code may do.

mod certificate;
mod domain;
mod signature;
mod signer;
mod trust;

pub use certificate::Certificate;
pub use domain::{CodeSource, Permission, Permissions, ProtectionDomain};
pub use signature::KeyAlgorithm;
pub use signer::{Signer, Signers};
pub use trust::{Claim, Grant, Trust};
