//! How a vault's application is started, and who may say so.

use std::ffi::OsStr;

use bytes::{Buf, BufMut};
use classvault::limits::vault::MAX_JVM_OPTIONS;
use classvault::security::Grant;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};

use super::index::Listing;
use super::wire::{self, Parsed};
use super::{Extension, Role};

/// The kind of the index's extension that holds a [`Launch`].
const LAUNCH: u32 = 1;

/// What a vault says about starting its application, beside the main class.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Launch {
    /// The module of the main class, as for `java --module`.
    pub main_module: Option<String>,
    /// Options for the JVM, in order.
    pub jvm_options: Vec<String>,
    /// The lowest feature release of Java that runs it, such as 17.
    pub min_java_version: Option<u32>,
    /// Whether classes report no signer to Java. Every check still runs.
    pub no_code_signers: bool,
}

impl Launch {
    /// The option that says which modules of a module path are resolved, unless one of `given` does.
    pub fn root_module_option(main: Option<&str>, given: &[impl AsRef<OsStr>]) -> Option<String> {
        let mut given = given.iter().map(|it| it.as_ref().as_encoded_bytes());
        match main {
            Some(name) => Some(format!("-Djdk.module.main={name}")),
            None if given.any(|it| it.starts_with(b"--add-modules")) => None,
            None => Some("--add-modules=ALL-MODULE-PATH".into()),
        }
    }

    /// Takes it out of an index's extensions.
    pub(super) fn take_from(extensions: &mut Vec<Extension>) -> Parsed<Self> {
        let Some(found) = extensions.extract_if(.., |it| it.kind == LAUNCH).next() else {
            return Ok(Self::default());
        };
        let input = &mut &found.body[..];
        let launch = Self {
            main_module: Some(wire::text(input)?.to_owned()).filter(|name| !name.is_empty()),
            min_java_version: Some(input.try_get_u32()?).filter(|version| *version > 0),
            no_code_signers: wire::flag(input)?,
            jvm_options: (0..wire::count(input, MAX_JVM_OPTIONS, "JVM options")?)
                .map(|_| wire::text(input).map(String::from))
                .collect::<Parsed<_>>()?,
        };
        wire::ensure(input.is_empty(), "bytes follow the launch description")?;
        let mut texts = launch.jvm_options.iter().chain(&launch.main_module);
        let is_c_text = texts.all(|text| !text.contains('\0'));
        wire::ensure(is_c_text, "the launch description has a zero byte")?;
        Ok(launch)
    }

    /// None if it says nothing.
    pub(super) fn to_extension(&self) -> Option<Extension> {
        let mut body = Vec::new();
        wire::put_bytes(&mut body, self.main_module.as_deref().unwrap_or_default());
        body.put_u32(self.min_java_version.unwrap_or(0));
        body.put_u8(self.no_code_signers.into());
        wire::put_count(&mut body, self.jvm_options.len());
        for option in &self.jvm_options {
            wire::put_bytes(&mut body, option);
        }
        (*self != Self::default()).then(|| Extension {
            kind: LAUNCH,
            critical: true,
            body: body.into(),
        })
    }
}

impl Listing {
    /// Whether it has a say in which JVM boots, or how.
    pub(super) fn affects_boot(&self) -> bool {
        let roles = [Role::ModulePath, Role::Runtime, Role::StartupArchive];
        let mut members = self.members.iter();
        self.launch.main_module.is_some()
            || self.launch.min_java_version.is_some()
            || !self.launch.jvm_options.is_empty()
            || members.any(|member| roles.contains(&member.placement.role))
    }

    /// Refuses what would let a signer who is limited to some packages reach past them.
    pub(super) fn check_reach(&self, grant: &Grant, location: &Url) -> Result<()> {
        let options = (!self.launch.jvm_options.is_empty()).then_some("JVM options");
        let member = || {
            let mut placements = self.members.iter().map(|member| &member.placement);
            placements.find_map(|placement| match placement.role {
                Role::Runtime => Some("a Java runtime"),
                Role::StartupArchive => Some("a start-up archive"),
                // The policy judges entries by their paths, which a folder would change.
                Role::Files if !placement.path.is_empty() => Some("a folder of files"),
                _ => None,
            })
        };
        match options.or_else(member).filter(|_| grant.is_limited()) {
            None => Ok(()),
            Some(what) => Err(Error::new(
                ErrorKind::Untrusted,
                redacted(location),
                format_args!("has {what}, and its signer may supply only certain packages"),
                "ask the publisher for a vault without, or remove `packages` from the trust policy",
            )),
        }
    }
}
