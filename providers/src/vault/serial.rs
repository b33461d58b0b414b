//! The order of a vault's releases.

use bytes::Bytes;

use super::{Extension, Vault};

/// The kind of the index's extension that marks a vault as packed from another.
const PACKED_AGAIN: u32 = 2;

/// Why the release `next` may not follow `seen`, each given as its serial and its header's digest.
pub fn rollback_cause(seen: (u64, [u8; 32]), next: (u64, [u8; 32])) -> Option<String> {
    if next.0 < seen.0 {
        return Some(lower_serial(next.0, seen.0));
    }
    let serial = seen.0;
    (next.0 == serial && next.1 != seen.1)
        .then(|| format!("differs from the release with serial {serial} that was seen before"))
}

pub(crate) fn lower_serial(serial: u64, seen: u64) -> String {
    format!("is rolled back: it has serial {serial}, and {seen} was seen before")
}

impl Vault {
    /// Whether its publisher packed it from an earlier vault, which is how one goes back on purpose.
    pub fn is_packed_again(&self) -> bool {
        self.extensions().iter().any(|it| it.kind == PACKED_AGAIN)
    }

    /// The index's extensions for a vault that is packed from this one.
    pub(crate) fn extensions_when_packed_again(&self) -> Vec<Extension> {
        let mark = (!self.is_packed_again()).then(|| Extension {
            kind: PACKED_AGAIN,
            critical: false,
            body: Bytes::new(),
        });
        self.extensions().iter().cloned().chain(mark).collect()
    }
}
