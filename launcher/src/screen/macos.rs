//! A notification and an alert, through `osascript`. Starting AppKit in this process would take
//! the first thread from Java's own.

use std::process::Command;

/// The texts are the script's arguments, so that they stay text.
fn run_script(line: &str, texts: &[&str]) -> Option<()> {
    let mut osascript = Command::new("/usr/bin/osascript");
    osascript.args(["-e", "on run texts", "-e", line, "-e", "end run", "--"]);
    osascript.args(texts).output().ok().map(drop)
}

/// It says that there is a wait, and not how far along that is.
pub(super) struct ProgressWindow;

impl ProgressWindow {
    pub(super) fn open(title: &str) -> Option<Self> {
        run_script("display notification (item 1 of texts)", &[title]).map(|()| Self)
    }

    pub(super) fn show(&self, _percent: u8) {}
}

/// Waits until the user has seen it.
pub(crate) fn show_error(title: &str, message: &str) {
    let alert = "display alert (item 1 of texts) message (item 2 of texts) as critical";
    run_script(alert, &[title, message]);
}
