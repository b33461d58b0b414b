use std::fmt;
use std::path::Path;

use classvault::{Error, ErrorKind, Result, async_trait, text};
use zeroize::Zeroizing;

use super::KeyProvider;
use crate::vault::{IndexKey, KeyRequest, PassphraseSlot, Slot};

/// A passphrase or keystore password. It is wiped when dropped.
#[derive(Clone)]
pub struct Passphrase(Zeroizing<String>);

impl Passphrase {
    /// Reads a file that has the passphrase on its only line.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&super::read(path)?, path.display())
    }

    /// Takes the only line of UTF-8 text that is not blank. Spaces in it count. Errors name `origin`.
    pub fn parse(bytes: &[u8], origin: impl fmt::Display) -> Result<Self> {
        let text = text::decode(bytes, &origin)?;
        let mut lines = text
            .split(['\r', '\n'])
            .filter(|line| !line.trim().is_empty());
        let cause = match (lines.next(), lines.next()) {
            (Some(line), None) => return Ok(Self(line.to_owned().into())),
            (None, _) => "has no passphrase",
            _ => "has several lines",
        };
        Err(Error::new(
            ErrorKind::Usage,
            origin,
            cause,
            "give the passphrase alone, on one line",
        ))
    }

    /// Refuses outer spaces, which nobody sees in a file and so nobody would type.
    pub(crate) fn check_unpadded(&self, kind: ErrorKind) -> Result<()> {
        if self.0.trim().len() == self.0.len() {
            return Ok(());
        }
        let cause = "starts or ends with a space";
        Err(Error::new(kind, "passphrase", cause, "remove the space"))
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }
}

#[async_trait]
impl KeyProvider for Passphrase {
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        let Some(slot) = passphrase_slot(request) else {
            return Ok(None);
        };
        let wrong = || request.refusal("the passphrase is wrong", "check it with the publisher");
        let key = slot.open(self, request.binding())?;
        key.map(Some).ok_or_else(wrong)
    }
}

/// Asks for the passphrase of a vault that has one.
pub(super) struct Prompt<F>(pub(super) F);

#[async_trait]
impl<F: Fn() -> Result<Passphrase> + Send + Sync> KeyProvider for Prompt<F> {
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        match passphrase_slot(request) {
            Some(_) => (self.0)()?.open_slot(request).await,
            None => Ok(None),
        }
    }
}

fn passphrase_slot<'a>(request: &'a KeyRequest<'_>) -> Option<&'a PassphraseSlot> {
    request.slots().iter().find_map(|slot| match slot {
        Slot::Passphrase(slot) => Some(slot),
        _ => None,
    })
}

impl fmt::Debug for Passphrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Passphrase(…)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editors_do_not_change_the_passphrase() {
        for saved in [
            "a b ",
            "a b \n",
            "a b \r\n",
            "\u{feff}a b ",
            "\n\na b \r\n \r\n",
        ] {
            assert_eq!(
                Passphrase::parse(saved.as_bytes(), "file")
                    .unwrap()
                    .expose(),
                "a b "
            );
        }
    }

    #[test]
    fn nothing_and_two_lines_are_refused() {
        let reason = |saved: &[u8]| {
            Passphrase::parse(saved, "file")
                .unwrap_err()
                .reason()
                .to_owned()
        };
        assert_eq!(reason(b"\r\n"), "has no passphrase");
        assert_eq!(reason(b"one\ntwo\n"), "has several lines");
    }
}
