//! Bounds on vaults.
