//! Linking and `classvault check`, with HotSpot as the oracle.
//!
//! With `CLASSVAULT_TEST_FULL=1`, the comparisons on real classes run at full size.

#[path = "../conformance/cases.rs"]
mod cases;
mod command;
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
