//! Real applications from vaults, with plain `java` as the oracle.
