//! Bounds on class files and linking.

/// The longest chain of supertypes, which are loaded recursively. The longest in 72 varied JARs,
/// Scala's collections among them, has 26 links.
pub const MAX_HIERARCHY_DEPTH: usize = 100;

/// The interfaces of one class, direct and inherited. The most in those JARs is 275.
pub const MAX_SUPERINTERFACES: usize = 4_000;

/// The work that linking a class may take for each byte of its file. A step copies or compares one
/// type, follows one reference, or keeps one byte of text. A crafted method takes cubic time; no
/// class in those JARs takes 30 steps a byte.
pub const MAX_LINK_STEPS_PER_BYTE: usize = 2_000;

/// The same for any one class, however large.
pub const MAX_LINK_STEPS: usize = 200_000_000;

/// The types in all the frames of one method, at 8 bytes each. A method of the greatest length,
/// with 5,000 branch targets and 500 variables, has 2.5 million.
pub const MAX_FRAME_SLOTS: usize = 8 << 20;

/// The uses of symbolic references in one class, counting each argument of a bootstrap method at
/// each of its call sites. A 2 MiB class that does nothing but call has 700,000.
pub const MAX_REFERENCE_USES: usize = 2 << 20;
