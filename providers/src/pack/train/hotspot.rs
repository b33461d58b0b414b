//! The three runs of `java` that make a start-up archive.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use classvault::{Error, ErrorKind, Result, Setting};

use crate::jdk::JavaHome;
use crate::vault::Training;

/// The variables through which `java` would get options or classes that nobody has named.
const JAVA_VARIABLES: [&str; 4] = [
    "CLASSPATH",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "_JAVA_OPTIONS",
];

/// JDK 25 would store machine code for this CPU, which crashes on older ones (JDK-8388703).
const NO_MACHINE_CODE: [&str; 3] = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-AOTAdapterCaching",
    "-XX:-AOTStubCaching",
];

pub(super) struct HotSpot<'a> {
    pub java: &'a JavaHome,
    /// Where the logs and the archive go.
    pub folder: &'a Path,
    pub class_path: &'a [PathBuf],
    /// The options that shape the archive.
    pub shaping: &'a [String],
    pub timeout: Duration,
}

/// A class that a JVM read from a JAR.
pub(super) struct Loaded {
    pub name: String,
    pub jar: PathBuf,
}

impl HotSpot<'_> {
    pub fn archive(&self) -> PathBuf {
        self.folder.join("archive").join(Training::ENTRY)
    }

    /// Runs the application.
    pub fn record(&self, options: &[String], main_and_arguments: &[String]) -> Result<Vec<Loaded>> {
        let mut command = self.java()?;
        let is_secret = |name: &OsString| name.to_string_lossy().starts_with("CLASSVAULT_");
        for name in env::vars_os()
            .map(|it| it.0)
            .filter(is_secret)
            .chain(JAVA_VARIABLES.map(Into::into))
        {
            command.env_remove(name);
        }
        match self.has_aot() {
            true => command
                .arg("-XX:AOTMode=record")
                .arg(self.option("-XX:AOTConfiguration=", "recorded")),
            false => command.arg(self.option("-XX:DumpLoadedClassList=", "recorded")),
        };
        command.args(
            ["-Xlog:aot*=off,cds*=off"]
                .iter()
                .filter(|_| self.has_aot()),
        );
        command
            .args(options)
            .args(main_and_arguments)
            .stdout(io::stderr());
        self.finish(
            command,
            "the training run",
            "make it end by itself, with exit code 0",
        )
    }

    /// Makes the archive, in a process that gets nothing of the training run's but what it recorded.
    pub fn create(&self) -> Result<Vec<Loaded>> {
        let (archive, recorded) = (self.archive(), self.folder.join("recorded"));
        let failed = |error| Error::io(&recorded, error);
        archive
            .parent()
            .map_or(Ok(()), fs::create_dir)
            .map_err(failed)?;
        let mut command = self.quiet_java()?;
        if self.has_aot() {
            command.arg("-XX:AOTMode=create").args(NO_MACHINE_CODE);
            command.arg(self.option("-XX:AOTConfiguration=", "recorded"));
        } else {
            // A line with a source is a class of another loader, perhaps from outside the vault.
            let list = String::from_utf8_lossy(&fs::read(&recorded).map_err(failed)?).into_owned();
            let lines = list
                .split_inclusive('\n')
                .filter(|it| it.ends_with('\n') && !it.contains(" source: "));
            fs::write(&recorded, String::from_iter(lines)).map_err(failed)?;
            command
                .arg("-Xshare:dump")
                .arg(self.option("-XX:SharedClassListFile=", "recorded"));
        }
        // Only G1 archives the JDK's own objects in all versions. Other collectors can use them.
        if !self.shaping.iter().any(|option| option.ends_with("GC")) {
            command.arg("-XX:+UseG1GC");
        }
        command.arg(self.archive_option());
        self.finish(
            command,
            "making the start-up archive",
            "check the training run's JVM options",
        )
    }

    /// Boots a JVM that insists on the archive, and gives the classes that it still read from JARs.
    pub fn try_out(&self) -> Result<Vec<Loaded>> {
        let mut command = self.quiet_java()?;
        command.arg(if self.has_aot() {
            "-XX:AOTMode=on"
        } else {
            "-Xshare:on"
        });
        command.arg(self.archive_option()).arg("-version");
        self.finish(
            command,
            "trying the start-up archive",
            "check the training run's JVM options",
        )
    }

    fn has_aot(&self) -> bool {
        self.java.java_version() >= Training::FIRST_WITH_AOT
    }

    fn option(&self, start: &str, file: impl AsRef<Path>) -> String {
        format!("{start}{}", self.folder.join(file).display())
    }

    fn archive_option(&self) -> String {
        let start = if self.has_aot() {
            "-XX:AOTCache="
        } else {
            "-XX:SharedArchiveFile="
        };
        self.option(start, self.archive())
    }

    fn java(&self) -> Result<Command> {
        // A long class path does not fit in one argument.
        let paths = self.class_path.iter().map(|it| it.display().to_string());
        let paths = Vec::from_iter(paths)
            .join(":")
            .replace('\\', "\\\\")
            .replace('"', "\\\"");
        let file = self.folder.join("class-path");
        fs::write(&file, format!("-cp \"{paths}\"")).map_err(|error| Error::io(&file, error))?;
        let mut command = Command::new(self.java.path().join("bin/java"));
        command
            .stdin(Stdio::null())
            .arg(self.option("@", "class-path"));
        command.arg(self.option("-Xlog:class+load:file=\"", "loaded") + "\":none:filecount=0");
        Ok(command)
    }

    fn quiet_java(&self) -> Result<Command> {
        let (mut command, path) = (self.java()?, self.folder.join("output"));
        let output = fs::File::create(&path).and_then(|it| Ok((it.try_clone()?, it)));
        let (stdout, stderr) = output.map_err(|error| Error::io(&path, error))?;
        command
            .env_clear()
            .env("LC_ALL", "C.UTF-8")
            .current_dir(self.folder);
        command.args(self.shaping).stdout(stdout).stderr(stderr);
        Ok(command)
    }

    fn finish(&self, mut command: Command, what: &str, remedy: &str) -> Result<Vec<Loaded>> {
        let program = PathBuf::from(command.get_program());
        let failed = |error| Error::io(&program, error);
        let (mut child, start) = (command.spawn().map_err(failed)?, Instant::now());
        let status = loop {
            if let Some(status) = child.try_wait().map_err(failed)? {
                break status;
            }
            if start.elapsed() > self.timeout {
                child.kill().and_then(|()| child.wait()).map_err(failed)?;
                let cause = format!("did not end within {} s", self.timeout.as_secs());
                let error = Error::new(
                    ErrorKind::Usage,
                    what,
                    cause,
                    format!("{remedy}, or allow more time"),
                );
                return Err(error.with_setting(Setting::TrainTimeout));
            }
            thread::sleep(Duration::from_millis(20));
        };
        let read = |name| {
            String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap_or_default())
                .into_owned()
        };
        if !status.success() {
            let output = read("output");
            let last = Vec::from_iter(output.lines().rev().take(3).map(|line| format!(": {line}")));
            let cause = format!(
                "failed with {status}{}",
                String::from_iter(last.into_iter().rev())
            );
            return Err(Error::new(ErrorKind::Usage, what, cause, remedy));
        }
        Ok(read("loaded").lines().filter_map(loaded).collect())
    }
}

/// Reads a line such as `p.A source: file:/app/a.jar`.
fn loaded(line: &str) -> Option<Loaded> {
    let (name, source) = line.split_once(" source: ")?;
    Some(Loaded {
        name: name.to_owned(),
        jar: classvault::Url::parse(source)
            .ok()
            .filter(|it| it.scheme() == "file")?
            .to_file_path()
            .ok()?,
    })
}
