//! When to try again a release whose start failed, as it does while its database is down.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use classvault::limits::plugin::MAX_RETRY_DELAY;

use crate::host::change::Change;
use crate::host::verification::VerifiedPlugin;
use crate::host::{Cause, PluginError};

/// For the release that a location holds now.
#[derive(Default)]
pub(super) struct Retry {
    release: Weak<VerifiedPlugin>,
    failures: u32,
    last_failure: Option<String>,
    waiting: Option<(Change, Instant)>,
}

impl Retry {
    pub fn of(release: &Arc<VerifiedPlugin>) -> Self {
        Self {
            release: Arc::downgrade(release),
            ..Self::default()
        }
    }

    /// Plans the next try, and tells whether the failure is news. The first wait is two poll
    /// intervals, and each is twice the last.
    pub fn failed(
        &mut self,
        change: &Change,
        error: &PluginError,
        poll_interval: Duration,
    ) -> bool {
        if !self.release.ptr_eq(&Arc::downgrade(&change.plugin)) {
            return change.cause != Cause::Retry;
        }
        if error.is_worth_retrying() {
            self.failures += 1;
            let delay = poll_interval.saturating_mul(2_u32.saturating_pow(self.failures));
            let change = Change {
                cause: Cause::Retry,
                ..change.clone()
            };
            self.waiting = Some((change, Instant::now() + delay.min(MAX_RETRY_DELAY)));
        }
        let message = error.to_string();
        self.last_failure.replace(message.clone()) != Some(message)
    }

    /// Gives it up if `is_pointless`, and otherwise gives it once its time has come.
    pub fn take_due(&mut self, is_pointless: impl Fn(&Change) -> bool) -> Option<Change> {
        self.waiting.take_if(|(change, _)| is_pointless(change));
        Some(self.waiting.take_if(|(_, due)| *due <= Instant::now())?.0)
    }
}
