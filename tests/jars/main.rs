//! JARs, directories, their signatures and the trust rules, with the JDK as the oracle.

#[path = "../conformance/cases.rs"]
mod cases;
mod conformance;
mod jdk;
mod providers;
