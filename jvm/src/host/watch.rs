//! Following a file, a folder or a URL by looking at it again and again. Unlike notifications, that
//! also works on network file systems and through links that are switched.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::SystemTime;
use std::{fs, io, thread};

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Url};
use classvault_providers::location::local_path;
use pollster::block_on;

use super::bundle::{Bundle, Digest, Offer};
use super::error::{Refusal, Result};
use super::registry::{Change, Registry};
use super::{Event, PluginError, succession};

/// Loads what is at a location now, and leaves a thread to follow it until the host is closed.
pub(super) fn start(registry: &Arc<Registry>, location: &Url) -> Result<()> {
    let mut watch = Watch {
        registry: registry.clone(),
        location: location.clone(),
        folder: local_path(location).filter(|path| path.is_dir()),
        followed: BTreeMap::new(),
    };
    watch.look(true)?;
    if watch.folder.is_none()
        && let Some(error) = watch.followed.values().find_map(|it| it.refusal.clone())
    {
        return Err(error);
    }
    let (sender, closed) = mpsc::channel();
    let interval = registry.poll_interval;
    let follow = move || {
        while closed.recv_timeout(interval) == Err(mpsc::RecvTimeoutError::Timeout) {
            if let Err(error) = watch.look(false) {
                watch.refuse(&watch.location.clone(), error);
            }
        }
    };
    let spawned = thread::Builder::new()
        .name("classvault-watch".into())
        .spawn(follow);
    let remedy = "allow the process more threads";
    spawned.map_err(|error| Error::new(ErrorKind::Io, redacted(location), error, remedy))?;
    // `close` clears the senders after it has closed, so one is never left behind.
    let mut watchers = registry.watchers.lock();
    registry
        .serving
        .read()
        .as_ref()
        .ok_or_else(super::registry::closed)?;
    watchers.push(sender);
    Ok(())
}

struct Watch {
    registry: Arc<Registry>,
    location: Url,
    folder: Option<PathBuf>,
    followed: BTreeMap<Url, Followed>,
}

/// One file or URL.
#[derive(Default)]
struct Followed {
    /// The file at the last look, and when it was last read.
    seen: Option<Stamp>,
    read: Option<Stamp>,
    /// The release last tried, so that one that fails is not started again and again.
    tried: Option<Digest>,
    /// The plugin that it has supplied.
    plugin: Option<String>,
    /// A release that does not fit the other plugins yet, and may once one of them changes.
    waiting: Option<Arc<Bundle>>,
    /// The last that listeners were told, so that they hear it once.
    refusal: Option<PluginError>,
}

/// What changes when a file does. A missing file has nothing in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Copying can keep the size and time of modification, but not these.
    #[cfg(unix)]
    inode_and_change: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        fs::metadata(path).map_or(Self::default(), |file| Self {
            size: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode_and_change: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }
}

impl Watch {
    fn look(&mut self, is_first: bool) -> Result<()> {
        let locations = match &self.folder {
            Some(folder) => plugins_in(folder).map_err(|error| Error::io(folder, error))?,
            None => BTreeSet::from([self.location.clone()]),
        };
        self.followed.retain(|known, _| locations.contains(known));
        let mut has_news = false;
        for location in locations {
            match self.fetch_if_new(&location, is_first) {
                Ok(is_new) => has_news |= is_new,
                Err(error) => self.refuse(&location, error.into()),
            }
        }
        if has_news {
            self.apply_waiting();
        }
        Ok(())
    }

    fn fetch_if_new(&mut self, location: &Url, is_first: bool) -> classvault::Result<bool> {
        let followed = self.followed.entry(location.clone()).or_default();
        if let Some(path) = local_path(location) {
            let stamp = Some(Stamp::of(&path));
            // A file that differs from the last look may be half written.
            let is_at_rest = std::mem::replace(&mut followed.seen, stamp) == stamp || is_first;
            if !is_at_rest || std::mem::replace(&mut followed.read, stamp) == stamp {
                return Ok(false);
            }
            (followed.waiting, followed.refusal) = (None, None);
        } else if !is_first && location.fragment().is_some() {
            // What is pinned cannot change.
            return Ok(false);
        }
        let offer = block_on(Offer::fetch(&self.registry.opener, location, !is_first))?;
        let digest = offer.digest;
        if followed.read.is_none() && digest.is_some() && followed.tried == digest {
            // What had gone wrong is over, and is news again the next time.
            followed.refusal.take_if(|it| may_pass(it.error()));
            return Ok(false);
        }
        let bundle = self.registry.accept(offer);
        if !bundle.as_ref().is_err_and(may_pass) {
            (followed.tried, followed.refusal) = (digest, None);
        }
        followed.waiting = Some(bundle?);
        Ok(true)
    }

    /// Tries all waiting releases as one change, since they may need each other, and leaves out
    /// those that are to blame until the rest succeed.
    fn apply_waiting(&mut self) {
        let waiting = self.followed.values_mut().filter_map(|followed| {
            let bundle = followed.waiting.take()?;
            let names = followed.plugin.iter().chain([&bundle.name]);
            let serving = names
                .filter_map(|it| self.registry.generation(it).ok())
                .next();
            if serving
                .as_ref()
                .is_some_and(|it| it.bundle.digest == bundle.digest)
            {
                followed.plugin = Some(bundle.name.clone());
                return None;
            }
            let replaces = serving.map(|it| it.name().to_owned());
            Some(Change { bundle, replaces })
        });
        let mut waiting: Vec<_> = waiting.collect();
        waiting.sort_by_key(|it| std::cmp::Reverse(succession::age(&it.bundle)));
        loop {
            let mut newest = Vec::<Change>::new();
            for change in &waiting {
                if !newest.iter().any(|it| it.subject() == change.subject()) {
                    newest.push(change.clone());
                }
            }
            let Err(Refusal { subject, error }) = self.registry.apply(&newest) else {
                for Change { bundle, .. } in newest {
                    let followed = self.followed.entry(bundle.location.clone()).or_default();
                    (followed.plugin, followed.refusal) = (Some(bundle.name.clone()), None);
                }
                return;
            };
            let blamed = waiting.iter().position(|it| it.subject() == subject);
            let Change { bundle, .. } = waiting.remove(blamed.unwrap_or_default());
            if matches!(error.error().kind(), ErrorKind::Linkage(_)) {
                self.followed
                    .entry(bundle.location.clone())
                    .or_default()
                    .waiting = Some(bundle.clone());
            }
            self.refuse_as(&bundle.location, &subject, error);
        }
    }

    fn refuse(&mut self, location: &Url, error: PluginError) {
        let plugin = self.followed.get(location).and_then(|it| it.plugin.clone());
        self.refuse_as(location, &plugin.unwrap_or(redacted(location)), error);
    }

    fn refuse_as(&mut self, location: &Url, subject: &str, error: PluginError) {
        let last = &mut self.followed.entry(location.clone()).or_default().refusal;
        if last
            .as_ref()
            .is_none_or(|it| it.to_string() != error.to_string())
        {
            self.registry
                .surroundings
                .tell(Event::Refused(subject, &error));
        }
        // Without the exception, which would keep the failed generation's loader alive.
        *last = Some(error.error().clone().into());
    }
}

/// Whether the same release may yet arrive well, as after an outage or an unfinished upload.
fn may_pass(error: &Error) -> bool {
    use ErrorKind::{BadSignature, Damaged, Io, Unreachable};
    matches!(error.kind(), Unreachable | Io | BadSignature | Damaged)
}

/// Hidden files are left out, since tools write to those before renaming them.
fn plugins_in(folder: &Path) -> io::Result<BTreeSet<Url>> {
    let mut locations = BTreeSet::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        let name = file.file_name().to_string_lossy().to_lowercase();
        if !name.starts_with('.') && (name.ends_with(".vault") || name.ends_with(".jar")) {
            locations.extend(Url::from_file_path(file.path()));
        }
    }
    Ok(locations)
}
