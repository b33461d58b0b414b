//! Bounds on class files and linking.
