//! What the commands print.

use std::fmt::Display;
use std::io::{self, Write};

use classvault::text::{Printable, PrintableJson};
use classvault::{Error, Result, Setting};
pub use classvault_launcher::terminal::{download_progress, progress};

/// Prints a line of the result. A reader that has gone away, as `head` does, is no error.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("standard output", error))
        }
        _ => Ok(()),
    }
}

/// Prints a report as JSON that is safe on a terminal too.
pub fn print_json(report: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(report).expect("a report has only strings as keys");
    print(PrintableJson(&json))
}

/// Prints a line on standard error, under the program's name.
pub fn notice(line: impl Display) {
    classvault_launcher::terminal::notice("classvault", line);
}

/// Prints an error, with the flags that its remedy refers to.
pub fn report(error: &Error) {
    notice(error.worded(|setting| {
        Some(match setting {
            Setting::JvmOption if !is_pack() => "-J".to_owned(),
            _ => format!("--{}", setting.key()),
        })
    }));
}

fn is_pack() -> bool {
    std::env::args_os().nth(1).is_some_and(|it| it == "pack")
}

/// From now on, prints what the libraries log. Other crates' lines could hold secrets.
pub fn be_verbose() {
    struct Verbose;
    impl log::Log for Verbose {
        fn enabled(&self, line: &log::Metadata<'_>) -> bool {
            line.target().starts_with("classvault")
        }

        fn log(&self, line: &log::Record<'_>) {
            if self.enabled(line.metadata()) {
                notice(Printable(&line.args().to_string()));
            }
        }

        fn flush(&self) {}
    }
    if log::set_logger(&Verbose).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

/// A number with its noun: "1 entry", "2 entries".
pub fn counted(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}
