//! The private folder of a training, and its processes. Neither outlives `pack`, even a killed one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use classvault::{Error, ErrorKind, Result, Setting};
use tempfile::TempDir;

/// Each line of its input names the process group that runs from then on, if any, and the one before
/// is killed. The input ends when this process does.
const CLEANER: &str = r#"
    stop() { [ -n "$group" ] && kill -s KILL -- "-$group"; }
    group=
    while read -r line; do stop; group=$line; done
    stop && sleep 1
    rm -rf -- "$0"
"#;

pub(super) struct Workspace {
    /// Without links, as HotSpot writes paths.
    top: PathBuf,
    cleaner: Child,
    timeout: Duration,
    _folder: TempDir,
}

impl Workspace {
    /// Each of its processes may take `timeout`.
    pub fn new(timeout: Duration) -> Result<Self> {
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let failed = |error| Error::io(env::temp_dir(), error);
        let folder = folder.prefix("classvault-").tempdir().map_err(failed)?;
        let top = folder.path().canonicalize().map_err(failed)?;
        // A client's JVM gets paths below it, in a list, and decodes them in its own locale.
        if !top
            .to_str()
            .is_some_and(|it| it.is_ascii() && !it.contains(':'))
        {
            let cause = "has a colon, or a character that is not ASCII, in its path";
            let remedy = "set TMPDIR to a folder with a plain name, for the training";
            let folder = env::temp_dir();
            return Err(Error::new(
                ErrorKind::Usage,
                folder.display(),
                cause,
                remedy,
            ));
        }
        let mut cleaner = Command::new("/bin/sh");
        cleaner.args(["-c", CLEANER]).arg(&top);
        cleaner.stdin(Stdio::piped());
        cleaner.stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self {
            top,
            cleaner: start_in_own_group(&mut cleaner)?,
            timeout,
            _folder: folder,
        })
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.top.join(name)
    }

    /// The text of a file that a process may have written.
    pub fn text(&self, name: impl AsRef<Path>) -> Option<String> {
        let bytes = fs::read(self.path(name)).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(name);
        fs::write(&path, content).map_err(|error| Error::io(&path, error))?;
        Ok(path)
    }

    /// Runs a process to its end. Errors call it `what`.
    pub fn run(&self, mut command: Command, what: &str, remedy: &str) -> Result<ExitStatus> {
        let mut child = start_in_own_group(command.stdin(Stdio::null()))?;
        let failed = |error| Error::io(command.get_program(), error);
        self.tell_cleaner(child.id()).map_err(failed)?;
        let start = Instant::now();
        while start.elapsed() < self.timeout {
            if let Some(status) = child.try_wait().map_err(failed)? {
                self.tell_cleaner("").map_err(failed)?;
                return Ok(status);
            }
            thread::sleep(Duration::from_millis(20));
        }
        child.kill().and_then(|()| child.wait()).map_err(failed)?;
        let cause = format!("did not end within {} s", self.timeout.as_secs());
        let remedy = format!("{remedy}, or allow more time");
        Err(Error::new(ErrorKind::Usage, what, cause, remedy).with_setting(Setting::TrainTimeout))
    }

    fn tell_cleaner(&self, group: impl std::fmt::Display) -> io::Result<()> {
        let mut input = self.cleaner.stdin.iter();
        input.try_for_each(|mut it| it.write_all(format!("{group}\n").as_bytes()))
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.cleaner.wait();
    }
}

/// A signal to this process's group, as from Ctrl-C, does not reach it.
fn start_in_own_group(command: &mut Command) -> Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
        .spawn()
        .map_err(|error| Error::io(command.get_program(), error))
}
