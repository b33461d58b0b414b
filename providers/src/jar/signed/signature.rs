//! One signature of a JAR: a block, its `.SF` file, and what that says of the manifest. The rules
//! are those of the JDK's `SignatureFileVerifier`.

use classvault::security::{Attestor, Flaw, SignatureBlock, Signer};
use classvault::{Attributes, Bytes, Manifest};

use super::digests::{Digests, OF_ENTRY, OF_MAIN_SECTION, OF_MANIFEST, has_strong, is_strong};

pub struct Signature {
    pub attestor: Attestor,
    file: Manifest,
    reach: Reach,
    /// Whether its file has just the manifest's sections, in their order, as jarsigner writes them.
    /// That spares each entry a look-up.
    mirrors_manifest: bool,
}

#[derive(PartialEq)]
enum Reach {
    /// The manifest is as it was when signed. `strong` says that more than SHA-1 proves it.
    Whole { strong: bool },
    /// The manifest has grown since, or was signed with `jarsigner -sectionsonly`.
    Sections,
}

impl Signature {
    /// Checks a block and its signature file against the manifest.
    pub fn verify(block: &[u8], file: Option<&Bytes>, manifest: &Manifest) -> Result<Self, Flaw> {
        let ignored = |cause: &str| Flaw::Ignored(cause.into());
        let block = SignatureBlock::parse(block)?;
        let inner = block.content().map(Bytes::copy_from_slice);
        let bytes = inner.or_else(|| file.cloned());
        let file = Manifest::parse(bytes.ok_or_else(|| ignored("has no .SF file"))?).ok();
        let file = file.filter(|it| it.main().get("Signature-Version") == Some("1.0"));
        let file = file.ok_or_else(|| ignored("has an unreadable .SF file"))?;
        let mut signature = Self {
            attestor: block.verify(file.bytes())?,
            mirrors_manifest: names(&file).eq(names(manifest)),
            file,
            reach: Reach::Sections,
        };
        let whole = signature.digests(signature.file.main(), OF_MANIFEST)?;
        match &whole.usable.matching(&[manifest.bytes()])[..] {
            [] => signature.check_sections(manifest)?,
            right => {
                let strong = right.iter().copied().any(is_strong);
                signature.reach = Reach::Whole { strong };
            }
        }
        Ok(signature)
    }

    /// Whether this is its signature file.
    pub fn is_of(&self, file: &Bytes) -> bool {
        self.file.bytes() == file
    }

    /// Whether it signs the section of this name, which the manifest has.
    pub fn signs(&self, name: &str) -> bool {
        if self.mirrors_manifest && self.reach != Reach::Sections {
            return true;
        }
        self.file.section(name).is_some_and(|section| {
            self.reach != Reach::Sections
                || self
                    .digests(section, OF_ENTRY)
                    .is_ok_and(|it| it.has_usable())
        })
    }

    /// Whether strong digests tie every attribute of the manifest to it.
    pub fn covers(&self, manifest: &Manifest) -> bool {
        let covers_section = |(name, _)| {
            let section = self.file.section(name);
            section.is_some_and(|section| has_strong(section, OF_ENTRY))
        };
        match self.reach {
            Reach::Whole { strong } => strong,
            Reach::Sections => {
                has_strong(self.file.main(), OF_MAIN_SECTION)
                    && manifest.sections().all(covers_section)
            }
        }
    }

    fn check_sections(&self, manifest: &Manifest) -> Result<(), Flaw> {
        let changed = |part: &str| Flaw::Refused(format!("does not match the manifest's {part}"));
        let main = self.digests(self.file.main(), OF_MAIN_SECTION)?;
        if main.has_unknown && !main.has_usable() {
            return Err(Flaw::Ignored("uses an unknown digest algorithm".into()));
        }
        if !main.usable.is_met_by(&manifest.main().signed_bytes()) {
            return Err(changed("main section"));
        }
        for (name, digests) in self.file.sections() {
            let expected = self.digests(digests, OF_ENTRY)?.usable;
            let is_right = manifest.section(name).is_some_and(|section| {
                let parts = section.signed_bytes();
                // Some old tools left the blank line out of the digest.
                let bare = || Vec::from_iter(parts.iter().copied().map(without_blank_line));
                expected.is_met_by(&parts) || expected.is_met_by(&bare())
            });
            if !is_right {
                return Err(changed(&format!("section for {name}")));
            }
        }
        Ok(())
    }

    fn digests(&self, section: Attributes<'_>, ending: &str) -> Result<Digests, Flaw> {
        let allow_sha1 = self.attestor.signers().iter().all(Signer::may_use_sha1);
        let digests = Digests::read(section, ending, allow_sha1);
        if digests.are_all_disabled() {
            return Err(Flaw::Ignored("uses MD5 or SHA-1, which is too weak".into()));
        }
        Ok(digests)
    }
}

fn names(manifest: &Manifest) -> impl Iterator<Item = &str> {
    manifest.sections().map(|(name, _)| name)
}

fn without_blank_line(section: &[u8]) -> &[u8] {
    let endings = [&b"\r\n"[..], b"\n", b"\r"];
    let shorter = endings.iter().find_map(|it| section.strip_suffix(*it));
    shorter
        .filter(|rest| rest.ends_with(b"\n") || rest.ends_with(b"\r"))
        .unwrap_or(section)
}
