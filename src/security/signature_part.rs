/// One of the two files that a JAR has for each signature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SignaturePart {
    /// The `.SF` file, with the manifest's digests.
    File,
    /// The `.RSA`, `.DSA` or `.EC` file, which signs that.
    Block,
}

impl SignaturePart {
    /// What the entry at a path is. As in the JDK, letter case does not matter, and the
    /// subdirectories of `META-INF` do not count.
    pub fn of(path: &str) -> Option<Self> {
        let (directory, name) = path.split_at_checked("META-INF/".len())?;
        if !directory.eq_ignore_ascii_case("META-INF/") || name.contains('/') {
            return None;
        }
        match &*name.rsplit_once('.')?.1.to_ascii_uppercase() {
            "SF" => Some(Self::File),
            "RSA" | "DSA" | "EC" => Some(Self::Block),
            _ => None,
        }
    }
}
