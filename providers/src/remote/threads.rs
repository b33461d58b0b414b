//! The two threads of a [`Remote`](super::Remote), each started by its first job.

use std::io;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;
use tokio::runtime::{self, Handle};
use tokio::sync::oneshot;

/// Runs every request, so that callers need no runtime of their own.
#[derive(Default)]
pub struct NetworkThread(Mutex<Option<(Handle, Stop, JoinHandle<()>)>>);

/// Dropping it ends the thread.
type Stop = oneshot::Sender<()>;

impl NetworkThread {
    pub fn handle(&self) -> io::Result<Handle> {
        let mut running = self.0.lock();
        if let Some((handle, ..)) = &*running {
            return Ok(handle.clone());
        }
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let handle = runtime.handle().clone();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new()
            .name("classvault-net".into())
            .spawn(|| {
                let _ = runtime.block_on(stopped);
                // A name look-up cannot be cancelled, and is not worth waiting for.
                runtime.shutdown_background();
            })?;
        *running = Some((handle.clone(), stop, thread));
        Ok(handle)
    }

    /// Cancels every task and closes every connection.
    pub fn stop(&self) {
        let running = self.0.lock().take();
        if let Some((_, stop, thread)) = running {
            drop(stop);
            join(thread);
        }
    }
}

type Job = Box<dyn FnOnce() + Send>;

/// Writes to disk in order, so that no download or class waits for it.
#[derive(Default)]
pub struct DiskThread(Mutex<Option<(mpsc::Sender<Job>, JoinHandle<()>)>>);

impl DiskThread {
    pub fn queue(&self, job: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let mut running = self.0.lock();
        if running.is_none() {
            let (jobs, queue) = mpsc::channel::<Job>();
            let thread = thread::Builder::new()
                .name("classvault-disk".into())
                .spawn(|| queue.into_iter().for_each(|job| job()))?;
            *running = Some((jobs, thread));
        }
        if let Some((jobs, _)) = &*running {
            drop(jobs.send(Box::new(job)));
        }
        Ok(())
    }

    /// Waits for the jobs that are queued now.
    pub fn drain(&self) {
        let (done, waiting) = mpsc::channel::<()>();
        if let Some((jobs, _)) = &*self.0.lock() {
            drop(jobs.send(Box::new(|| drop(done))));
        } else {
            drop(done);
        }
        let _ = waiting.recv();
    }

    /// Ends the thread once it has done its jobs.
    pub fn stop(&self) {
        let running = self.0.lock().take();
        if let Some((jobs, thread)) = running {
            drop(jobs);
            join(thread);
        }
    }
}

fn join(thread: JoinHandle<()>) {
    if thread.thread().id() != thread::current().id() {
        let _ = thread.join();
    }
}
