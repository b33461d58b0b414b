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

    compile(&["java", "launcher"], for_jdk_8(&out)?, "8", &classes)?;
    // Module layers need classes that JDK 8 lacks, and are never loaded there.
    compile(&["java9"], Vec::new(), "9", &classes)?;

    let mut table = String::from("&[");
    for file in files(&classes.join("dev"), "class")? {
        let relative = file.strip_prefix(&classes)?.with_extension("");
        let name = relative.to_string_lossy().replace(['/', '\\'], ".");
        write!(table, "({name:?}, include_bytes!({file:?})),")?;
    }
    Ok(fs::write(out.join("classes.rs"), table + "]")?)
}

fn compile(
    folders: &[&str],
    mut sources: Vec<PathBuf>,
    release: &str,
    classes: &Path,
) -> Result<(), Box<dyn Error>> {
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        sources.extend(files(Path::new(folder), "java")?);
    }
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
        .args(sources)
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

/// JDK 8 has the class path's superclass in another package, so this derives its sources.
fn for_jdk_8(out: &Path) -> std::io::Result<Vec<PathBuf>> {
    let derive = |source: &str, name: &str| {
        let text = fs::read_to_string(Path::new("launcher").join(source))?
            .replace("jdk.internal.loader", "sun.misc")
            .replace("GatedClassPath", "GatedClassPath8");
        fs::write(out.join(name), text).map(|()| out.join(name))
    };
    Ok(vec![
        derive(
            "dev/classvault/internal/GatedClassPath.java",
            "GatedClassPath8.java",
        )?,
        derive("stubs/jdk/internal/loader/Resource.java", "Resource.java")?,
        derive(
            "stubs/jdk/internal/loader/URLClassPath.java",
            "URLClassPath.java",
        )?,
    ])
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
