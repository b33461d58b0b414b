//! What a member is for, and where it belongs.

use std::collections::BTreeSet;

use bytes::{Buf, BufMut};
use classvault::Root;

use super::header::is_plain_name;
use super::wire::{self, Parsed};
use super::{Extension, Platform};

/// A member of a vault, as a writer takes it and a reader gives it.
#[derive(Clone)]
pub struct VaultMember {
    /// Its name and entries.
    pub root: Root,
    /// What it is for.
    pub placement: Placement,
    /// The paths of the entries that have the execute bit.
    pub executables: BTreeSet<String>,
}

impl From<Root> for VaultMember {
    /// A member of the class path, on all platforms.
    fn from(root: Root) -> Self {
        Self {
            root,
            placement: Placement::default(),
            executables: BTreeSet::new(),
        }
    }
}

/// What a member is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A JAR or directory on the class path.
    #[default]
    ClassPath,
    /// A JAR or directory on the module path.
    ModulePath,
    /// Plain files of the application's home.
    Files,
    /// The files of a JRE or jlink image.
    Runtime,
    /// The files of an AOT cache or class-data archive.
    StartupArchive,
    /// A role from a later release, which this one has no use for. Its number is 5 or more.
    Unknown(u8),
}

/// The roles, by their numbers in the index.
const ROLES: [Role; 5] = [
    Role::ClassPath,
    Role::ModulePath,
    Role::Files,
    Role::Runtime,
    Role::StartupArchive,
];

impl Role {
    fn from_number(number: u8) -> Self {
        let known = ROLES.get(usize::from(number));
        known.copied().unwrap_or(Self::Unknown(number))
    }

    fn number(self) -> u8 {
        match self {
            Self::Unknown(number) => number,
            known => ROLES.iter().take_while(|role| **role != known).count() as u8,
        }
    }

    /// Whether each entry is a file of its own, whose path must then be safe on a disk.
    pub(super) fn holds_files(self) -> bool {
        matches!(self, Self::Files | Self::Runtime | Self::StartupArchive)
    }
}

/// A member's role, path and platform.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Placement {
    /// What it is for.
    pub role: Role,
    /// Where it lies below the application's home: `lib/a.jar` for a JAR, and `conf/` for a
    /// directory or a folder of files. If this is empty, a JAR goes by its name, and files lie in
    /// the home itself.
    pub path: String,
    /// The only platform that uses it.
    pub platform: Option<Platform>,
    /// What else is said of it.
    pub extensions: Vec<Extension>,
}

impl Placement {
    /// Whether a client on `platform` uses the member.
    pub fn is_for(&self, platform: &Platform) -> bool {
        self.platform.as_ref().is_none_or(|only| only == platform)
    }

    /// Whether an application starts without the member.
    pub(super) fn is_deferred(&self) -> bool {
        self.role == Role::StartupArchive
    }

    /// Whether some client does without the member.
    pub(super) fn is_optional(&self) -> bool {
        self.platform.is_some() || self.is_deferred()
    }

    pub(super) fn parse(input: &mut &[u8]) -> Parsed<Self> {
        let role = Role::from_number(input.try_get_u8()?);
        let path = wire::text(input)?.to_owned();
        let is_safe = path.is_empty() || is_relative_path(&path);
        wire::ensure(is_safe, "a member's path is not a plain relative path")?;
        Ok(Self {
            role,
            path,
            platform: Platform::parse(input)?,
            extensions: Extension::parse_all(input)?,
        })
    }

    pub(super) fn write(&self, output: &mut Vec<u8>) {
        output.put_u8(self.role.number());
        wire::put_bytes(output, &self.path);
        Platform::write(self.platform.as_ref(), output);
        Extension::write_all(&self.extensions, output);
    }
}

/// Whether a path stays below the folder that it is joined to.
pub(super) fn is_relative_path(path: &str) -> bool {
    path.split_terminator('/').all(is_plain_name) && !path.is_empty()
}
