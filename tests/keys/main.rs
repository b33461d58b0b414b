//! Keys as publishers hold them: tokens, commands, timestamps, licences and hand-overs.
#![cfg(unix)]

#[cfg(feature = "test-token")]
mod certificates;
#[cfg(feature = "test-token")]
mod files;
mod fixture;
mod handovers;
mod licenses;
#[cfg(feature = "test-token")]
mod manual;
mod packing;
#[cfg(feature = "test-token")]
mod story;
#[cfg(feature = "test-token")]
mod tokens;
