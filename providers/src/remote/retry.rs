//! Which server to ask next, and when to stop asking.

use std::time::Duration;

use classvault::limits::network::{
    FIRST_RETRY_PAUSE, MAX_ATTEMPTS, MAX_ATTEMPTS_WITH_CACHE, MAX_RETRY_PAUSE,
};
use classvault::{Error, ErrorKind, Result, Url};
use tokio::time::{Instant, sleep};

use super::RemoteOptions;
use super::address::on_mirror;
use super::failure::Failure;

/// A file's own server and its mirrors, asked in turn. Retries are bounded by count and by time.
#[derive(Clone)]
pub struct Servers {
    location: Url,
    urls: Vec<Url>,
    current: usize,
    /// How long one server may take to answer.
    pub reply_timeout: Duration,
    max_rounds: u32,
    max_time: Duration,
    streak: Option<Streak>,
}

/// The failures since the last progress.
#[derive(Clone)]
struct Streak {
    since: Instant,
    count: u32,
    /// What to report: the own server's failure, if it has had one.
    error: Error,
    retry_after: Duration,
}

impl Servers {
    pub fn new(options: &RemoteOptions, url: &Url, mirrors: &[Url]) -> Self {
        let copies = mirrors.iter().map(|mirror| on_mirror(url, mirror));
        let mut servers = Self {
            location: url.clone(),
            urls: [url.clone()].into_iter().chain(copies).collect(),
            current: 0,
            reply_timeout: Duration::ZERO,
            max_rounds: 0,
            max_time: Duration::ZERO,
            streak: None,
        };
        servers.persist(options);
        servers
    }

    /// Gives up late, because nothing else can supply the bytes.
    pub fn persist(&mut self, options: &RemoteOptions) {
        self.reply_timeout = options.stall_timeout;
        self.max_rounds = MAX_ATTEMPTS;
        self.max_time = options.stall_timeout.saturating_mul(self.count() + 1);
    }

    /// Gives up early, because there is a cached copy.
    pub fn hurry(&mut self, options: &RemoteOptions) {
        self.reply_timeout = options.patience / self.count();
        self.max_rounds = MAX_ATTEMPTS_WITH_CACHE;
        self.max_time = options.patience;
    }

    fn count(&self) -> u32 {
        self.urls.len() as u32
    }

    /// The URL that the user gave.
    pub fn location(&self) -> &Url {
        &self.location
    }

    pub fn current(&self) -> &Url {
        &self.urls[self.current]
    }

    pub fn on_mirror(&self) -> bool {
        self.current > 0
    }

    /// Each server with no other to turn to.
    pub fn each_alone(&self) -> Vec<Self> {
        let alone = |url: &Url| Self {
            urls: vec![url.clone()],
            current: 0,
            streak: None,
            ..self.clone()
        };
        self.urls.iter().map(alone).collect()
    }

    pub fn progressed(&mut self) {
        self.streak = None;
    }

    /// Moves on to the next server, pausing once all have failed, or gives up. Only the file's own
    /// server can refuse it: a mirror that does is just another that failed.
    pub async fn failed(&mut self, failure: Failure, began: Instant) -> Result<()> {
        let servers = self.count();
        let kind = failure.error.kind();
        if kind == ErrorKind::Replaced || !self.on_mirror() && kind != ErrorKind::Unreachable {
            return Err(failure.error);
        }
        let streak = self.streak.get_or_insert_with(|| Streak {
            since: began,
            count: 0,
            error: failure.error.clone(),
            retry_after: Duration::ZERO,
        });
        if self.current == 0 {
            streak.error = failure.error;
        }
        streak.count += 1;
        streak.retry_after = streak
            .retry_after
            .max(failure.retry_after.unwrap_or_default());
        self.current = (self.current + 1) % self.urls.len();
        if !streak.count.is_multiple_of(servers) {
            return Ok(());
        }
        let rounds = streak.count / servers;
        let backoff = MAX_RETRY_PAUSE.min(FIRST_RETRY_PAUSE * (1 << (rounds - 1)));
        // The jitter keeps clients that failed together from returning together.
        let pause = std::mem::take(&mut streak.retry_after)
            .saturating_add(backoff.mul_f32(0.5 + fastrand::f32() / 2.0));
        if rounds >= self.max_rounds
            || pause >= self.max_time.saturating_sub(streak.since.elapsed())
        {
            return Err(streak.error.clone());
        }
        sleep(pause).await;
        Ok(())
    }
}
