//! The keys of publishers and readers.
