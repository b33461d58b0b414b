//! A runtime's JVM library, and the platform that it was built for.

use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Result, Setting};

use super::JavaHome;
use crate::vault::Platform;

/// Where a runtime keeps its libraries. Java 8 has a folder for the processor.
const FOLDERS: [&str; 4] = ["lib", "lib/amd64", "lib/aarch64", "bin"];

impl JavaHome {
    /// The folders that may hold its native libraries.
    pub fn library_folders(&self) -> impl Iterator<Item = PathBuf> {
        let runtime = self.runtime();
        FOLDERS.into_iter().map(move |folder| runtime.join(folder))
    }

    /// The library that holds HotSpot, for whichever platform.
    pub fn jvm_library(&self) -> Result<PathBuf> {
        let names = ["libjvm.so", "libjvm.dylib", "jvm.dll"];
        self.library_folders()
            .flat_map(|folder| names.map(|name| folder.join("server").join(name)))
            .find(|path| path.is_file())
            .ok_or_else(|| {
                let remedy = "name a JDK or JRE, or set JAVA_HOME to one";
                Error::new(ErrorKind::Io, self.path().display(), "has no JVM", remedy)
                    .with_setting(Setting::JavaHome)
            })
    }

    /// The platform that it runs on.
    pub fn platform(&self) -> Result<Platform> {
        let path = self.jvm_library()?;
        let library = std::fs::read(&path).map_err(|error| Error::io(&path, error))?;
        platform_of(&library).ok_or_else(|| unknown(&path))?.parse()
    }
}

fn unknown(library: &Path) -> Error {
    let cause = "is not for Linux, macOS or Windows on x86-64 or AArch64";
    let remedy = "use a runtime for one of those";
    Error::new(ErrorKind::Usage, library.display(), cause, remedy)
}

/// Reads the processor's number from an ELF, Mach-O or PE header.
fn platform_of(library: &[u8]) -> Option<String> {
    let word = |at: usize| Some(u32::from_le_bytes(*library.get(at..)?.first_chunk()?));
    let (system, processor) = match library.first_chunk()? {
        b"\x7fELF" => ("linux", word(18)? & 0xffff),
        b"\xcf\xfa\xed\xfe" => ("macos", word(4)?),
        [b'M', b'Z', ..] => ("windows", word(word(0x3c)? as usize + 4)? & 0xffff),
        _ => return None,
    };
    let processor = match (system, processor) {
        ("linux", 62) | ("macos", 0x0100_0007) | ("windows", 0x8664) => "x86_64",
        ("linux", 183) | ("macos", 0x0100_000c) | ("windows", 0xaa64) => "aarch64",
        _ => return None,
    };
    // Whatever is linked with glibc names the versions of its symbols.
    let is_musl = system == "linux" && memchr::memmem::find(library, b"\0GLIBC_2.").is_none();
    let c_library = if is_musl { "-musl" } else { "" };
    Some(format!("{system}-{processor}{c_library}"))
}
