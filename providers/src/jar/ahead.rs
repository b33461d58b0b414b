//! Inflating and checking classes on another core, for a caller that reads them in the JAR's order.
//! A starting application reads in no such order, and then nothing is read that it did not ask for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use classvault::{ClassSource, Content, ContentStream, Entry, Manifest, Result, Url, async_trait};
use parking_lot::Mutex;
use pollster::block_on;

use super::Jar;

/// How many reads make a scan, how far it may skip, and how many supertypes may interrupt it.
const PATIENCE: usize = 16;
/// Entries for each task. Waking a thread costs about as much as reading one.
const BATCH: usize = 64;
/// About two batches wait at a time, so this bounds what is held to about 16 MiB.
const LARGEST_CLASS_BYTES: u64 = 128 << 10;

/// A JAR's checked view. What is read ahead has passed the same checks as what is asked for.
#[derive(Clone)]
pub(crate) struct ReadAhead(Arc<Shared>);

struct Shared {
    jar: Arc<Jar>,
    checked: Arc<dyn ClassSource>,
    scan: Mutex<Scan>,
    /// By position in the JAR.
    ready: Mutex<BTreeMap<usize, Content>>,
}

impl ReadAhead {
    pub fn new(jar: Arc<Jar>, checked: Arc<dyn ClassSource>) -> Self {
        Self(Arc::new(Shared {
            jar,
            checked,
            scan: Mutex::default(),
            ready: Mutex::default(),
        }))
    }

    fn take(&self, path: &str) -> Option<Content> {
        let position = self.0.jar.index.position(path)?;
        if let Some(batch) = self.0.scan.lock().follow(position) {
            let this = self.clone();
            rayon::spawn(move || this.fetch(batch));
        }
        self.0.ready.lock().remove(&position)
    }

    fn fetch(&self, batch: Range<usize>) {
        let Shared {
            jar,
            checked,
            scan,
            ready,
        } = &*self.0;
        let to_come = scan.lock().to_come();
        ready
            .lock()
            .retain(|position, _| to_come.contains(position));
        for (position, (path, record)) in batch.filter_map(|it| Some((it, jar.index.at(it)?))) {
            let is_wanted = path.ends_with(".class")
                && record.size <= LARGEST_CLASS_BYTES
                && scan.lock().to_come().contains(&position);
            // Whoever needs a bad entry meets the same error, and can report it.
            if is_wanted && let Ok(Some(content)) = block_on(checked.read(path)) {
                ready.lock().insert(position, content);
            }
        }
    }
}

/// The latest reads that went forward in small steps.
#[derive(Default)]
struct Scan {
    last: usize,
    length: usize,
    interruptions: usize,
    requested_to: usize,
}

impl Scan {
    /// Notes a read, and gives the positions to read ahead now.
    fn follow(&mut self, position: usize) -> Option<Range<usize>> {
        if !(self.last + 1..=self.last + PATIENCE).contains(&position) {
            self.interruptions += 1;
            if self.length < PATIENCE / 4 || self.interruptions > PATIENCE {
                *self = Self {
                    last: position,
                    ..Self::default()
                };
            }
            return None;
        }
        (self.last, self.length, self.interruptions) = (position, self.length + 1, 0);
        (self.length >= PATIENCE && self.requested_to < position + BATCH).then(|| {
            let start = self.requested_to.max(position + 1);
            self.requested_to = start + BATCH;
            start..self.requested_to
        })
    }

    /// The positions that it has requested and not yet passed.
    fn to_come(&self) -> Range<usize> {
        self.last..self.requested_to
    }
}

#[async_trait]
impl ClassSource for ReadAhead {
    fn location(&self) -> &Url {
        self.0.checked.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        match self.take(path) {
            Some(content) => Ok(Some(content)),
            None => self.0.checked.read(path).await,
        }
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        self.0.checked.stream(path).await
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        self.0.checked.entry(path).await
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        self.0.checked.entries().await
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        self.0.checked.paths()
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        self.0.checked.manifest().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::MemoryFile;
    use classvault::ErrorKind;
    use std::io::Write;

    fn batches(reads: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
        let mut scan = Scan::default();
        reads.into_iter().filter_map(|it| scan.follow(it)).collect()
    }

    #[test]
    fn a_scan_is_followed_through_gaps_and_supertypes() {
        let reads =
            (1..=50).flat_map(|step| [step * 2].into_iter().chain((step > 4).then_some(900)));
        assert_eq!(batches(reads), [33..97, 97..161, 161..225]);
    }

    #[test]
    fn scattered_reads_start_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        assert_eq!(batches((0..5000).map(|_| random.usize(..1000))), []);
    }

    #[test]
    fn a_damaged_class_is_never_held_and_fails_when_it_is_asked_for() {
        let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
        for number in 0..3 {
            let path = format!("{number}.class");
            let (mut entry, config) = archive.new_file(&*path).start().unwrap();
            let mut writer = config.wrap(&mut entry);
            write!(writer, "content {number}").unwrap();
            let (_, descriptor) = writer.finish().unwrap();
            entry.finish(descriptor).unwrap();
        }
        let mut bytes = archive.finish().unwrap();
        let at = bytes.windows(9).position(|it| it == b"content 1").unwrap();
        bytes[at] ^= 1;
        let file = MemoryFile::new(Url::parse("memory:/a.jar").unwrap(), bytes);
        let jar = Arc::new(block_on(Jar::open(Arc::new(file))).unwrap());
        let source = ReadAhead::new(jar.clone(), jar);

        source.0.scan.lock().requested_to = BATCH;
        source.fetch(0..BATCH);
        assert_eq!(Vec::from_iter(source.0.ready.lock().keys()), [&0, &2]);
        let read = |path| block_on(source.read(path));
        assert_eq!(read("1.class").unwrap_err().kind(), ErrorKind::Damaged);
        assert_eq!(read("2.class").unwrap().unwrap().bytes(), "content 2");
        assert!(!source.0.ready.lock().contains_key(&2));
    }
}
