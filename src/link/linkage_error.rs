/// `java.lang.LinkageError` and its subclasses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LinkageError {
    /// `LinkageError` itself: a duplicate definition or a violated loader constraint.
    General,
    /// `ClassCircularityError`.
    ClassCircularity,
    /// `ClassFormatError`.
    ClassFormat,
    /// `NoClassDefFoundError`.
    NoClassDefFound,
}

impl LinkageError {
    /// The simple name of the class in `java.lang`.
    pub fn java_name(self) -> &'static str {
        match self {
            Self::General => "LinkageError",
            Self::ClassCircularity => "ClassCircularityError",
            Self::ClassFormat => "ClassFormatError",
            Self::NoClassDefFound => "NoClassDefFoundError",
        }
    }
}
