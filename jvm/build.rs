//! Compiles the Java sources and lists their classes for embedding.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let classes = out.join("classes");
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }
    fs::create_dir(&classes)?;

    compile("java", "8", &classes)?;
    // Module layers need classes that JDK 8 lacks, and are never loaded there.
    compile("java9", "9", &classes)?;

    let mut table = String::from("&[");
    for file in files(&classes, "class")? {
        let relative = file.strip_prefix(&classes)?.with_extension("");
        let name = relative.to_string_lossy().replace(['/', '\\'], ".");
        write!(table, "({name:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(out.join("classes.rs"), table + "]")?)
}

fn compile(sources: &str, release: &str, classes: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={sources}");
    let javac =
        env::var_os("JAVA_HOME").map_or("javac".into(), |home| Path::new(&home).join("bin/javac"));
    let status = Command::new(&javac)
        .args([
            "-J-XX:TieredStopAtLevel=1",
            "--release",
            release,
            "-Xlint:-options",
            "-encoding",
            "UTF-8",
            "-d",
        ])
        .arg(classes)
        .arg("-cp")
        .arg(classes)
        .args(files(Path::new(sources), "java")?)
        .status()
        .map_err(|error| {
            format!(
                "cannot run {}: {error}; install JDK 11 or later",
                javac.display()
            )
        })?;
    if !status.success() {
        return Err("javac failed; it must be from JDK 11 or later".into());
    }
    Ok(())
}

fn files(folder: &Path, extension: &str) -> walkdir::Result<Vec<PathBuf>> {
    let all = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let mut paths = all
        .map(|entry| Ok(entry?.into_path()))
        .collect::<walkdir::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    Ok(paths)
}
