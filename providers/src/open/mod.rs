//! From locations to class path roots, under the trust rules.

mod archives;
mod elements;
mod fetch;
mod opened;
mod opener;

pub use archives::Rules;
pub use fetch::Stored;
pub use opened::Opened;
pub use opener::Opener;
