//! The values of a [`Config`](super::Config) that serde has no form for.

use std::path::{Path, PathBuf};

use classvault::Result;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

/// A certificate, policy or key: a file's path, or what such a file would hold.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a path, { text = \"…\" } or { hex = \"…\" }"
)]
pub enum Input {
    /// A file.
    File(PathBuf),
    /// PEM or TOML text.
    Text {
        /// The text.
        text: String,
    },
    /// Any bytes.
    Bytes {
        /// The bytes, which are written in hexadecimal.
        #[serde(with = "hex")]
        hex: Vec<u8>,
    },
}

impl Input {
    /// Its path, if it is a file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Text { .. } | Self::Bytes { .. } => None,
        }
    }

    /// Its bytes, and what errors call it as a value of `key`.
    pub fn read(&self, key: &str) -> Result<(Zeroizing<Vec<u8>>, String)> {
        let bytes = match self {
            Self::File(path) => return Ok((crate::keys::read(path)?, path.display().to_string())),
            Self::Text { text } => text.as_bytes(),
            Self::Bytes { hex } => hex,
        };
        Ok((bytes.to_vec().into(), format!("the content given as {key}")))
    }
}

/// Arguments as strings. serde would write an `OsString` as its platform's code units.
pub mod os_texts {
    use std::ffi::OsString;
    use std::path::Path;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(texts: &[OsString], output: S) -> Result<S::Ok, S::Error> {
        output.collect_seq(texts.iter().map(Path::new))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<OsString>, D::Error> {
        Ok(Vec::<String>::deserialize(input)?
            .into_iter()
            .map(Into::into)
            .collect())
    }
}
