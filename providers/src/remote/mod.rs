//! HTTP, the cache and the rollback state.
