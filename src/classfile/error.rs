use std::borrow::Cow;
use std::fmt;

/// Why some bytes are not a class file, and where in them that shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError(Box<(usize, Cow<'static, str>)>);

impl FormatError {
    #[cold]
    pub(crate) fn new(offset: usize, reason: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new((offset, reason.into())))
    }

    /// The position of the fault, in bytes from the start of the file.
    pub fn offset(&self) -> usize {
        self.0.0
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (offset, reason) = &*self.0;
        write!(f, "{reason} (at byte {offset})")
    }
}

impl std::error::Error for FormatError {}
