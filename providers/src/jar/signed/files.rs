//! The files in `META-INF` that make up signatures.

use classvault::limits::jar::{MAX_SIGNATURE_BYTES, MAX_SIGNATURE_FILES};
use classvault::text::shown;
use classvault::{Bytes, ClassSource, Error, ErrorKind, MANIFEST_PATH, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Manifest,
    SignatureFile,
    Block,
}

impl Role {
    /// As in the JDK, letter case does not matter and subdirectories do not count.
    pub fn of(path: &str) -> Option<Self> {
        let (directory, name) = path.split_at_checked("META-INF/".len())?;
        if !directory.eq_ignore_ascii_case("META-INF/") || name.contains('/') {
            return None;
        }
        match &*name.rsplit_once('.')?.1.to_ascii_uppercase() {
            "SF" => Some(Self::SignatureFile),
            "RSA" | "DSA" | "EC" => Some(Self::Block),
            _ => path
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
        let [one, other] = [self, other].map(|it| it.path.rsplit_once('.').unwrap_or_default().0);
        one.eq_ignore_ascii_case(other)
    }
}

/// Reads the listed signature files and blocks.
pub async fn read(source: &dyn ClassSource, listed: &[(Role, String)]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    let mut size = 0;
    for (role, path) in listed.iter().filter(|(role, _)| *role != Role::Manifest) {
        let Some(content) = source.read(path).await? else {
            continue;
        };
        size += content.bytes().len() as u64;
        if files.len() == MAX_SIGNATURE_FILES || size > MAX_SIGNATURE_BYTES {
            return Err(Error::new(
                ErrorKind::OverLimit,
                shown(source.location()),
                format_args!(
                    "its signatures exceed {MAX_SIGNATURE_FILES} files or {MAX_SIGNATURE_BYTES} bytes"
                ),
                "remove those that are not needed",
            ));
        }
        files.push(File {
            role: *role,
            path: path.clone(),
            bytes: content.into_bytes(),
        });
    }
    Ok(files)
}
