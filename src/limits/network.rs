//! Bounds on HTTP exchanges and the cache.
