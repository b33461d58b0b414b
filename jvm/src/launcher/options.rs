//! From the `java` command's options to those of the JVM itself.

use std::ffi::OsString;

use classvault::{Error, ErrorKind, Result};

use super::Launcher;

/// A class path that can hold nothing. An empty one would mean the working directory, whose
/// classes would then shadow the application's.
const NO_CLASS_PATH: &str = if cfg!(windows) {
    "NUL"
} else {
    "/dev/null/classvault"
};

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

/// HotSpot's own default is half of this on x86-64, and this much on Arm.
const DEFAULT_STACK_BYTES: usize = 2 << 20;

pub(super) fn for_jvm(launcher: &Launcher) -> Result<Vec<OsString>> {
    let mut options = join_values(launcher.options.iter().cloned())?;
    let mut command = OsString::from(format!("-Dsun.java.command={}", launcher.title));
    for argument in &launcher.arguments {
        command.extend([" ".as_ref(), argument.as_os_str()]);
    }
    options.extend([
        command,
        "-Dsun.java.launcher=SUN_STANDARD".into(),
        format!("-Djava.class.path={NO_CLASS_PATH}").into(),
    ]);
    Ok(options)
}

fn join_values(mut words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut options = Vec::new();
    while let Some(mut option) = words.next() {
        let unusable =
            |cause, remedy| Error::new(ErrorKind::Usage, option.display(), cause, remedy);
        let text = option.to_string_lossy();
        if matches!(
            text.split('=').next(),
            Some("-cp" | "-classpath" | "--class-path" | "-Djava.class.path")
        ) {
            return Err(unusable(
                "is not a JVM option here",
                "use classvault's --class-path",
            ));
        }
        if WITH_VALUE.contains(&&*text) {
            let value = words
                .next()
                .ok_or_else(|| unusable("has no value", "give it as the next -J option"))?;
            if option == "-p" {
                option = "--module-path".into();
            }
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
    fn a_value_in_the_next_word_is_joined() {
        let joined = join_values(words("--add-opens a/b=C -p m -Xmx1g").into_iter());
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
