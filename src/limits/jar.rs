//! Bounds on JARs, their manifests and their signatures.
