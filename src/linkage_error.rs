/// `java.lang.LinkageError` and its subclasses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LinkageError {
    /// `LinkageError` itself: a duplicate definition or a violated loader constraint.
    General,
    /// `AbstractMethodError`.
    AbstractMethod,
    /// `ClassCircularityError`.
    ClassCircularity,
    /// `ClassFormatError`.
    ClassFormat,
    /// `IllegalAccessError`.
    IllegalAccess,
    /// `IncompatibleClassChangeError`.
    IncompatibleClassChange,
    /// `InstantiationError`.
    Instantiation,
    /// `NoClassDefFoundError`.
    NoClassDefFound,
    /// `NoSuchFieldError`.
    NoSuchField,
    /// `NoSuchMethodError`.
    NoSuchMethod,
    /// `UnsupportedClassVersionError`.
    UnsupportedClassVersion,
    /// `VerifyError`.
    Verify,
}

impl LinkageError {
    /// The simple name of the class in `java.lang`.
    pub fn java_name(self) -> &'static str {
        match self {
            Self::General => "LinkageError",
            Self::AbstractMethod => "AbstractMethodError",
            Self::ClassCircularity => "ClassCircularityError",
            Self::ClassFormat => "ClassFormatError",
            Self::IllegalAccess => "IllegalAccessError",
            Self::IncompatibleClassChange => "IncompatibleClassChangeError",
            Self::Instantiation => "InstantiationError",
            Self::NoClassDefFound => "NoClassDefFoundError",
            Self::NoSuchField => "NoSuchFieldError",
            Self::NoSuchMethod => "NoSuchMethodError",
            Self::UnsupportedClassVersion => "UnsupportedClassVersionError",
            Self::Verify => "VerifyError",
        }
    }
}
