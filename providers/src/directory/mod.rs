//! Directories as class sources.
