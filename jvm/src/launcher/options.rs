//! From the `java` command's options to those of the JVM itself.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs};

use classvault::text::decode;
use classvault::{Error, ErrorKind, Result};

use super::java_command::JavaCommand;
use super::{argfiles, perf_data};
use crate::vm::NO_CLASS_PATH;

/// Options whose value the `java` command also takes as the next word.
const WITH_VALUE: [&str; 10] = [
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--enable-native-access",
    "--limit-modules",
    "--module-path",
    "--patch-module",
    "--upgrade-module-path",
    "-p",
];

/// Older spellings, which the `java` command translates.
const ALIASES: [(&str, &str); 8] = [
    ("-Xdiag", "-Dsun.java.launcher.diag=true"),
    ("-Xfuture", "-Xverify:all"),
    ("-noclassgc", "-Xnoclassgc"),
    ("-noverify", "-Xverify:none"),
    ("-p", "--module-path"),
    ("-verbosegc", "-verbose:gc"),
    ("-verify", "-Xverify:all"),
    ("-verifyremote", "-Xverify:remote"),
];

/// Options that choose among JVMs, of which a 64-bit JDK has one.
const WITHOUT_EFFECT: [&str; 3] = ["-client", "-d64", "-server"];

/// Options with which the `java` command runs something else, or nothing.
const OTHER_TASKS: [&str; 15] = [
    "--describe-module",
    "--dry-run",
    "--help",
    "--list-modules",
    "--module",
    "--source",
    "--validate-modules",
    "--version",
    "-?",
    "-d",
    "-h",
    "-help",
    "-jar",
    "-m",
    "-version",
];

/// How the options start that may run Java code while the JVM boots.
const RUNS_EARLY: [&str; 7] = [
    "-Dcom.sun.management",
    "-XX:StartFlightRecording",
    "-XX:VMOptionsFile",
    "-Xrun",
    "-agentlib:",
    "-agentpath:",
    "-javaagent:",
];

/// HotSpot's own default is half of this on x86-64, and this much on Arm.
const DEFAULT_STACK_BYTES: usize = 2 << 20;

/// A launcher's options, sorted by who acts on them.
#[derive(Clone)]
pub(super) struct Options {
    /// All that the JVM gets from the user and the vault, with those in its variables.
    pub(super) all: Vec<String>,
    pub(super) for_jvm: Vec<OsString>,
    /// Whether `-showversion` or `--show-version` was given, and if so whether the latter.
    pub(super) version_to_stdout: Option<bool>,
    /// The `-XshowSettings` option.
    pub(super) settings: Option<String>,
    /// The JARs of Java agents, which `java` appends to the class path.
    pub(super) agents: Vec<PathBuf>,
    /// Whether somebody's Java code runs while the JVM boots.
    pub(super) runs_early: bool,
}

impl Options {
    pub(super) fn of(java: &JavaCommand) -> Result<Self> {
        let mut words = Vec::new();
        if java.java_home.java_version() > 8
            && let Some(value) = env::var_os("JDK_JAVA_OPTIONS")
        {
            let value = decode(value.as_encoded_bytes(), "JDK_JAVA_OPTIONS")?;
            eprintln!("NOTE: Picked up JDK_JAVA_OPTIONS: {value}");
            words = argfiles::of_variable("JDK_JAVA_OPTIONS", value)?;
        }
        words.extend(java.options.iter().cloned());
        let mut for_jvm = translate(argfiles::expand_files(words)?.into_iter())?;

        let mut take = |start: &str| {
            let is_it = |option: &mut OsString| option.to_string_lossy().starts_with(start);
            let last = for_jvm.extract_if(.., is_it).last();
            last.map(|option| option.to_string_lossy().into_owned())
        };
        let settings = take("-XshowSettings");
        let [to_stdout, to_stderr] = ["--show-version", "-showversion"].map(take);
        let version_to_stdout = to_stdout.map(|_| true).or(to_stderr.map(|_| false));

        // The JVM reads these two itself, and reports what is wrong with them.
        let [before, after] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"].map(|name| {
            argfiles::of_variable(name, &env::var(name).unwrap_or_default()).unwrap_or_default()
        });
        let all = [&before, &for_jvm, &after].into_iter().flatten();
        let all: Vec<_> = all.filter_map(|option| option.to_str()).collect();
        let agents = all.iter().filter_map(|it| it.strip_prefix("-javaagent:"));
        let agents = agents.filter_map(|it| std::path::absolute(it.split('=').next()?).ok());
        let is_early = |option: &&str| RUNS_EARLY.iter().any(|start| option.starts_with(start));
        let (agents, runs_early) = (agents.collect(), all.iter().any(is_early));
        let secrecy = perf_data::option_beside(&all).filter(|_| java.may_decrypt);
        let all = all.into_iter().map(String::from).collect();
        for_jvm.extend(secrecy.map(Into::into));
        Ok(Self {
            all,
            agents,
            runs_early,
            version_to_stdout,
            settings,
            for_jvm: with_properties(for_jvm, java),
        })
    }

    /// Before JDK 18, native memory tracking must know its level before the JVM parses options.
    /// In a process that has other threads it cannot be told safely, and the JVM warns that it is off.
    pub(super) fn announce_memory_tracking(&self, java_version: u16) {
        let texts = self.for_jvm.iter().filter_map(|option| option.to_str());
        let mut levels = texts.filter_map(|it| it.strip_prefix("-XX:NativeMemoryTracking="));
        let is_alone = || fs::read_dir("/proc/self/task").is_ok_and(|all| all.count() == 1);
        if let Some(level) = levels
            .next_back()
            .filter(|_| java_version < 18 && is_alone())
        {
            #[expect(unsafe_code, reason = "changes the process's environment")]
            // SAFETY: this is the only thread, so no other can read the environment or be started.
            unsafe {
                env::set_var(format!("NMT_LEVEL_{}", std::process::id()), level);
            }
        }
    }
}

fn with_properties(mut options: Vec<OsString>, java: &JavaCommand) -> Vec<OsString> {
    let mut command = OsString::from(format!("-Dsun.java.command={}", java.title));
    for argument in &java.arguments {
        command.extend([" ".as_ref(), argument.as_os_str()]);
    }
    options.extend([
        command,
        "-Dsun.java.launcher=SUN_STANDARD".into(),
        format!("-Djava.class.path={NO_CLASS_PATH}").into(),
    ]);
    options
}

fn translate(mut words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut options = Vec::new();
    while let Some(word) = words.next() {
        let unusable = |cause, remedy| Error::new(ErrorKind::Usage, word.display(), cause, remedy);
        let text = word.to_string_lossy();
        let name = text.split('=').next().unwrap_or_default();
        if ["-cp", "-classpath", "--class-path", "-Djava.class.path"].contains(&name) {
            let remedy = "use classvault's --class-path";
            return Err(unusable("is not a JVM option here", remedy));
        }
        if name == "-Djava.system.class.loader" {
            let cause = "would replace the loader that has the application";
            return Err(unusable(cause, "leave it out"));
        }
        if OTHER_TASKS.contains(&name) || name.starts_with("-splash:") || !name.starts_with('-') {
            let remedy = "give that to java itself; classvault runs a location's main class";
            return Err(unusable("is not a JVM option", remedy));
        }
        if WITHOUT_EFFECT.contains(&name) {
            continue;
        }
        let is_size = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
        let mut sizes = ["-ms", "-mx", "-ss"].into_iter();
        let mut option = match ALIASES.iter().find(|(alias, _)| *alias == text) {
            Some((_, usual)) => usual.into(),
            None if sizes.any(|it| text.strip_prefix(it).is_some_and(is_size)) => {
                format!("-X{}", &text[1..]).into()
            }
            None => word.clone(),
        };
        if WITH_VALUE.contains(&&*text) {
            let value = words
                .next()
                .ok_or_else(|| unusable("has no value", "give it as the next -J option"))?;
            option.extend(["=".into(), value]);
        }
        options.push(option);
    }
    Ok(options)
}

/// The main thread's stack size, which is ours to set because we start that thread.
pub(super) fn stack_size(options: &[OsString]) -> usize {
    let mut given = options
        .iter()
        .filter_map(|option| parse_size(option.to_str()?.strip_prefix("-Xss")?));
    given
        .next_back()
        .map_or(DEFAULT_STACK_BYTES, |size| size.max(DEFAULT_STACK_BYTES))
}

fn parse_size(text: &str) -> Option<usize> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "k", "m", "g"]
        .iter()
        .position(|unit| text[digits.len()..].eq_ignore_ascii_case(unit))?;
    digits.parse::<usize>().ok()?.checked_mul(1 << (10 * power))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<OsString> {
        text.split(' ').map(Into::into).collect()
    }

    #[test]
    fn the_java_commands_spellings_become_the_jvms() {
        let joined = translate(words("--add-opens a/b=C -server -p m -mx1g").into_iter());
        assert_eq!(
            joined.unwrap(),
            words("--add-opens=a/b=C --module-path=m -Xmx1g")
        );
    }

    #[test]
    fn the_last_stack_size_counts() {
        assert_eq!(stack_size(&words("-Xss4m -Xss16M")), 16 << 20);
    }
}
