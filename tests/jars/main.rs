//! JARs, directories, their signatures and the trust rules, with the JDK as the oracle.

mod jdk;
mod providers;
