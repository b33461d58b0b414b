//! From locations to class path roots, under the trust rules.

mod archives;
mod boot;
mod deployment;
mod elements;
mod fetch;
mod home_folder;
mod installation;
mod opened;
mod opener;
mod renamed;
mod scheme;
mod spring_boot;

pub use archives::Rules;
pub use deployment::Deployment;
pub use elements::class_path_locations;
pub use fetch::Artifact;
pub use installation::{Form, Installation, Placed};
pub use opened::Opened;
pub use opener::Opener;
pub(crate) use renamed::Renamed;
pub use scheme::{Resolved, Scheme, Schemes};
