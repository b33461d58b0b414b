//! Progress and errors for a desktop application, which has no terminal and perhaps no Java yet.

#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(all(unix, not(target_os = "macos")), path = "x11.rs")]
mod system;

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use classvault_providers::remote::Progress;

pub(crate) use system::show_error;

/// A window for a shorter wait would only flash.
const DELAY: Duration = Duration::from_millis(250);
const FRAME: Duration = Duration::from_millis(50);

/// Shows a window during each wait.
pub(crate) fn progress(title: String) -> Progress {
    let shown = Mutex::new(None);
    Arc::new(move |arrived, total| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        if arrived >= total {
            *shown = None;
            return;
        }
        let window = shown.get_or_insert_with(|| {
            let ((sender, percents), title) = (mpsc::channel(), title.clone());
            // Without the thread or a screen, the download goes on unseen.
            let _ = thread::Builder::new().spawn(move || follow(&title, &percents));
            sender
        });
        let _ = window.send((arrived * 100 / total) as u8);
    })
}

fn follow(title: &str, percents: &mpsc::Receiver<u8>) -> Option<()> {
    let (began, mut window, mut percent) = (Instant::now(), None, 0);
    loop {
        match percents.try_recv() {
            Ok(later) => percent = later,
            Err(mpsc::TryRecvError::Disconnected) => return Some(()),
            Err(mpsc::TryRecvError::Empty) => {
                if window.is_none() && began.elapsed() > DELAY {
                    window = Some(system::ProgressWindow::open(title)?);
                }
                window.iter().for_each(|window| window.show(percent));
                thread::sleep(FRAME);
            }
        }
    }
}
