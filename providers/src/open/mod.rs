//! From locations to class path roots, under the trust rules.

mod archives;
mod elements;
mod fetch;
mod opened;
mod opener;
mod renamed;
mod spring_boot;

pub use archives::Rules;
pub use elements::class_path_locations;
pub use fetch::Stored;
pub use opened::Opened;
pub use opener::Opener;
