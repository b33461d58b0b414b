//! Runs classes from classvault sources in a real JVM, through JNI.
