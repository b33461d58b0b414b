//! From locations to class path roots, under the trust rules.

mod archives;
mod elements;

pub use archives::Rules;
