//! Format checking (JVMS 4.8): everything that can be judged from one class file alone.
//!
//! Where the JVMS and HotSpot differ, this follows HotSpot, which is lenient with old versions and
//! does not look inside the attributes that only reflection reads.

mod attributes;
mod class_attributes;
mod code;
mod flags;
mod grammar;
mod members;
mod pool;

use std::sync::Arc;

use bytes::Bytes;

use super::declaration::{Declaration, OBJECT, Span};
use super::{Fault, LinkageError};
use crate::classfile::{Access, ClassFile, ConstantPool, FormatError, decode, major_version};

/// From this version on, the minor version is zero unless preview features are used.
const PREVIEW_SINCE: u16 = major_version(12);

type Checked<T = ()> = Result<T, FormatError>;

/// Checks the class file of `name` for a JVM of the given release.
pub(crate) fn check(name: &str, bytes: &Bytes, release: u16) -> Result<Declaration, Arc<Fault>> {
    let malformed = |error| {
        Fault::new(
            LinkageError::ClassFormat,
            name,
            format_args!("class {name} is malformed: {error}"),
        )
    };
    let file = ClassFile::parse(bytes).map_err(malformed)?;
    if let Some(objection) = objection_to_version(&file, release) {
        let cause = format_args!("class {name} {objection}");
        return Err(Fault::new(
            LinkageError::UnsupportedClassVersion,
            name,
            cause,
        ));
    }
    if is_module(&file) {
        let cause = format_args!("{name} is a module, not a class");
        return Err(Fault::new(LinkageError::NoClassDefFound, name, cause));
    }
    Checker::new(&file, bytes).class().map_err(malformed)
}

/// The checks that HotSpot makes before it compares a class file's name with the expected one.
#[cold]
pub(crate) fn check_up_to_name(file: &ClassFile<'_>, bytes: &Bytes) -> Checked {
    if is_module(file) {
        return Ok(());
    }
    Checker::new(file, bytes).up_to_name().map(drop)
}

fn is_module(file: &ClassFile<'_>) -> bool {
    file.major_version() >= major_version(9) && file.access().has(Access::MODULE)
}

fn objection_to_version(file: &ClassFile<'_>, release: u16) -> Option<String> {
    Some(match (file.major_version(), file.minor_version()) {
        (major, _) if major > major_version(release) => {
            let needed = major - major_version(0);
            format!("needs Java {needed} (version {major}), but the JDK is {release}")
        }
        (PREVIEW_SINCE.., u16::MAX) => "uses preview features".to_owned(),
        (major @ ..45, minor) | (major @ PREVIEW_SINCE.., minor @ 1..) => {
            format!("has the invalid version {major}.{minor}")
        }
        _ => return None,
    })
}

struct Checker<'a> {
    bytes: &'a Bytes,
    file: &'a ClassFile<'a>,
    pool: &'a ConstantPool<'a>,
    /// For each constant, the roles in which its text has passed, so that it is scanned once.
    passed: Vec<pool::Passed>,
    /// How many entries the constants expect in `BootstrapMethods`.
    bootstrap_methods_needed: usize,
    variables: code::Variables,
}

impl<'a> Checker<'a> {
    fn new(file: &'a ClassFile<'a>, bytes: &'a Bytes) -> Self {
        Self {
            bytes,
            file,
            pool: file.pool(),
            passed: vec![pool::Passed::default(); file.pool().count().into()],
            bootstrap_methods_needed: 0,
            variables: code::Variables::default(),
        }
    }

    /// Whether the class file is of this Java release or a later one.
    fn since(&self, release: u16) -> bool {
        self.file.major_version() >= major_version(release)
    }

    fn span(&self, text: &[u8]) -> Span {
        Span::of(text, self.bytes)
    }

    /// Checks the constants, the class's flags and its name, and gives the flags.
    fn up_to_name(&mut self) -> Checked<Access> {
        self.constants()?;
        let at = self.file.header_offset();
        let access = self.class_flags(self.file.access(), at)?;
        let is_array = self.file.raw_name().starts_with(b"[");
        require(!is_array, at, "it has the name of an array")?;
        Ok(access)
    }

    fn class(mut self) -> Checked<Declaration> {
        let access = self.up_to_name()?;
        self.supertypes(access)?;
        Ok(Declaration {
            major_version: self.file.major_version(),
            access,
            name: self.span(self.file.raw_name()),
            superclass: self.file.raw_super_name().map(|name| self.span(name)),
            interfaces: self
                .file
                .raw_interfaces()
                .map(|name| self.span(name))
                .collect(),
            fields: self.fields()?,
            methods: self.methods()?,
            kin: self.class_attributes()?,
        })
    }

    fn supertypes(&self, access: Access) -> Checked {
        let (name, superclass) = (self.file.raw_name(), self.file.raw_super_name());
        let mut interfaces: Vec<_> = self.file.raw_interfaces().collect();
        interfaces.sort_unstable();
        let objection = if interfaces
            .iter()
            .chain(&superclass)
            .any(|name| name.starts_with(b"["))
        {
            "a supertype is an array".to_owned()
        } else if superclass.is_none() && name != OBJECT {
            "it has no superclass".to_owned()
        } else if access.has(Access::INTERFACE) && superclass != Some(OBJECT) {
            "it is an interface with a superclass other than Object".to_owned()
        } else if let Some(pair) = interfaces.windows(2).find(|pair| pair[0] == pair[1]) {
            format!("it lists the interface {} twice", decode(pair[0]))
        } else {
            return Ok(());
        };
        Err(FormatError::new(self.file.header_offset(), objection))
    }
}

/// Fails at `offset` unless the condition holds.
fn require(condition: bool, offset: usize, reason: &'static str) -> Checked {
    if condition {
        Ok(())
    } else {
        Err(FormatError::new(offset, reason))
    }
}
