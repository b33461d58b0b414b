//! The streams that Java has open, by number.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use classvault::text::shown;
use classvault::{Bytes, ClassSource, ContentStream, Error, ErrorKind, Result};
use classvault_providers::export::{Effort, write_jar};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;

use super::Mount;

static STREAMS: Mutex<BTreeMap<i64, Arc<Stream>>> = Mutex::new(BTreeMap::new());

struct Stream {
    mount: Arc<Mount>,
    /// A failure stays, so that reading on cannot take it for the end.
    pieces: Mutex<Result<ContentStream>>,
}

/// Gives the stream's number, which is never 0.
pub(super) fn add(mount: Arc<Mount>, pieces: ContentStream) -> i64 {
    static NEXT_ID: AtomicI64 = AtomicI64::new(1);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    STREAMS.lock().insert(
        id,
        Arc::new(Stream {
            mount,
            pieces: Mutex::new(Ok(pieces)),
        }),
    );
    id
}

pub(super) fn next(id: i64) -> Result<Option<Bytes>> {
    let Some(stream) = STREAMS.lock().get(&id).cloned() else {
        return Ok(None);
    };
    let mut state = stream.pieces.lock();
    let pieces = state.as_mut().map_err(|failure| failure.clone())?;
    let piece = stream.mount.wait(async { pieces.next().await.transpose() });
    piece.inspect_err(|failure| *state = Err(failure.clone()))
}

pub(super) fn close(id: i64) {
    let _dropped_outside_the_lock = STREAMS.lock().remove(&id);
}

/// A source as a JAR, written by a thread that stays a little ahead and ends with the stream.
pub(super) fn of_jar(source: Arc<dyn ClassSource>) -> Result<ContentStream> {
    let origin = shown(source.location());
    let (sender, receiver) = mpsc::sync_channel(2);
    let write = move || {
        if let Err(error) = write_jar(&*source, Pipe(&sender), Effort::Fast, |_| ()) {
            // Nobody is listening if the stream was closed early.
            let _ = sender.send(Err(error));
        }
    };
    let started = thread::Builder::new()
        .name("classvault-jar".into())
        .spawn(write);
    started.map_err(|error| {
        Error::new(
            ErrorKind::Io,
            origin,
            error,
            "allow the process more threads",
        )
    })?;
    Ok(stream::iter(receiver).boxed())
}

struct Pipe<'a>(&'a mpsc::SyncSender<Result<Bytes>>);

impl Write for Pipe<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.send(Ok(Bytes::copy_from_slice(bytes)));
        sent.map(|()| bytes.len())
            .map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
