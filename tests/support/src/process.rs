use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

/// How a process ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    /// The exit code; none if a signal ended it.
    pub code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

/// Ways to run a command in a test.
pub trait Run {
    /// Starts it, with its standard streams piped. Dropping the result kills it.
    fn start(&mut self) -> Running;

    /// Runs it to the end, with empty standard input.
    fn outcome(&mut self) -> Outcome {
        self.start().finish()
    }

    /// Runs it, expects exit code 0, and gives its standard output.
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let outcome = self.outcome();
        assert_eq!(
            outcome.code,
            Some(0),
            "{}{}",
            outcome.stdout,
            outcome.stderr
        );
        outcome.stdout
    }

    /// Runs it, and expects this exit code, no output, and one line of error that has `message`.
    #[track_caller]
    fn fails(&mut self, code: i32, message: &str) {
        let outcome = self.outcome();
        assert_eq!(
            (outcome.code, &*outcome.stdout),
            (Some(code), ""),
            "{}",
            outcome.stderr
        );
        assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
        assert!(
            outcome.stderr.contains(message),
            "no {message:?} in {}",
            outcome.stderr
        );
    }
}

impl Run for Command {
    fn start(&mut self) -> Running {
        let started = self
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = started.unwrap_or_else(|error| panic!("cannot start {self:?}: {error}"));
        let stderr = child.stderr.take().unwrap();
        Running {
            stdout: BufReader::new(child.stdout.take().unwrap()),
            stderr: Some(std::thread::spawn(|| read_all(stderr))),
            child,
        }
    }
}

/// A process that a test talks to.
pub struct Running {
    child: Child,
    stdout: BufReader<ChildStdout>,
    stderr: Option<std::thread::JoinHandle<String>>,
}

impl Running {
    /// The process ID.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits for a line of standard output, and gives it without its line ending.
    #[track_caller]
    pub fn line(&mut self) -> String {
        let mut line = String::new();
        if self.stdout.read_line(&mut line).unwrap() == 0 {
            panic!("the process ended early: {:?}", self.finish());
        }
        line.trim_end().to_owned()
    }

    /// Writes a line to standard input.
    pub fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Sends a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.id());
        Command::new("sh").args(["-c", &script]).succeeds();
    }

    /// Closes standard input and waits for the end. The output is what [`line`](Self::line) left.
    pub fn finish(&mut self) -> Outcome {
        drop(self.child.stdin.take());
        Outcome {
            stdout: read_all(&mut self.stdout),
            stderr: self.stderr.take().unwrap().join().unwrap(),
            code: self.child.wait().unwrap().code(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn read_all(mut stream: impl Read) -> String {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}
