//! What other classes need to know about a class, indexed for look-up.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use bytes::Bytes;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::classfile::Access;

pub(crate) const OBJECT: &[u8] = b"java/lang/Object";
pub(crate) const CONSTRUCTOR: &[u8] = b"<init>";
pub(crate) const CLASS_INITIALIZER: &[u8] = b"<clinit>";

/// One seed for all classes, so that a signature is hashed once for a whole hierarchy.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// A constant's text, as a place in the class file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    start: u32,
    length: u16,
}

impl Span {
    /// The place of `text`, which is part of the constant pool of `file`.
    pub fn of(text: &[u8], file: &[u8]) -> Self {
        let start = text.as_ptr().addr() - file.as_ptr().addr();
        Self {
            start: start as u32,
            length: text.len() as u16,
        }
    }

    #[inline]
    pub fn within(self, file: &[u8]) -> &[u8] {
        &file[self.start as usize..][..self.length.into()]
    }
}

/// The name and descriptor that identify a member within its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Signature<'a> {
    pub hash: u64,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

impl<'a> Signature<'a> {
    pub fn new(name: &'a [u8], descriptor: &'a [u8]) -> Self {
        let mut hasher = HASHER.build_hasher();
        hasher.write(name);
        hasher.write(descriptor);
        Self {
            hash: hasher.finish(),
            name,
            descriptor,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Declared {
    hash: u64,
    name: Span,
    descriptor: Span,
    access: Access,
}

impl Declared {
    #[inline]
    fn signature<'a>(&self, file: &'a [u8]) -> Signature<'a> {
        Signature {
            hash: self.hash,
            name: self.name.within(file),
            descriptor: self.descriptor.within(file),
        }
    }
}

/// The fields or the methods of one class, by position in the class file and by signature.
#[derive(Debug)]
pub(crate) struct MemberTable {
    file: Bytes,
    members: Vec<Declared>,
    positions: HashTable<u16>,
    /// The union of the members' flags, which lets most searches pass the class by.
    pub any_access: Access,
}

impl MemberTable {
    pub fn new(file: Bytes, capacity: usize) -> Self {
        Self {
            file,
            members: Vec::with_capacity(capacity),
            positions: HashTable::with_capacity(capacity),
            any_access: Access::default(),
        }
    }

    /// Adds a member whose signature lies in the file, unless there is one like it already.
    pub fn insert(&mut self, signature: Signature<'_>, access: Access) -> bool {
        let member = |position: &u16| &self.members[usize::from(*position)];
        let is_same = |position: &u16| member(position).signature(&self.file) == signature;
        let Entry::Vacant(place) = self
            .positions
            .entry(signature.hash, is_same, |p| member(p).hash)
        else {
            return false;
        };
        place.insert(self.members.len() as u16);
        self.any_access = self.any_access | access;
        self.members.push(Declared {
            hash: signature.hash,
            name: Span::of(signature.name, &self.file),
            descriptor: Span::of(signature.descriptor, &self.file),
            access,
        });
        true
    }

    #[inline]
    pub fn find(&self, signature: Signature<'_>) -> Option<u16> {
        let is_same = |position: &u16| self.signature(*position) == signature;
        self.positions.find(signature.hash, is_same).copied()
    }

    pub fn count(&self) -> u16 {
        self.members.len() as u16
    }

    #[inline]
    pub fn signature(&self, position: u16) -> Signature<'_> {
        self.members[usize::from(position)].signature(&self.file)
    }

    #[inline]
    pub fn access(&self, position: u16) -> Access {
        self.members[usize::from(position)].access
    }
}

/// A class that has passed the format checks.
#[derive(Debug)]
pub(crate) struct Declaration {
    pub major_version: u16,
    pub access: Access,
    pub name: Span,
    pub superclass: Option<Span>,
    pub interfaces: Vec<Span>,
    pub fields: MemberTable,
    pub methods: MemberTable,
    pub kin: Kin,
}

/// The other classes to which a class gives a special standing. The lists are sorted by name.
#[derive(Debug, Default)]
pub(crate) struct Kin {
    pub nest_host: Option<Span>,
    pub nest_members: Vec<Span>,
    /// Present if the class is sealed.
    pub permitted_subclasses: Option<Vec<Span>>,
}
