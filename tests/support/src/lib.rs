//! JDKs, JARs and processes for the integration tests.
