//! JDKs, JARs and processes for the integration tests and the benchmark. Everything here panics on failure.

pub mod boot;
mod class_file;
mod jdk;
mod link;
pub mod manual;
pub mod maven;
mod process;
mod sandbox;
pub mod token;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

pub use class_file::empty_class;
pub use jdk::Jdk;
pub use link::{Link, LinkShape};
pub use process::{Outcome, Run, Running};
pub use sandbox::{Sandbox, zip};

/// A path within the project's checkout.
pub fn project(relative: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("this crate lies two folders deep")
        .join(relative)
}

/// The `classvault` that `CLASSVAULT` names, or else the one built with the running test or benchmark.
pub fn executable() -> PathBuf {
    if let Some(named) = std::env::var_os("CLASSVAULT") {
        return named.into();
    }
    let running = std::env::current_exe().unwrap();
    let profile = running
        .ancestors()
        .skip(1)
        .find(|folder| !folder.ends_with("deps"));
    profile
        .unwrap()
        .join(format!("classvault{}", std::env::consts::EXE_SUFFIX))
}

/// A folder under `target` that `fill` makes once, for all tests and later runs. `key` must change
/// when its content would, so keep it for what comes from other people's pinned software.
pub fn cached(key: &str, fill: impl FnOnce(&Path)) -> PathBuf {
    let folder = project("target/test-cache").join(key);
    fs::create_dir_all(&folder).unwrap();
    let lock = File::create(folder.join(".lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join(".done").exists() {
        fill(&folder);
        fs::write(folder.join(".done"), "").unwrap();
    }
    folder
}

/// Joins paths into a class path.
pub fn class_path<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> std::ffi::OsString {
    std::env::join_paths(paths.into_iter().map(|path| path.as_ref().to_owned())).unwrap()
}

/// A runtime with one module and those that it needs, linked from the standard JDK.
pub fn jlink_image(module: &str) -> PathBuf {
    let jdk = Jdk::standard();
    let link = |folder: &Path| {
        let mut jlink = jdk.tool("jlink");
        jlink.args(["--add-modules", module, "--output"]);
        jlink.arg(folder.join("image")).succeeds();
    };
    cached(&format!("jlink-{}-{module}", jdk.release), link).join("image")
}
