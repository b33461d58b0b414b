use std::ops::BitOr;

/// The access flags of a class, field or method (JVMS 4.1, 4.5, 4.6). Some bits mean one thing for
/// a class and another for a member, and so have several names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Access(pub u16);

impl Access {
    /// `ACC_PUBLIC`.
    pub const PUBLIC: Self = Self(0x0001);
    /// `ACC_PRIVATE`.
    pub const PRIVATE: Self = Self(0x0002);
    /// `ACC_PROTECTED`.
    pub const PROTECTED: Self = Self(0x0004);
    /// `ACC_STATIC`.
    pub const STATIC: Self = Self(0x0008);
    /// `ACC_FINAL`.
    pub const FINAL: Self = Self(0x0010);
    /// `ACC_SUPER`, of a class.
    pub const SUPER: Self = Self(0x0020);
    /// `ACC_SYNCHRONIZED`, of a method.
    pub const SYNCHRONIZED: Self = Self(0x0020);
    /// `ACC_VOLATILE`, of a field.
    pub const VOLATILE: Self = Self(0x0040);
    /// `ACC_BRIDGE`, of a method.
    pub const BRIDGE: Self = Self(0x0040);
    /// `ACC_TRANSIENT`, of a field.
    pub const TRANSIENT: Self = Self(0x0080);
    /// `ACC_VARARGS`, of a method.
    pub const VARARGS: Self = Self(0x0080);
    /// `ACC_NATIVE`.
    pub const NATIVE: Self = Self(0x0100);
    /// `ACC_INTERFACE`.
    pub const INTERFACE: Self = Self(0x0200);
    /// `ACC_ABSTRACT`.
    pub const ABSTRACT: Self = Self(0x0400);
    /// `ACC_STRICT`.
    pub const STRICT: Self = Self(0x0800);
    /// `ACC_ANNOTATION`.
    pub const ANNOTATION: Self = Self(0x2000);
    /// `ACC_ENUM`.
    pub const ENUM: Self = Self(0x4000);
    /// `ACC_MODULE`.
    pub const MODULE: Self = Self(0x8000);

    /// Whether every one of `flags` is set.
    #[inline]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// Whether at least one of `flags` is set.
    #[inline]
    pub fn has_any(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }
}

impl BitOr for Access {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
