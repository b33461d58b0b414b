//! Following a file, a folder or a URL by polling it. Unlike notifications, that also works on
//! network file systems and through links that are switched.
//!
//! The thread that polls runs no plugin's code: each attempt to start one has a thread of its own.

mod followed;
mod queue;
mod retry;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Url};
use classvault_providers::location::local_path;
use parking_lot::Mutex;

use super::change::{Change, Intent};
use super::error::{Refusal, Result, closed};
use super::registry::Registry;
use super::verification::{FetchedPlugin, Origin};
use super::{Cause, Event, PluginError, Subject, update_rules};
use followed::{Followed, Stamp, plugins_in};
use queue::{Queue, Verdict};
use retry::Retry;

/// Plugins start in turn, so that their order is the same in every run, unless one takes longer.
const TURN: Duration = Duration::from_secs(1);
/// How long the caller waits for a folder's plugins while none of them finishes starting.
const FIRST_START_WAIT: Duration = Duration::from_secs(20);

/// Loads what is at a location now, and leaves a thread to follow it until the host is closed.
pub(super) fn start(registry: &Arc<Registry>, location: &Url) -> Result<()> {
    let (sender, messages) = mpsc::channel();
    let closing = sender.clone();
    registry.on_close(move || drop(closing.send(Message::Closed)))?;
    let mut watch = Watch {
        registry: registry.clone(),
        location: location.clone(),
        folder: local_path(location).filter(|path| path.is_dir()),
        is_first: true,
        followed: BTreeMap::new(),
        queue: Queue::default(),
        turn_began: None,
        sender,
        messages,
    };
    watch.poll()?;
    watch.work(FIRST_START_WAIT)?;
    if watch.folder.is_none()
        && let Some(error) = watch.followed.values().find_map(|it| it.refusal.clone())
    {
        return Err(error.into());
    }
    watch.is_first = false;
    spawn("classvault-watch", location, move || {
        while watch.work(watch.registry.poll_interval).is_ok() {
            if let Err(error) = watch.poll() {
                watch.refuse_location(&watch.location.clone(), error);
            }
        }
    })
}

enum Message {
    Tried(Vec<Change>, Result<(), Refusal>),
    Closed,
}

struct Watch {
    registry: Arc<Registry>,
    location: Url,
    folder: Option<PathBuf>,
    /// Whether the caller is still waiting.
    is_first: bool,
    followed: BTreeMap<Url, Followed>,
    queue: Queue,
    /// When the attempt began that the next one is waiting for.
    turn_began: Option<Instant>,
    sender: Sender<Message>,
    messages: Receiver<Message>,
}

impl Watch {
    fn poll(&mut self) -> Result<()> {
        let locations = match &self.folder {
            Some(folder) => plugins_in(folder).map_err(|error| Error::io(folder, error))?,
            None => BTreeSet::from([self.location.clone()]),
        };
        self.followed.retain(|known, _| locations.contains(known));
        self.queue.withdraw(|known| !locations.contains(known));
        for location in locations {
            if let Err(error) = self.queue_if_new(&location) {
                self.refuse_location(&location, error.into());
            }
        }
        self.queue_retries();
        Ok(())
    }

    fn queue_retries(&mut self) {
        let registry = &self.registry;
        let serving =
            |change: &Change| Some(registry.generation(change.subject()).ok()?.plugin.clone());
        let is_pointless = |change: &Change| match serving(change) {
            Some(serving) => {
                serving.digest.is_some() && serving.digest == change.plugin.digest
                    || update_rules::check(&serving, &change.plugin, &registry.opener.trust)
                        .is_err()
            }
            None => change.intent.replaces().is_some(),
        };
        for followed in self.followed.values_mut() {
            if let Some(change) = followed.retry.take_due(is_pointless) {
                let is_first_load = serving(&change).is_none();
                self.queue.add(change, is_first_load);
            }
        }
    }

    fn queue_if_new(&mut self, location: &Url) -> classvault::Result<()> {
        let followed = self.followed.entry(location.clone()).or_default();
        if let Some(path) = local_path(location) {
            if !followed.is_due(Stamp::of(&path), self.is_first) {
                return Ok(());
            }
            self.queue.withdraw(|it| it == location);
        } else if !self.is_first && location.fragment().is_some() {
            // What is pinned cannot change.
            return Ok(());
        }
        let (opener, origin) = (&self.registry.opener, Origin::Location(location.clone()));
        let (cell, attempted) = (Mutex::new(followed), Mutex::new(None));
        let verify = |fetched: FetchedPlugin| {
            if let Some(verdict) = cell.lock().earlier_verdict(fetched.digest) {
                return verdict.map(|()| None);
            }
            *attempted.lock() = Some(fetched.digest);
            self.registry.verify(fetched).map(Some)
        };
        let plugin = FetchedPlugin::fetch(opener, &origin, !self.is_first, verify);
        let followed = cell.into_inner();
        if let Some(digest) = attempted.into_inner() {
            followed.verified(digest, plugin.as_ref().err());
        }
        let Some(plugin) = plugin? else {
            return Ok(());
        };
        // A folder may hold other ZIP files, such as backups.
        let is_zip = location.path().to_lowercase().ends_with(".zip");
        if is_zip && self.folder.is_some() && !plugin.has_plugin_id {
            return Ok(());
        }
        let mut names = followed.plugin.iter().chain(Some(&plugin.name));
        let serving = names.find_map(|it| Some(self.registry.generation(it).ok()?.plugin.clone()));
        let intent = match &serving {
            Some(serving) if serving.digest == plugin.digest => {
                followed.plugin = Some(plugin.name.clone());
                return Ok(());
            }
            Some(serving) => Intent::Update(serving.name.clone()),
            None => Intent::LoadOrUpdate,
        };
        followed.retry = Retry::of(&plugin);
        let cause = Cause::Watch;
        self.queue.add(
            Change {
                plugin,
                intent,
                cause,
            },
            serving.is_none(),
        );
        Ok(())
    }

    /// Tries the queued releases for this long. While the caller is waiting, it ends when all are
    /// done, and counts from the last that was. It fails when the host is closed.
    fn work(&mut self, period: Duration) -> Result<()> {
        let mut began = Instant::now();
        loop {
            self.turn_began.take_if(|began| began.elapsed() >= TURN);
            if self.turn_began.is_none() {
                if let Some(group) = self.queue.start_next() {
                    self.attempt(group);
                    continue;
                }
                while let Some((change, error)) = self.queue.next_unfit() {
                    self.refuse(change.plugin.location(), &change.as_refused(), error);
                }
                if self.is_first && !self.queue.is_starting() {
                    return Ok(());
                }
            }
            let rest = period.saturating_sub(began.elapsed());
            let turn = self.turn_began.map(|it| TURN.saturating_sub(it.elapsed()));
            match self.messages.recv_timeout(rest.min(turn.unwrap_or(rest))) {
                Ok(Message::Closed) => return Err(closed()),
                Ok(Message::Tried(group, outcome)) => {
                    self.registry.check_open()?;
                    self.finish(group, outcome);
                    if self.is_first {
                        began = Instant::now();
                    }
                }
                Err(_) if began.elapsed() >= period => return Ok(()),
                Err(_) => {}
            }
        }
    }

    fn attempt(&mut self, group: Vec<Change>) {
        let (registry, sender, tried) = (self.registry.clone(), self.sender.clone(), group.clone());
        let apply = move || {
            let (outcome, leaving) = match registry.apply(&tried) {
                Ok(leaving) => (Ok(()), leaving),
                Err(refusal) => (Err(refusal), Vec::new()),
            };
            // A watch that has ended has no use for the outcome.
            let _ = sender.send(Message::Tried(tried, outcome));
            // This runs their `stop`, which the watch need not wait for.
            drop(leaving);
        };
        self.turn_began = Some(Instant::now());
        if self.is_first && self.folder.is_none() {
            // The caller asked for this one plugin, as in a load.
            apply();
        } else if let Err(error) = spawn("classvault-start", &self.location, apply) {
            let refusal = Refusal::of(group[0].subject(), error);
            self.finish(group, Err(refusal));
        }
    }

    fn finish(&mut self, group: Vec<Change>, outcome: Result<(), Refusal>) {
        self.turn_began = None;
        match self.queue.finish(group, outcome) {
            Verdict::Serving(group) => {
                for Change { plugin, .. } in group {
                    let followed = self.followed.entry(plugin.location().clone()).or_default();
                    (followed.plugin, followed.refusal) = (Some(plugin.name.clone()), None);
                }
            }
            Verdict::Refused(change, error) => {
                let location = change.plugin.location();
                let retry = &mut self.followed.entry(location.clone()).or_default().retry;
                if retry.failed(&change, &error, self.registry.poll_interval) {
                    self.refuse(location, &change.as_refused(), error);
                }
            }
            Verdict::Retry(group) => self.attempt(group),
            Verdict::Waiting => {}
        }
    }

    fn refuse_location(&mut self, location: &Url, error: PluginError) {
        let plugin = self.followed.get(location).and_then(|it| it.plugin.clone());
        let subject = Subject::unverified(plugin.as_deref(), location, Cause::Watch);
        self.refuse(location, &subject, error);
    }

    fn refuse(&mut self, location: &Url, subject: &Subject, error: PluginError) {
        let followed = self.followed.entry(location.clone()).or_default();
        if followed.refuse(&error) {
            self.registry.context.emit(Event::Refused(subject, &error));
        }
    }
}

fn spawn(name: &str, location: &Url, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = thread::Builder::new().name(name.into()).spawn(work);
    let remedy = "allow the process more threads";
    spawned.map_err(|error| Error::new(ErrorKind::Io, redacted(location), error, remedy))?;
    Ok(())
}
