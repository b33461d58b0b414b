//! The JDK's own class loaders, read from its files with no JVM running.
