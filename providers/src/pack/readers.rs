//! Who loses access with a release.

use classvault::Result;

use super::config::public_keys;
use super::{PackConfig, usage};
use crate::keys::ReaderPublicKey;
use crate::vault::{Extension, License, Readers, Slot, Vault, VaultWriter};

/// How many readers a notice names.
const NAMED: usize = 3;

/// Lists the customers whose licences the release refuses, in place of any that its input lists.
pub(super) fn revoke(config: &PackConfig, writer: &mut VaultWriter<'_>) -> Result<()> {
    let revoked = public_keys(&config.revoke)?;
    if revoked.is_empty() {
        return Ok(());
    }
    let refuse = |cause: &str, remedy| Err(usage(&config.output, cause, remedy));
    let Readers::Keys(readers) = &writer.readers else {
        let cause = "is not packed for a product key, so it has no licences to revoke";
        return refuse(cause, "give the product's public key as a reader");
    };
    if let Some(both) = readers.iter().find(|it| revoked.contains(it)) {
        let cause = format!("would still open for {}, who is also a reader", both.id());
        return refuse(&cause, "take that key out of the readers");
    }
    let ids = Vec::from_iter(revoked.iter().map(ReaderPublicKey::id));
    let extensions = &mut writer.header_extensions;
    extensions.retain(|it| it.kind != Extension::REVOKED_CUSTOMERS);
    extensions.push(License::revocation(&ids));
    Ok(())
}

/// A notice about the readers of a vault that is packed again, who cannot open the new one.
pub(super) fn dropped(input: Option<&Vault>, readers: &Readers) -> Option<String> {
    let kept = match readers {
        Readers::Keys(keys) => Vec::from_iter(keys.iter().map(ReaderPublicKey::id)),
        Readers::Passphrase(_) => Vec::new(),
        Readers::Anybody => return None,
    };
    let slots = &input?.release().header().slots;
    let lost = slots.iter().filter_map(Slot::reader);
    let lost = Vec::from_iter(lost.filter(|id| !kept.contains(id)));
    let named = Vec::from_iter(lost.iter().take(NAMED).map(ToString::to_string));
    (!lost.is_empty()).then(|| {
        format!(
            "{} of the input's {} readers cannot open the new vault ({}{}); to keep a reader, give their public key again",
            lost.len(),
            slots.len(),
            named.join(", "),
            if lost.len() > NAMED { ", …" } else { "" },
        )
    })
}
