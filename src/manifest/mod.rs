//! `META-INF/MANIFEST.MF` and signature files, read as `java.util.jar.Manifest` reads them.

mod parser;
#[cfg(test)]
mod tests;

use std::hash::BuildHasher;
use std::ops::Range;

use bytes::Bytes;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::limits::jar::MAX_MANIFEST_BYTES;
use crate::{Error, ErrorKind, Result};

/// Where a JAR keeps its manifest.
pub const MANIFEST_PATH: &str = "META-INF/MANIFEST.MF";

/// Positions in the bytes, the text or the list of attributes.
type Span = Range<u32>;

/// A parsed manifest. A signed JAR's has a section per file, so none gets an allocation of its own.
#[derive(Debug, Default)]
pub struct Manifest {
    bytes: Bytes,
    /// Every name and value, with continuation lines joined.
    text: String,
    attributes: Vec<(Span, Span)>,
    main: Section,
    sections: Vec<Section>,
    /// The last section of each name.
    by_name: HashTable<u32>,
    hasher: RandomState,
}

#[derive(Debug, Default)]
struct Section {
    name: Span,
    attributes: Span,
    /// With the blank line that ends it, as signatures digest it.
    bytes: Span,
    /// The section of the same name before this one. They count as one.
    earlier: Option<u32>,
    is_last: bool,
}

/// The attributes of the main section, or of all the sections with one name.
#[derive(Debug, Clone, Copy)]
pub struct Attributes<'a> {
    manifest: &'a Manifest,
    last: &'a Section,
}

impl<'a> Attributes<'a> {
    /// The value of an attribute, whose name may be in any letter case. The last one counts.
    pub fn get(&self, name: &str) -> Option<&'a str> {
        let found = self
            .last_first()
            .find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value)
    }

    /// Every name and value, from the last to the first, repeated names included.
    pub fn last_first(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let manifest = self.manifest;
        self.parts()
            .flat_map(|part| manifest.attributes[widen(&part.attributes)].iter().rev())
            .map(|(name, value)| (manifest.text(name), manifest.text(value)))
    }

    /// The bytes that a signature file digests for this section, in order.
    pub fn signed_bytes(&self) -> Vec<&'a [u8]> {
        let mut parts: Vec<_> = self.parts().map(|part| self.manifest.raw(part)).collect();
        parts.reverse();
        parts
    }

    fn parts(&self) -> impl Iterator<Item = &'a Section> + use<'a> {
        let sections = &self.manifest.sections;
        std::iter::successors(Some(self.last), |part| {
            Some(&sections[part.earlier? as usize])
        })
    }
}

impl Manifest {
    /// Parses a manifest. As in the JDK, a last line without a line ending does not count.
    pub fn parse(bytes: Bytes) -> Result<Self> {
        Self::check_size(bytes.len() as u64)?;
        let mut manifest = parser::parse(&bytes)?;
        manifest.bytes = bytes;
        manifest.index();
        Ok(manifest)
    }

    /// Refuses a manifest of this size, so that it need not be read first.
    pub fn check_size(size: u64) -> Result<()> {
        if size <= MAX_MANIFEST_BYTES {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::OverLimit,
            MANIFEST_PATH,
            format_args!("is over the limit of {MAX_MANIFEST_BYTES} bytes"),
            "split the JAR",
        ))
    }

    /// The bytes that it was parsed from.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The main section.
    pub fn main(&self) -> Attributes<'_> {
        self.view(&self.main)
    }

    /// The section with this `Name`.
    pub fn section(&self, name: &str) -> Option<Attributes<'_>> {
        let at = self.by_name.find(self.hasher.hash_one(name), |at| {
            self.text(&self.sections[*at as usize].name) == name
        })?;
        Some(self.view(&self.sections[*at as usize]))
    }

    /// The named sections, each name once.
    pub fn sections(&self) -> impl Iterator<Item = (&str, Attributes<'_>)> {
        let counted = self.sections.iter().filter(|section| section.is_last);
        counted.map(|section| (self.text(&section.name), self.view(section)))
    }

    /// Whether entries under `META-INF/versions` replace the others.
    pub fn is_multi_release(&self) -> bool {
        self.main()
            .get("Multi-Release")
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// A manifest of the main section and the packages' sections, which is all that class loading
    /// needs. It leaves out a signed JAR's digests.
    pub fn without_file_sections(&self) -> Vec<u8> {
        let is_package = |section: &&Section| self.text(&section.name).ends_with('/');
        let kept = std::iter::once(&self.main).chain(self.sections.iter().filter(is_package));
        kept.flat_map(|section| self.raw(section))
            .copied()
            .collect()
    }

    fn index(&mut self) {
        self.by_name = HashTable::with_capacity(self.sections.len());
        for position in 0..self.sections.len() as u32 {
            let name_at = |at: &u32| &self.text[widen(&self.sections[*at as usize].name)];
            let name = name_at(&position);
            let slot = self.by_name.entry(
                self.hasher.hash_one(name),
                |at| name_at(at) == name,
                |at| self.hasher.hash_one(name_at(at)),
            );
            let earlier = std::mem::replace(slot.or_insert(position).get_mut(), position);
            if earlier != position {
                self.sections[earlier as usize].is_last = false;
                self.sections[position as usize].earlier = Some(earlier);
            }
        }
    }

    fn view<'a>(&'a self, last: &'a Section) -> Attributes<'a> {
        Attributes {
            manifest: self,
            last,
        }
    }

    fn text(&self, span: &Span) -> &str {
        &self.text[widen(span)]
    }

    fn raw(&self, section: &Section) -> &[u8] {
        &self.bytes[widen(&section.bytes)]
    }
}

fn widen(span: &Span) -> Range<usize> {
    span.start as usize..span.end as usize
}
