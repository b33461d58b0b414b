//! All the signatures of a JAR, and what they say of each entry.

use std::borrow::Cow;
use std::sync::Arc;

use classvault::name::{directory_of, unversioned};
use classvault::security::{Attestor, Flaw, Signer};
use classvault::{Attributes, Content, Manifest, Result};
use foldhash::HashSet;

use super::digests::{Digests, OF_ENTRY};
use super::files::{File, Role};
use super::signature::Signature;
use crate::jar::expected::{Expected, tampered};

#[derive(Default)]
pub struct Signatures {
    pub manifest: Arc<Manifest>,
    pub valid: Vec<Signature>,
    /// The first file that the JDK would pass over in silence, and why.
    pub ignored: Option<(String, String)>,
    /// The manifest and signature files as they were checked, which is how they are served.
    held: Vec<(String, Content)>,
    everyone: Attestor,
    /// Directories whose manifest sections were added after signing.
    unsigned_packages: HashSet<String>,
}

impl Signatures {
    /// Checks the signatures among the `listed` files. Errors do not name the source.
    pub fn verify(
        manifest: Option<Arc<Manifest>>,
        listed: &[(Role, String)],
        files: Vec<File>,
    ) -> Result<Self> {
        let mut all = Self::default();
        let mut manifests = listed.iter().filter(|(role, _)| *role == Role::Manifest);
        let (Some(manifest), Some((_, path)), None) =
            (manifest, manifests.next(), manifests.next())
        else {
            let cause = "is missing or repeated, though the JAR is signed";
            all.ignored = Some((classvault::MANIFEST_PATH.into(), cause.into()));
            return Ok(all);
        };
        let with_role = |role| files.iter().filter(move |file| file.role == role);
        for block in with_role(Role::Block) {
            let partner = with_role(Role::SignatureFile).rfind(|it| it.pairs_with(block));
            match Signature::verify(&block.bytes, partner.map(|it| &it.bytes), &manifest) {
                Ok(signature) => all.valid.push(signature),
                Err(Flaw::Refused(cause)) => return Err(tampered(&block.path, cause)),
                Err(Flaw::Ignored(cause)) => {
                    all.ignored.get_or_insert((block.path.clone(), cause));
                }
            }
        }
        let is_stray = |file: &&File| !all.valid.iter().any(|it| it.is_of(&file.bytes));
        if let Some(stray) = with_role(Role::SignatureFile).find(is_stray) {
            let cause = "is signed by no signature block".into();
            all.ignored.get_or_insert((stray.path.clone(), cause));
        }
        all.everyone = attestor_of(&all.valid);
        let is_unsigned = |name: &&str| !all.valid.iter().all(|it| it.signs(name));
        let packages = manifest.sections().map(|(name, _)| name);
        let unsigned = packages.filter(|it| it.ends_with('/')).filter(is_unsigned);
        all.unsigned_packages = unsigned.map(|it| it[..it.len() - 1].into()).collect();
        let own = all.everyone.attest(manifest.bytes().clone());
        let files = files.into_iter();
        all.held = Vec::from_iter(files.map(|it| (it.path, Content::unsigned(it.bytes))));
        all.held.push((path.clone(), own));
        all.manifest = manifest;
        Ok(all)
    }

    pub fn held(&self, path: &str) -> Option<&Content> {
        let found = self.held.iter().find(|(held, _)| held == path);
        found.map(|(_, content)| content)
    }

    /// What an entry must match, and who signed it if it does. `None` if nobody did.
    pub fn of_entry(&self, path: &str) -> Result<Option<(Expected, Attestor)>> {
        self.check_package(path)?;
        let Some((name, section)) = self.section(path) else {
            return Ok(None);
        };
        let signing = || self.valid.iter().filter(|it| it.signs(&name));
        let attestor = match signing().count() {
            0 => return Ok(None),
            count if count == self.valid.len() => self.everyone.clone(),
            _ => attestor_of(signing()),
        };
        let allow_sha1 = attestor.signers().iter().all(Signer::may_use_sha1);
        match Digests::read(section, OF_ENTRY, allow_sha1) {
            digests if digests.has_usable() => Ok(Some((digests.usable, attestor))),
            digests if digests.has_disabled => Ok(None),
            _ => Err(tampered(
                path,
                "is signed, but with no digest that can be checked",
            )),
        }
    }

    /// An entry's section with its name, which the JDK lets start with `./` or `/`.
    fn section<'p>(&self, path: &'p str) -> Option<(Cow<'p, str>, Attributes<'_>)> {
        let path = path.strip_prefix("./").unwrap_or(path);
        let path = path.strip_prefix('/').unwrap_or(path);
        let prefixed = ["./", "/"].into_iter().map(|it| [it, path].concat().into());
        let names = std::iter::once(Cow::from(path)).chain(prefixed);
        let mut of_files = names.filter(|name| !name.ends_with('/'));
        of_files.find_map(|name| self.manifest.section(&name).map(|section| (name, section)))
    }

    /// A section that was added later must not seal or describe a signed JAR's package.
    fn check_package(&self, path: &str) -> Result<()> {
        if self.unsigned_packages.is_empty() || !path.ends_with(".class") {
            return Ok(());
        }
        if self
            .unsigned_packages
            .contains(directory_of(unversioned(path)))
        {
            return Err(tampered(
                path,
                "its package's manifest section is not signed",
            ));
        }
        Ok(())
    }
}

pub fn attestor_of<'a>(signatures: impl IntoIterator<Item = &'a Signature>) -> Attestor {
    Attestor::union(signatures.into_iter().map(|it| &it.attestor))
}
