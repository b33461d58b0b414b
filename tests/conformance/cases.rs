//! The conformance kit's cases, for the suites that include this file by path.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use classvault_test_support::{Jdk, Run, cached, project};

/// The folder of cases as this JDK answers them. It is generated once for each state of the kit.
pub fn cases(jdk: &Jdk) -> PathBuf {
    let kit = project("tests/conformance");
    let mut hasher = DefaultHasher::new();
    // Two builds of one release may answer differently, and an update may keep the folder.
    let launcher = fs::metadata(jdk.program("java")).unwrap();
    (&jdk.home, launcher.modified().unwrap()).hash(&mut hasher);
    for file in walkdir::WalkDir::new(&kit).sort_by_file_name() {
        let path = file.unwrap().into_path();
        let is_source = path
            .extension()
            .is_some_and(|it| it == "py" || it == "java");
        if is_source || path.ends_with("make-cases") {
            fs::read(path).unwrap().hash(&mut hasher);
        }
    }
    let key = format!("conformance-{}-{:x}", jdk.release, hasher.finish());
    let folder = cached(&key, |folder| {
        Command::new(kit.join("make-cases"))
            .arg(folder.join("cases"))
            .env("JAVA_HOME", &jdk.home)
            .succeeds();
    });
    folder.join("cases")
}
