//! Reads of a running application. The JDK remembers one that fails, often in silence, as a missing
//! bundle, driver or class.

use std::time::Instant;

use classvault::limits::network::MAX_OUTAGE_PAUSE;
use classvault::text::redacted;
use classvault::{Result, Url};

use super::Context;
use super::failure::is_outage;
use super::retry::back_off;

impl Context {
    /// Repeats `read` while the server is away, and reports it if it fails.
    pub(super) async fn wait_out_outage<T, F>(&self, url: &Url, read: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let (began, limit) = (Instant::now(), self.options.outage_timeout);
        let mut failures = 0;
        loop {
            let error = match read().await {
                Err(error) => error,
                done => {
                    self.last_report.lock().clear();
                    return done;
                }
            };
            let time_left = limit.saturating_sub(began.elapsed());
            if time_left.is_zero() || self.options.offline || !is_outage(&error) {
                let report = format!("a read by the application failed: {error}");
                if std::mem::replace(&mut *self.last_report.lock(), report.clone()) != report {
                    self.notify(format_args!("{report}"));
                }
                return Err(error);
            }
            failures += 1;
            if failures == 1 {
                let (url, reason) = (redacted(url), error.reason());
                self.notify(format_args!("{url}: {reason}; waiting for up to {limit:?}"));
            }
            let pause = back_off(failures, MAX_OUTAGE_PAUSE).min(time_left);
            let slept = self
                .runtime(url)?
                .spawn(async move { tokio::time::sleep(pause).await });
            slept.await.map_err(|_| error)?;
        }
    }
}
