//! The files in `META-INF` that make up signatures.

use classvault::limits::jar::{MAX_MANIFEST_BYTES, MAX_SIGNATURE_FILES, MAX_SIGNATURE_FILES_BYTES};
use classvault::security::SignaturePart;
use classvault::text::redacted;
use classvault::{Bytes, ClassSource, Error, ErrorKind, MANIFEST_PATH, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Manifest,
    SignatureFile,
    Block,
}

impl Role {
    pub fn of(path: &str) -> Option<Self> {
        match SignaturePart::of(path) {
            Some(SignaturePart::File) => Some(Self::SignatureFile),
            Some(SignaturePart::Block) => Some(Self::Block),
            None => path
                .eq_ignore_ascii_case(MANIFEST_PATH)
                .then_some(Self::Manifest),
        }
    }
}

/// The paths that have a role, in the source's order. There are none if nothing is signed.
pub async fn list(source: &dyn ClassSource) -> Result<Vec<(Role, String)>> {
    let with_role = |path: &str| Some((Role::of(path)?, path.to_owned()));
    let known = source
        .paths()
        .map(|all| all.filter_map(with_role).collect());
    let mut found: Vec<_> = match known {
        Some(found) => found,
        None => {
            let entries = source.entries().await?;
            entries
                .iter()
                .filter_map(|it| with_role(&it.path))
                .collect()
        }
    };
    if found.iter().all(|(role, _)| *role == Role::Manifest) {
        found.clear();
    }
    Ok(found)
}

pub struct File {
    pub role: Role,
    pub path: String,
    pub bytes: Bytes,
}

impl File {
    /// Whether the two have the same name before the extension.
    pub fn pairs_with(&self, other: &Self) -> bool {
        are_a_pair(&self.path, &other.path)
    }
}

fn are_a_pair(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|it| it.rsplit_once('.').unwrap_or_default().0);
    one.eq_ignore_ascii_case(other)
}

/// Reads the listed signature files and blocks.
pub async fn read(source: &dyn ClassSource, listed: &[(Role, String)]) -> Result<Vec<File>> {
    let over_limit = |limit: String| {
        let cause = format!("its signatures are over the limit of {limit}");
        let remedy = "remove those that are not needed, or split the JAR";
        Error::new(
            ErrorKind::OverLimit,
            redacted(source.location()),
            cause,
            remedy,
        )
    };
    let wanted = Vec::from_iter(listed.iter().filter(|(role, _)| *role != Role::Manifest));
    if wanted.len() > MAX_SIGNATURE_FILES {
        return Err(over_limit(format!("{MAX_SIGNATURE_FILES} files")));
    }
    let (mut files, mut total) = (Vec::new(), 0);
    for (role, path) in &wanted {
        let size = source.entry(path).await?.map_or(0, |entry| entry.size);
        if size > MAX_MANIFEST_BYTES {
            return Err(over_limit(format!("{MAX_MANIFEST_BYTES} bytes in a file")));
        }
        // Each block parses its signature file anew, and letter case lets many blocks share one.
        let blocks = wanted.iter().filter(|(other_role, other)| {
            (*role, *other_role) == (Role::SignatureFile, Role::Block) && are_a_pair(path, other)
        });
        total += size * blocks.count().max(1) as u64;
        if total > MAX_SIGNATURE_FILES_BYTES {
            return Err(over_limit(format!("{MAX_SIGNATURE_FILES_BYTES} bytes")));
        }
        files.extend(source.read(path).await?.map(|content| File {
            role: *role,
            path: path.clone(),
            bytes: content.into_bytes(),
        }));
    }
    Ok(files)
}
