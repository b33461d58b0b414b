//! JARs as class sources, and their signatures.
