//! JARs, their signatures and the trust rules.
