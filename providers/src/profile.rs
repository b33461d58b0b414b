//! Start-up profiles: the paths that an application reads, in the order of first use.

use std::path::Path;
use std::sync::Arc;

use classvault::limits::vault::MAX_PROFILE_BYTES;
use classvault::{
    ClassSource, Content, ContentStream, Entry, Error, ErrorKind, Manifest, Result, Root, Setting,
    Url, async_trait, text,
};
use foldhash::HashSet;
use parking_lot::Mutex;

use crate::atomic::{Access, AtomicFile};

const FIRST_LINE: &str = "# classvault profile 1";

/// Reads a profile: its first line, and then one path on each. Blank lines and comments are skipped.
pub fn read(path: &Path) -> Result<Vec<String>> {
    let bytes = text::read_small_file(path, MAX_PROFILE_BYTES)?;
    let text = text::decode(&bytes, path.display())?;
    let mut lines = text
        .split(['\r', '\n'])
        .map(str::trim)
        .filter(|line| !line.is_empty());
    if !lines
        .next()
        .is_some_and(|first| first.eq_ignore_ascii_case(FIRST_LINE))
    {
        let cause = format!("does not start with \"{FIRST_LINE}\"");
        return Err(Error::new(
            ErrorKind::Usage,
            path.display(),
            cause,
            "record one during a run",
        )
        .with_setting(Setting::RecordProfile));
    }
    Ok(lines
        .filter(|line| !line.starts_with('#'))
        .map(String::from)
        .collect())
}

/// Notes what is read from the roots that it watches. Clones share one record.
#[derive(Clone, Default)]
pub struct Recorder(Arc<Mutex<Record>>);

#[derive(Default)]
struct Record {
    seen: HashSet<String>,
    lines: String,
}

impl Recorder {
    /// The same root, with its reads recorded.
    pub fn watch(&self, root: Root) -> Root {
        Root {
            source: Arc::new(Watched {
                source: root.source,
                recorder: self.clone(),
            }),
            ..root
        }
    }

    /// Writes the profile so far.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = format!("{FIRST_LINE}\n{}", self.0.lock().lines);
        // It names entries, which an encrypted vault keeps private.
        AtomicFile::with(path, Access::Secret, text.as_bytes())?.replace()
    }

    fn note<T>(&self, path: &str, found: Option<T>) -> Option<T> {
        let mut record = self.0.lock();
        // Leaving out a path that fits no line costs only speed.
        if found.is_some()
            && !path.contains(char::is_control)
            && record.seen.insert(path.to_owned())
        {
            record.lines.extend([path, "\n"]);
        }
        found
    }
}

struct Watched {
    source: Arc<dyn ClassSource>,
    recorder: Recorder,
}

#[async_trait]
impl ClassSource for Watched {
    fn location(&self) -> &Url {
        self.source.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        Ok(self.recorder.note(path, self.source.read(path).await?))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        Ok(self.recorder.note(path, self.source.stream(path).await?))
    }

    async fn stream_from(&self, path: &str, position: u64) -> Result<Option<(u64, ContentStream)>> {
        let found = self.source.stream_from(path, position).await?;
        Ok(self.recorder.note(path, found))
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        self.source.entry(path).await
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        self.source.entries().await
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        self.source.paths()
    }

    fn directories(&self) -> classvault::Directories {
        self.source.directories()
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        self.source.manifest().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Vec<String>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read(file.path())
    }

    #[test]
    fn an_edited_profile_reads_like_a_recorded_one() {
        let edited = "\u{feff}\r\n# Classvault Profile 1\r\n\r\nb/B.class \r\n# later\r\na.txt";
        assert_eq!(parse(edited).unwrap(), ["b/B.class", "a.txt"]);
    }

    #[test]
    fn another_kind_of_list_is_refused() {
        assert_eq!(
            parse("java/lang/Object\n").unwrap_err().kind(),
            ErrorKind::Usage
        );
    }
}
