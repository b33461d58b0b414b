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
    compile(&classes)?;

    let mut table = String::from("&[");
    for part in ["library", "launcher"].map(|it| classes.join(it)) {
        // The launcher's part also has the JDK's stubs.
        for file in files(&part.join("dev"), "class")? {
            let relative = file.strip_prefix(&part)?.with_extension("");
            let name = relative.to_string_lossy().replace(['/', '\\'], ".");
            write!(table, "({name:?}, include_bytes!({file:?})),")?;
        }
    }
    Ok(fs::write(out.join("classes.rs"), table + "]")?)
}

fn compile(classes: &Path) -> Result<(), Box<dyn Error>> {
    for source in ["Compile.java", "java", "java9", "launcher", "stubs"] {
        println!("cargo::rerun-if-changed={source}");
    }
    let java =
        env::var_os("JAVA_HOME").map_or("java".into(), |home| Path::new(&home).join("bin/java"));
    let status = Command::new(&java)
        .args(["-XX:TieredStopAtLevel=1", "Compile.java", "."])
        .arg(classes)
        .status()
        .map_err(|error| {
            let java = java.display();
            format!("cannot run {java}: {error}; install JDK 11 or later")
        })?;
    if !status.success() {
        return Err("the Java sources did not compile; that takes JDK 11 or later".into());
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
