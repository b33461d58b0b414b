//! `META-INF/MANIFEST.MF` (JAR File Specification, "Manifest Specification").

use bytes::Bytes;

use crate::{Error, ErrorKind, Result};

/// Where a JAR keeps its manifest.
pub const MANIFEST_PATH: &str = "META-INF/MANIFEST.MF";

/// A parsed manifest.
#[derive(Debug, Default)]
pub struct Manifest {
    main: Attributes,
    sections: foldhash::HashMap<String, Attributes>,
}

/// The attributes of one section.
#[derive(Debug, Default)]
pub struct Attributes(Vec<(String, String)>);

impl Attributes {
    /// The value of an attribute, whose name may be in any letter case.
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut last_first = self.0.iter().rev();
        last_first
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| &**value)
    }
}

impl Manifest {
    /// Parses a manifest.
    pub fn parse(bytes: Bytes) -> Result<Self> {
        let text = String::from_utf8_lossy(&bytes)
            .replace("\r\n", "\n")
            .replace("\n ", "");
        let mut sections = text.split("\n\n").map(|section| {
            let pairs = section.lines().filter(|line| !line.is_empty()).map(|line| {
                let (key, value) = line.split_once(": ").ok_or_else(|| {
                    Error::new(
                        ErrorKind::Damaged,
                        MANIFEST_PATH,
                        "has a line without a colon",
                        "rebuild the JAR",
                    )
                })?;
                Ok((key.to_owned(), value.to_owned()))
            });
            pairs.collect::<Result<_>>().map(Attributes)
        });
        let mut manifest = Self {
            main: sections.next().transpose()?.unwrap_or_default(),
            ..Self::default()
        };
        for section in sections {
            let section = section?;
            if let Some(name) = section.get("Name") {
                manifest.sections.insert(name.to_owned(), section);
            }
        }
        Ok(manifest)
    }

    /// The main section.
    pub fn main(&self) -> &Attributes {
        &self.main
    }

    /// The section with this `Name`.
    pub fn section(&self, name: &str) -> Option<&Attributes> {
        self.sections.get(name)
    }

    /// Whether entries under `META-INF/versions` replace the others.
    pub fn is_multi_release(&self) -> bool {
        self.main()
            .get("Multi-Release")
            .is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }
}
