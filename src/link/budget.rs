//! A bound on the work that one class can cause.

use crate::limits::class::{MAX_LINK_STEPS, MAX_LINK_STEPS_PER_BYTE};
use crate::{Class, Error, ErrorKind};

/// The steps that are left.
pub(super) struct Budget(usize);

/// A class is past a limit, of which this says what there is too much.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Exhausted(pub &'static str);

impl Budget {
    pub fn of(class: &Class) -> Self {
        Self(
            class
                .bytes()
                .len()
                .saturating_mul(MAX_LINK_STEPS_PER_BYTE)
                .min(MAX_LINK_STEPS),
        )
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.0 = self
            .0
            .checked_sub(steps)
            .ok_or(Exhausted("steps to link"))?;
        Ok(())
    }

    /// Pays a step a byte for copies of text. A class file can use one 64 KiB name in a million
    /// places.
    pub fn keep(&mut self, texts: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<(), Exhausted> {
        self.spend(texts.into_iter().map(|text| text.as_ref().len()).sum())
    }
}

impl Exhausted {
    #[cold]
    pub fn error(self, class: &str) -> Error {
        Error::new(
            ErrorKind::OverLimit,
            class,
            format_args!("takes too many {}", self.0),
            "no compiler writes such a class, so check where it came from",
        )
    }
}
