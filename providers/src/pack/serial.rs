//! The number of a new release. Clients refuse one that does not rise, so a wrong one locks them out.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use classvault::{Error, Result, Setting};
use pollster::block_on;

use super::usage;
use crate::transport::LocalFile;
use crate::vault::{PROLOGUE_BYTES, SignedHeader, is_vault};

/// The clock's milliseconds passed this in 2001, so a lower serial was chosen by the publisher.
const FIRST_FROM_CLOCK: u64 = 1_000_000_000_000;

/// The serials that a new release must follow.
pub(super) struct Earlier {
    /// That of the vault at the output's path.
    pub(super) replaced: Option<u64>,
    /// That of the vault that is packed again.
    pub(super) input: Option<u64>,
}

impl Earlier {
    /// `chosen` if it is high enough, and by default `clock` or the next after both.
    pub(super) fn next(&self, chosen: Option<u64>, clock: u64, output: &Path) -> Result<u64> {
        let refusal = |cause: String, remedy: &str| {
            usage(output, &cause, remedy).with_setting(Setting::Serial)
        };
        let highest = self.replaced.max(self.input).unwrap_or(0);
        let serial = match (chosen, self.input) {
            (Some(serial), _) => serial,
            // Any number picked here would clash with the publisher's next one, or put it out of reach.
            (None, Some(input)) if highest < FIRST_FROM_CLOCK => {
                return Err(refusal(
                    format!("would follow release {input}, whose number was chosen by hand"),
                    &format!("give it the next number that no release has had, above {highest}"),
                ));
            }
            (None, _) => clock.max(highest.saturating_add(1)),
        };
        match self.replaced {
            Some(replaced) if serial <= replaced => Err(refusal(
                format!("has serial {replaced}, so its clients would refuse serial {serial}"),
                "give a higher one, or delete the file if no client has seen it",
            )),
            _ => Ok(serial),
        }
    }
}

/// The signed header of the vault at `output`, if there is one that can be read. Any other file is refused.
pub(super) fn replaced(output: &Path) -> Result<Option<SignedHeader>> {
    if !output.exists() {
        return Ok(None);
    }
    let mut start = Vec::new();
    if output.is_file() {
        File::open(output)
            .and_then(|file| file.take(PROLOGUE_BYTES as u64).read_to_end(&mut start))
            .map_err(|error| Error::io(output, error))?;
    }
    if !output.is_file() || !(start.is_empty() || is_vault(&start)) {
        let remedy = "choose another output";
        return Err(usage(output, "exists and is not a vault", remedy));
    }
    let signed_header = block_on(SignedHeader::read(&LocalFile::open(output)?));
    Ok(signed_header.ok())
}
