use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::{Jdk, Run, class_path, executable, project};

/// What would make a test depend on the machine's own settings.
const INHERITED: [&str; 9] = [
    "ALL_PROXY",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "all_proxy",
    "http_proxy",
    "https_proxy",
    "CLASSPATH",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
];

/// A temporary working directory with its own home, cache and state, and a JDK.
pub struct Sandbox {
    folder: TempDir,
    /// The JDK that its commands use.
    pub jdk: Jdk,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::on(Jdk::standard())
    }
}

impl Sandbox {
    /// An empty sandbox on this JDK.
    pub fn on(jdk: Jdk) -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            jdk,
        }
    }

    /// A path within it.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Writes a file, with the folders above it.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Reads a file.
    pub fn read(&self, relative: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(relative)).unwrap()
    }

    /// A command that runs in it.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env("JAVA_HOME", &self.jdk.home)
            .env("LC_ALL", "C.UTF-8")
            .env("HOME", self.path("home"))
            .env("XDG_CACHE_HOME", self.path("home/cache"))
            .env("XDG_STATE_HOME", self.path("home/state"));
        for name in INHERITED {
            command.env_remove(name);
        }
        command
    }

    /// One of the JDK's programs, with arguments that are split at spaces.
    pub fn tool(&self, name: &str, arguments: &str) -> Command {
        let mut command = self.command(self.jdk.program(name));
        command.args(arguments.split_whitespace());
        command
    }

    /// `classvault`, with arguments that are split at spaces.
    pub fn classvault(&self, arguments: &str) -> Command {
        let mut command = self.command(executable());
        command.args(arguments.split_whitespace());
        command
    }

    /// `classvault pack` with the example signer and reader, before these arguments.
    pub fn pack(&self, arguments: &str) -> Command {
        let keys = [
            ("--sign-key", "signer.key"),
            ("--sign-cert", "signer.crt"),
            ("--reader", "reader.pub"),
        ];
        self.with_example_keys("pack", &keys, arguments)
    }

    /// A command such as `run` that opens what [`pack`](Self::pack) made, before these arguments.
    pub fn open(&self, command: &str, arguments: &str) -> Command {
        self.with_example_keys(
            command,
            &[("--trust", "signer.crt"), ("--key", "reader.key")],
            arguments,
        )
    }

    fn with_example_keys(&self, name: &str, keys: &[(&str, &str)], arguments: &str) -> Command {
        let mut command = self.classvault(name);
        for (flag, file) in keys {
            command.arg(flag).arg(project("keys-example").join(file));
        }
        command.args(arguments.split_whitespace());
        command
    }

    /// Compiles the sources in a folder into `output` for a Java release, refusing any warning,
    /// and copies the folder's other files there too.
    pub fn compile(
        &self,
        sources: &Path,
        release: u16,
        libraries: &[PathBuf],
        output: &str,
    ) -> PathBuf {
        let compiler = if release > Jdk::standard().release {
            Jdk::release(release)
        } else {
            Jdk::standard()
        };
        let mut javac = self.command(compiler.program("javac"));
        javac.args([
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-encoding",
            "UTF-8",
        ]);
        // These four report on the JDK and on other people's JARs, not on the sources.
        javac.args([
            "-Xlint:all,-options,-path,-classfile,-processing",
            "-Werror",
            "-parameters",
        ]);
        javac
            .args(["--release", &release.to_string(), "-d", output, "-cp"])
            .arg(class_path(libraries));
        for file in walkdir::WalkDir::new(sources)
            .into_iter()
            .map(Result::unwrap)
        {
            let path = file.path();
            if path
                .extension()
                .is_some_and(|extension| extension == "java")
            {
                javac.arg(path);
            } else if path.is_file() {
                self.write(
                    Path::new(output).join(path.strip_prefix(sources).unwrap()),
                    fs::read(path).unwrap(),
                );
            }
        }
        fs::create_dir_all(self.path(output)).unwrap();
        javac.succeeds();
        self.path(output)
    }
}

/// A ZIP archive that stores these entries uncompressed.
pub fn zip<P: AsRef<str>, B: AsRef<[u8]>>(entries: impl IntoIterator<Item = (P, B)>) -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (path, bytes) in entries {
        let (mut entry, config) = archive.new_file(path.as_ref()).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes.as_ref()).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}
