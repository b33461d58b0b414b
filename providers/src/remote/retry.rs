//! Which server to ask next, and when to stop asking.

use std::time::Duration;

use classvault::limits::network::{
    FIRST_RETRY_PAUSE, MAX_ATTEMPTS, MAX_ATTEMPTS_WITH_CACHE, MAX_RETRY_PAUSE,
};
use classvault::{Error, ErrorKind, Result, Url};
use tokio::time::{Instant, sleep};

use super::RemoteOptions;
use super::address::on_mirror;

/// How hard a download is tried.
#[derive(Clone, Copy)]
pub struct RetryPolicy {
    /// How long one server may take to answer.
    pub reply_timeout: Duration,
    max_rounds: u32,
    /// How many such timeouts there is time for, once each server has had one.
    spare_timeouts: u32,
}

impl RetryPolicy {
    /// Gives up late, because nothing else can supply the bytes.
    pub fn persistent(options: &RemoteOptions) -> Self {
        Self {
            reply_timeout: options.stall_timeout,
            max_rounds: MAX_ATTEMPTS,
            spare_timeouts: 1,
        }
    }

    /// Gives up early, because there is a cached copy.
    pub fn brief(reply_timeout: Duration) -> Self {
        Self {
            reply_timeout,
            max_rounds: MAX_ATTEMPTS_WITH_CACHE,
            spare_timeouts: 0,
        }
    }

    /// How long this many servers may go without progress.
    pub fn max_time(&self, servers: usize) -> Duration {
        let timeouts = servers as u32 + self.spare_timeouts;
        self.reply_timeout.saturating_mul(timeouts)
    }
}

/// The pause after this many failures. The jitter keeps clients that failed together from
/// returning together.
pub fn back_off(failures: u32, longest: Duration) -> Duration {
    let doubled = FIRST_RETRY_PAUSE.saturating_mul(2_u32.saturating_pow(failures - 1));
    longest.min(doubled).mul_f32(0.5 + fastrand::f32() / 2.0)
}

/// A file's own server and its mirrors, asked in turn. Retries are bounded by count and by time.
#[derive(Clone)]
pub struct Servers {
    location: Url,
    urls: Vec<Url>,
    /// Which of them is the file's own.
    own: usize,
    current: usize,
    pub policy: RetryPolicy,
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
    pub fn new(url: &Url, mirrors: &[Url], policy: RetryPolicy) -> Self {
        let copies = mirrors.iter().map(|mirror| on_mirror(url, mirror));
        Self {
            location: url.clone(),
            urls: [url.clone()].into_iter().chain(copies).collect(),
            own: 0,
            current: 0,
            policy,
            streak: None,
        }
    }

    /// The URL that the user gave.
    pub fn location(&self) -> &Url {
        &self.location
    }

    pub fn current(&self) -> &Url {
        &self.urls[self.current]
    }

    pub fn on_mirror(&self) -> bool {
        self.current != self.own
    }

    /// Asks `copy` first from now on, as one more mirror.
    pub fn prefer(&mut self, copy: Url) {
        self.urls.insert(0, copy);
        (self.own, self.current) = (self.own + 1, 0);
    }

    /// Each server with no other to turn to, the file's own first.
    pub fn each_alone(&self) -> Vec<Self> {
        let alone = |url: &Url| Self {
            location: self.location.clone(),
            ..Self::new(url, &[], self.policy)
        };
        let (preferred, others) = self.urls.split_at(self.own);
        others.iter().chain(preferred).map(alone).collect()
    }

    pub fn progressed(&mut self) {
        self.streak = None;
    }

    /// Moves on to the next server, pausing once all have failed, or gives up. Only the file's own
    /// server can refuse it: a mirror that does is just another that failed.
    pub async fn failed(
        &mut self,
        error: Error,
        retry_after: Duration,
        began: Instant,
    ) -> Result<()> {
        let (servers, kind) = (self.urls.len(), error.kind());
        let is_own = !self.on_mirror();
        if kind == ErrorKind::Replaced || is_own && kind != ErrorKind::Unreachable {
            return Err(error);
        }
        let streak = self.streak.get_or_insert_with(|| Streak {
            since: began,
            count: 0,
            error: error.clone(),
            retry_after: Duration::ZERO,
        });
        if is_own {
            streak.error = error;
        }
        streak.count += 1;
        streak.retry_after = streak.retry_after.max(retry_after);
        self.current = (self.current + 1) % servers;
        if !streak.count.is_multiple_of(servers as u32) {
            return Ok(());
        }
        let rounds = streak.count / servers as u32;
        let pause = std::mem::take(&mut streak.retry_after);
        let pause = pause.saturating_add(back_off(rounds, MAX_RETRY_PAUSE));
        let time_left = self
            .policy
            .max_time(servers)
            .saturating_sub(streak.since.elapsed());
        if rounds >= self.policy.max_rounds || pause >= time_left {
            return Err(streak.error.clone());
        }
        sleep(pause).await;
        Ok(())
    }
}
