//! The two runs of `java` that turn a recording into a start-up archive. They run no application.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use classvault::{Error, ErrorKind, Result};

use super::Workspace;
use crate::jdk::JavaHome;
use crate::vault::{Launch, TrainedJar, Training};

/// The workspace's file with what HotSpot recorded in the training run.
pub(super) const RECORDING: &str = "recording";

/// HotSpot would write the names of classes to a file outside the workspace.
pub(super) const NO_PERF_FILE: &str = "-XX:+PerfDisableSharedMem";

/// JDK 25 would store machine code for this CPU, which crashes on older ones (JDK-8388703).
const NO_MACHINE_CODE: [&str; 3] = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-AOTAdapterCaching",
    "-XX:-AOTStubCaching",
];

pub(super) struct HotSpot<'a> {
    java: &'a JavaHome,
    workspace: &'a Workspace,
    /// The paths and options on which the archive depends.
    options: Vec<String>,
}

/// A class that a JVM read from a JAR.
pub(super) struct Loaded {
    pub name: String,
    pub jar: PathBuf,
}

/// How a JVM boots from the archive.
pub(super) struct Boot {
    /// The classes that it still reads from JARs.
    pub classes: Vec<Loaded>,
    /// Whether this JDK can link classes ahead, and has not.
    pub lacks_linking: bool,
}

impl<'a> HotSpot<'a> {
    pub fn new(
        java: &'a JavaHome,
        workspace: &'a Workspace,
        training: &Training,
        launch: &Launch,
    ) -> Result<Self> {
        let quoted = |jars: &[TrainedJar]| {
            let paths = Vec::from_iter(jars.iter().map(|it| &*it.path)).join(":");
            format!("\"{}\"", paths.replace('\\', "\\\\").replace('"', "\\\""))
        };
        let mut paths = format!("-Djava.class.path={}", quoted(&training.class_path));
        let mut options = training.options.clone();
        if !training.module_path.is_empty() {
            paths += &format!(" --module-path {}", quoted(&training.module_path));
            let main = launch.main_module.as_deref();
            options.extend(Launch::root_module_option(main, &training.options));
        }
        // A long path does not fit in one argument.
        options.push(format!("@{}", workspace.write("paths", paths)?.display()));
        Ok(Self {
            java,
            workspace,
            options,
        })
    }

    /// It holds the archive alone.
    pub fn archive_folder(&self) -> PathBuf {
        self.workspace.path("archive")
    }

    /// Makes the archive, in a process that gets nothing of the training run's but what it recorded.
    pub fn create(&self) -> Result<Vec<Loaded>> {
        let folder = self.archive_folder();
        fs::create_dir(&folder).map_err(|error| Error::io(&folder, error))?;
        let mut command = self.java()?;
        if self.has_aot() {
            command.arg("-XX:AOTMode=create").args(NO_MACHINE_CODE);
            command.arg(format!("-XX:AOTConfiguration={RECORDING}"));
        } else {
            // A line with a source is a class of another loader, perhaps from outside the vault.
            let list = self.workspace.text(RECORDING).unwrap_or_default();
            let lines = list
                .split_inclusive('\n')
                .filter(|it| it.ends_with('\n') && !it.contains(" source: "));
            self.workspace.write(RECORDING, String::from_iter(lines))?;
            command.arg("-Xshare:dump");
            command.arg(format!("-XX:SharedClassListFile={RECORDING}"));
        }
        // Only G1 archives the JDK's own objects in all versions. Other collectors can use them.
        if !self.options.iter().any(|option| option.ends_with("GC")) {
            command.arg("-XX:+UseG1GC");
        }
        self.finish(command, "making the start-up archive")
    }

    /// Boots a JVM that insists on the archive.
    pub fn try_out(&self) -> Result<Boot> {
        let mut command = self.java()?;
        match self.has_aot() {
            true => command.args(["-XX:AOTMode=on", "-Xlog:aot:file=report"]),
            false => command.arg("-Xshare:on"),
        };
        command.arg("-version");
        let classes = self.finish(command, "trying the start-up archive")?;
        let report = self.workspace.text("report");
        Ok(Boot {
            classes,
            lacks_linking: report.is_some_and(|it| !it.contains("Using AOT-linked classes: true")),
        })
    }

    fn has_aot(&self) -> bool {
        self.java.java_version() >= Training::FIRST_WITH_AOT
    }

    fn java(&self) -> Result<Command> {
        let path = self.workspace.path("output");
        let output = fs::File::create(&path).and_then(|it| Ok((it.try_clone()?, it)));
        let (stdout, stderr) = output.map_err(|error| Error::io(&path, error))?;
        let archive = self.archive_folder().join(Training::ENTRY);
        let mut command = Command::new(self.java.path().join("bin/java"));
        command.env_clear().env("LC_ALL", "C.UTF-8");
        command.current_dir(self.workspace.path(""));
        command.stdout(stdout).stderr(stderr).args(&self.options);
        command.arg("-Xlog:class+load:file=loaded:none:filecount=0");
        command.arg(NO_PERF_FILE);
        command.arg(Training::archive_option(
            self.java.java_version(),
            archive.display(),
        ));
        Ok(command)
    }

    fn finish(&self, command: Command, what: &str) -> Result<Vec<Loaded>> {
        let remedy =
            "check the training run's JVM options, and that TMPDIR has room and a plain name";
        let status = self.workspace.run(command, what, remedy)?;
        let read = |name| self.workspace.text(name).unwrap_or_default();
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
