use std::collections::BTreeMap;
use std::sync::Arc;

use classvault::limits::jar::MAX_CHECKSUM_LIST_BYTES;
use classvault::security::DigestAlgorithm::Sha256;
use classvault::text::{decode, redacted};
use classvault::{
    ClassSource, Content, ContentStream, Entry, Error, ErrorKind, Result, Url, async_trait,
};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::{excess_depth, is_plain};
use crate::jar::expected::{Expected, tampered};

const LIST: &str = "SHA256SUMS";
/// Sizes are not in the list, so listing a remote directory fetches this many files at once.
const AT_ONCE: usize = 8;

/// A directory that holds exactly what its `SHA256SUMS` file lists. Other files are absent, and a
/// listed file that is missing or changed is an error.
pub struct Pinned {
    source: Arc<dyn ClassSource>,
    digests: BTreeMap<String, [u8; 32]>,
}

impl Pinned {
    /// Reads the list, as `sha256sum` writes it, once `check` has accepted its location and bytes.
    pub async fn open(
        source: Arc<dyn ClassSource>,
        check: impl FnOnce(&Url, &[u8]) -> Result<()>,
    ) -> Result<Self> {
        let mut location = source.location().clone();
        location.set_path(&format!("{}{LIST}", location.path()));
        let failure = |kind, cause: &str| {
            let remedy = "write it with sha256sum, from within the directory";
            Error::new(kind, redacted(&location), cause, remedy)
        };
        let list = source.read(LIST).await?;
        let list = list.ok_or_else(|| failure(ErrorKind::Io, "does not exist"))?;
        if list.bytes().len() as u64 > MAX_CHECKSUM_LIST_BYTES {
            let cause = format!("is over the limit of {MAX_CHECKSUM_LIST_BYTES} bytes");
            return Err(failure(ErrorKind::OverLimit, &cause));
        }
        check(&location, list.bytes())?;
        let digests = parse(decode(list.bytes(), redacted(&location))?).map_err(|line| {
            let cause = format!("line {line} is not the one digest of a path within the directory");
            failure(ErrorKind::Damaged, &cause)
        })?;
        if digests.is_empty() {
            return Err(failure(ErrorKind::Damaged, "lists no file"));
        }
        Ok(Self { source, digests })
    }

    fn expect(digest: &[u8; 32]) -> Expected {
        let mut expected = Expected::default();
        expected.add(Sha256, digest.to_vec());
        expected
    }

    fn missing(&self, path: &str) -> Error {
        tampered(path, format_args!("is listed in {LIST}, but missing"))
            .within(redacted(self.location()))
    }
}

/// The error is the number of a bad line.
fn parse(text: &str) -> Result<BTreeMap<String, [u8; 32]>, usize> {
    let mut digests = BTreeMap::new();
    for (number, line) in (1_usize..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let line = line.trim_ascii();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (digest, path) = parse_line(line).ok_or(number)?;
        // A list cannot hold its own digest, though the usual commands write a line for it.
        if path == LIST {
            continue;
        }
        if digests.insert(path, digest).is_some_and(|it| it != digest) {
            return Err(number);
        }
    }
    Ok(digests)
}

fn parse_line(line: &str) -> Option<([u8; 32], String)> {
    // A leading backslash says that the name has escapes.
    let escaped = line.strip_prefix('\\');
    let (digits, path) = columns(escaped.unwrap_or(line))?;
    let mut digest = [0; 32];
    hex::decode_to_slice(digits, &mut digest).ok()?;
    let mut path = path.strip_prefix("./").unwrap_or(path).to_owned();
    if escaped.is_some() {
        let unescape = |part: &str| part.replace("\\n", "\n").replace("\\r", "\r");
        path = Vec::from_iter(path.split("\\\\").map(unescape)).join("\\");
    }
    (is_plain(&path) && excess_depth(&path).is_none()).then_some((digest, path))
}

/// `DIGEST  path`, or `SHA256 (path) = DIGEST` as BSD's tools and `openssl dgst` write it.
fn columns(line: &str) -> Option<(&str, &str)> {
    let mut tags = ["SHA256 (", "SHA256(", "SHA2-256("].into_iter();
    if let Some(rest) = tags.find_map(|tag| line.strip_prefix(tag)) {
        let (path, digits) = rest.rsplit_once(')')?;
        return Some((digits.trim_start().strip_prefix("= ")?, path));
    }
    let (digits, rest) = line.split_once(' ')?;
    Some((digits, rest.strip_prefix([' ', '*']).unwrap_or(rest)))
}

#[async_trait]
impl ClassSource for Pinned {
    fn location(&self) -> &Url {
        self.source.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        let Some(digest) = self.digests.get(path) else {
            return Ok(None);
        };
        let content = self.source.read(path).await?;
        let content = content.ok_or_else(|| self.missing(path))?;
        Self::expect(digest).check(&*self.source, path, content.bytes())?;
        Ok(Some(content))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        let Some(digest) = self.digests.get(path) else {
            return Ok(None);
        };
        let stream = Self::expect(digest).stream(&*self.source, path).await?;
        stream.ok_or_else(|| self.missing(path)).map(Some)
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        if !self.digests.contains_key(path) {
            return Ok(None);
        }
        let entry = self.source.entry(path).await?;
        entry.ok_or_else(|| self.missing(path)).map(Some)
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        let lookups = Vec::from_iter(self.digests.keys().map(|path| self.entry(path)));
        let found: Vec<_> = stream::iter(lookups)
            .buffered(AT_ONCE)
            .try_collect()
            .await?;
        Ok(found.into_iter().flatten().collect())
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.digests.keys().map(String::as_str)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_as_sha256sum_writes_them_on_any_system() {
        let digest = "Ab".repeat(32);
        let text = format!(
            "{digest}  ./p/a b \r\n\r\n{digest} *c\n\\{digest}  d\\\\n\\n\n{digest}  {LIST}"
        );
        let paths = Vec::from_iter(parse(&text).unwrap().into_keys());
        assert_eq!(paths, ["c", "d\\n\n", "p/a b"]);
    }

    #[test]
    fn lists_are_read_as_openssl_and_editors_write_them() {
        let digest = "ab".repeat(32);
        let text = format!("# files\rSHA256 (a (1)) = {digest}\r  SHA2-256(./b)= {digest} \n");
        assert_eq!(
            Vec::from_iter(parse(&text).unwrap().into_keys()),
            ["a (1)", "b"]
        );
    }

    #[test]
    fn a_line_that_leaves_the_directory_or_contradicts_another_is_refused() {
        let [one, other] = ["0", "1"].map(|digit| digit.repeat(64));
        let deep = "a/".repeat(300) + "b";
        for path in ["../a", "/a", "p//a", "p/", "first", &deep] {
            assert_eq!(
                parse(&format!("{one}  first\n{other}  {path}\n")),
                Err(2),
                "{path}"
            );
        }
    }
}
