use std::fs;
use std::path::PathBuf;
use std::process::Command;

use classvault_test_support::{Outcome, Run, Sandbox, project};

/// These make each run shorter, and keep the JVM's own counters off the disk.
pub const QUICK: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData";

/// Compiles one of the folders in `java/` into a folder of the same name.
pub fn compile(sandbox: &Sandbox, name: &str, release: u16, libraries: &[PathBuf]) {
    let sources = project("tests/applications/java").join(name);
    sandbox.compile(&sources, release, libraries, name);
}

/// Makes `NAME.jar` of a folder, with these lines in its manifest.
pub fn jar(sandbox: &Sandbox, name: &str, manifest: &str) {
    sandbox.write("manifest", format!("{manifest}\n"));
    let arguments = format!("-J-XX:TieredStopAtLevel=1 cfm {name}.jar manifest -C {name} .");
    sandbox.tool("jar", &arguments).succeeds();
}

/// Makes `NAME.jar` and `NAME.vault` of a folder.
pub fn ship(sandbox: &Sandbox, name: &str, manifest: &str) {
    jar(sandbox, name, manifest);
    let arguments = format!("{name}.jar -o {name}.vault");
    sandbox.pack(&arguments).succeeds();
}

/// `java` with JVM options, before other arguments.
pub fn java(sandbox: &Sandbox, options: &str, arguments: &str) -> Command {
    sandbox.tool("java", &format!("{QUICK} {options} {arguments}"))
}

/// `classvault run` with the same JVM options, before other arguments.
pub fn run(sandbox: &Sandbox, options: &str, arguments: &str) -> Command {
    let options = QUICK.split(' ').chain(options.split_whitespace());
    let options: Vec<_> = options.flat_map(|option| ["-J", option]).collect();
    sandbox.open("run", &format!("{} {arguments}", options.join(" ")))
}

/// Expects two commands to succeed alike, in their standard error too, and gives their output.
#[track_caller]
pub fn same(sandbox: &Sandbox, oracle: &mut Command, ours: &mut Command) -> String {
    let (mut theirs, mut ours) = (oracle.start(), ours.start());
    let (expected, found) = (theirs.finish(), ours.finish());
    let release = sandbox.jdk.release;
    assert_eq!(expected.code, Some(0), "JDK {release}: {expected:#?}");
    let Outcome { stdout, stderr, .. } = &found;
    for (found, expected) in stdout.lines().zip(expected.stdout.lines()) {
        assert_eq!(found, expected, "JDK {release}: {stderr}");
    }
    assert_eq!(found, expected, "JDK {release}");
    found.stdout
}

/// Runs what [`ship`] made both ways, and gives the output.
#[track_caller]
pub fn as_under_java(sandbox: &Sandbox, name: &str, options: &str, arguments: &str) -> String {
    let mut oracle = java(sandbox, options, &format!("-jar {name}.jar {arguments}"));
    let ours = run(sandbox, options, &format!("{name}.vault -- {arguments}"));
    same(sandbox, &mut oracle, &mut watched(sandbox, ours))
}

/// The command under `strace`, for [`created_files`], where the tests may use that.
pub fn watched(sandbox: &Sandbox, command: Command) -> Command {
    if !cfg!(feature = "test-servers") {
        return command;
    }
    traced(sandbox, &[], command)
}

/// The same on a system that has no files in memory, where members have `cv:` URLs.
#[cfg(feature = "test-servers")]
pub fn without_files(sandbox: &Sandbox, command: Command) -> Command {
    traced(
        sandbox,
        &["-e", "inject=memfd_create:error=ENOSYS"],
        command,
    )
}

fn traced(sandbox: &Sandbox, options: &[&str], command: Command) -> Command {
    let mut strace = sandbox.command("strace");
    strace
        .args("-D -f -qq -z --seccomp-bpf -o opened -e signal=none".split(' '))
        .args(["-e", "trace=?open,openat,?openat2,?creat,memfd_create"])
        .args(options)
        .arg(command.get_program())
        .args(command.get_args());
    strace
}

/// The paths that the last watched command created or opened for writing, even for an instant.
pub fn created_files(sandbox: &Sandbox) -> Vec<String> {
    let calls = fs::read_to_string(sandbox.path("opened")).unwrap();
    assert!(calls.contains("libjvm.so"), "strace saw no JVM: {calls}");
    let marks = ["O_CREAT", "O_TMPFILE", "O_WRONLY", "O_RDWR", "creat("];
    let writes = calls
        .lines()
        .filter(|call| marks.iter().any(|mark| call.contains(mark)));
    let paths = writes.map(|call| call.split('"').nth(1).unwrap());
    let on_disk = paths.filter(|path| !path.starts_with("/proc/") && *path != "/dev/null");
    on_disk.map(String::from).collect()
}

/// Expects that the last watched command wrote no file, where the tests may use `strace`.
#[track_caller]
pub fn assert_nothing_written(sandbox: &Sandbox) {
    if cfg!(feature = "test-servers") {
        assert_eq!(created_files(sandbox), [""; 0]);
    }
}
