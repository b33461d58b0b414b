//! Notices and progress on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use classvault_providers::remote::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Prints a line under a program's name.
pub fn notice(program: &str, line: impl Display) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(format!("{program}: {line}\n").as_bytes());
}

/// A bar that counts bytes. It shows only on a terminal, and goes when it is dropped.
pub fn progress(doing: &str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left");
    ProgressBar::new(total)
        .with_style(style.expect("the template is valid"))
        .with_message(doing.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

/// Shows each download that a command waits for.
pub fn download_progress(doing: String) -> Progress {
    let shown = Mutex::new(None);
    Arc::new(move |arrived, total| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        if arrived == total {
            *shown = None;
        } else {
            let bar = shown.get_or_insert_with(|| progress(&doing, total));
            bar.set_position(arrived);
        }
    })
}
