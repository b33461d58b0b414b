//! The executable, from keys to a running application.

mod bad_input;
mod commands;
mod fixture;
mod format;
mod http;
mod identities;
#[cfg(feature = "test-maven")]
mod real_applications;
mod rejections;
mod running;
mod second_reader;
mod vault_properties;
