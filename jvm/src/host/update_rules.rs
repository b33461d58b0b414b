//! Whether one release may replace another. Being trusted is not enough: with two trusted
//! publishers, neither may take over the other's plugin, and nobody may bring back an old release.

use classvault::security::{Signer, Signers, Trust};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result};
use classvault_providers::vault::rollback_cause;

use super::osgi::Version;
use super::verification::VerifiedPlugin;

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
    let may_follow = |earlier: &Signer| {
        new.signers.iter().any(|later| {
            earlier.certificate().public_key() == later.certificate().public_key()
                || trust.lists_together(earlier, later, name)
        })
    };
    if !old.signers.is_empty() && !old.signers.iter().any(may_follow) {
        let [was, is] = [old, new].map(|it| Signers::from_iter(it.signers.iter().cloned()));
        let cause = format!("is {is}, but the running {name} is {was}");
        let remedy = "to change keys, list both for this name in one trust policy";
        return refuse(ErrorKind::Untrusted, cause, remedy);
    }
    let cause = match (old.serial, new.serial) {
        (Some(was), Some(is)) => {
            let [seen, next] = [old, new].map(|it| it.digest.unwrap_or_default());
            match rollback_cause((was, seen), (is, next)) {
                Some(cause) => cause,
                None => return Ok(()),
            }
        }
        (Some(_), None) => format!("is no vault, so it may be older than the running {name}"),
        (None, _) => match (numbers(old), numbers(new)) {
            (Some(was), Some(is)) if is < was => {
                let [was, is] = [old, new].map(|it| it.version.as_deref().unwrap_or_default());
                format!("has version {is}, older than the running {name}'s {was}")
            }
            _ => return Ok(()),
        },
    };
    let remedy = "to go back, publish the old code as a newer release";
    refuse(ErrorKind::Rollback, cause, remedy)
}

/// Whether a release was slow to start, and one that was fetched after it is serving. That decides
/// where no serial or version does.
pub(super) fn is_overtaken(new: &VerifiedPlugin, serving: &VerifiedPlugin) -> bool {
    new.name == serving.name && age(new) == age(serving) && new.fetched_at < serving.fetched_at
}

/// Sorts the releases of one plugin from old to new.
pub(super) fn age(plugin: &VerifiedPlugin) -> impl Ord + use<> {
    (plugin.serial, numbers(plugin))
}

/// Maven and OSGi order qualifiers differently, so only the numbers count.
fn numbers(plugin: &VerifiedPlugin) -> Option<[u32; 3]> {
    let plain = plugin.version.as_deref()?.split(['-', '+']).next()?;
    Some(Version::parse(plain).ok()?.numbers)
}
