//! Whether one release may replace another. Being trusted is not enough: with two trusted
//! publishers, neither may take over the other's plugin, and nobody may bring back an old release.

use classvault::security::{Signer, Signers, Trust};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result};
use classvault_providers::vault::rollback_cause;

use super::verification::VerifiedPlugin;
use super::version::Precedence;

pub(super) fn check(old: &VerifiedPlugin, new: &VerifiedPlugin, trust: &Trust) -> Result<()> {
    let refuse = |kind, cause: String, remedy| {
        Err(Error::new(kind, redacted(new.location()), cause, remedy))
    };
    let name = &old.name;
    if new.name != *name {
        let cause = format!("is the plugin {}, not {name}", new.name);
        let remedy = "give every release the same name";
        return refuse(ErrorKind::Untrusted, cause, remedy);
    }
    let has_handed_over = |it: &Signer| new.lineage.has_predecessor(it.certificate());
    let may_hand_over = old.roots.iter().all(|root| root.grant.allows_handover());
    if may_hand_over && old.signers.iter().any(has_handed_over) {
        // Its serials do not count, since a thief may have set them.
        return Ok(());
    }
    let may_follow = |earlier: &Signer| {
        new.signers.iter().any(|later| {
            earlier.certificate().public_key() == later.certificate().public_key()
                || trust.lists_together(earlier, later, name)
        })
    };
    if !old.signers.is_empty() && !old.signers.iter().any(may_follow) {
        let [was, is] = [old, new].map(|it| Signers::from_iter(it.signers.iter().cloned()));
        let cause = format!("is {is}, but the running {name} is {was}");
        let remedy = "to change keys, hand over from the old one, or list both for this name in one trust policy";
        return refuse(ErrorKind::Untrusted, cause, remedy);
    }
    let stale = match (old.serial, new.serial) {
        (Some(was), Some(is)) => {
            let [seen, next] = [old, new].map(|it| it.digest.unwrap_or_default());
            rollback_cause((was, seen), (is, next))
        }
        (Some(_), None) => Some(format!(
            "is no vault, so it may be older than the running {name}"
        )),
        (None, _) => None,
    };
    let remedy = match new.serial {
        Some(_) => "to go back on purpose, pack that vault again",
        None => "to go back, publish the old code as a newer release",
    };
    let lower = || {
        let is_lower = precedence(new)? < precedence(old)? && !new.is_packed_again;
        let [was, is] = [old, new].map(|it| it.version.as_deref().unwrap_or_default());
        is_lower.then(|| format!("has version {is}, older than the running {name}'s {was}"))
    };
    match stale.or_else(lower) {
        Some(cause) => refuse(ErrorKind::Rollback, cause, remedy),
        None => Ok(()),
    }
}

/// Whether a release was slow to start, and one that was fetched after it is serving. That decides
/// where no serial or version does.
pub(super) fn is_overtaken(new: &VerifiedPlugin, serving: &VerifiedPlugin) -> bool {
    new.name == serving.name && age(new) == age(serving) && new.fetched_at < serving.fetched_at
}

/// Sorts releases by when they were published.
pub(super) fn age(plugin: &VerifiedPlugin) -> impl Ord + use<> {
    (plugin.serial, precedence(plugin))
}

/// Sorts the releases of one plugin so that the last is the one that would be serving, had `all`
/// come in the order of their serials. That is the highest version since the last rollback.
pub(super) fn rank<'a>(
    plugin: &VerifiedPlugin,
    all: impl Iterator<Item = &'a VerifiedPlugin>,
) -> (Option<u64>, Option<Precedence>, Option<u64>) {
    let is_reset = |it: &&VerifiedPlugin| it.is_packed_again || precedence(it).is_none();
    let own = all.filter(|it| it.name == plugin.name && it.serial <= plugin.serial);
    let reset = own.filter(is_reset).filter_map(|it| it.serial).max();
    let since = plugin.serial.map(|_| reset.unwrap_or(0));
    (since, precedence(plugin), plugin.serial)
}

fn precedence(plugin: &VerifiedPlugin) -> Option<Precedence> {
    Precedence::of(plugin.version.as_deref()?)
}
