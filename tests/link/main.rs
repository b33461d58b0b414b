//! Linking and `classvault check`, with HotSpot as the oracle.
//!
//! With `CLASSVAULT_TEST_FULL=1`, the comparisons on real classes run at full size.

#[cfg(feature = "test-python")]
#[path = "../conformance/cases.rs"]
mod cases;
mod command;
#[cfg(feature = "test-python")]
mod conformance;
#[cfg(feature = "test-maven")]
mod hotspot;
mod images;
#[cfg(feature = "test-maven")]
mod libraries;
mod limits;
mod linking;
mod loading;
#[cfg(feature = "test-maven")]
mod mutation;
mod support;
