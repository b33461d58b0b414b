//! Loading classes in Rust, with no JVM.

use std::process::Command;

use classvault::ClassLoader;
use classvault_providers::open::Opener;
use classvault_test_support::{Run, Sandbox, project};
use pollster::block_on;

use crate::Report;
use crate::inputs::GROOVY;
use crate::race::Target::TimesAsFast;
use crate::race::{process, race};

/// The first argument with which this program runs itself as classvault's side.
pub const CHILD: &str = "--load-all";

pub fn against_ristretto(sandbox: &mut Sandbox, report: Report<'_>) {
    GROOVY.prepare(sandbox);
    let mut build = Command::new("cargo");
    build
        .args(["build", "--release", "--locked", "--target-dir"])
        .arg(project("target/ristretto"));
    build.current_dir(project("benches/ristretto")).succeeds();

    let mut ours = sandbox.command(std::env::current_exe().unwrap());
    ours.args([CHILD, "groovy.jar", "groovy.names"]);
    let mut peer = sandbox.command(project("target/ristretto/release/ristretto-peer"));
    peer.args(["groovy.jar", "groovy.names"]);
    let peers = vec![("`ristretto_classloader`", TimesAsFast(2.0), process(peer))];
    report(race(
        "Read and parse all of Groovy's JAR in Rust",
        process(ours),
        peers,
    ));
}

pub fn load_all(jar: &str, names: &str) -> ! {
    let roots = block_on(Opener::default().open_class_path(jar.as_ref()))
        .unwrap()
        .roots;
    let loader = ClassLoader::builder("ours").roots(roots).build();
    let names = std::fs::read_to_string(names).unwrap();
    for name in names.lines() {
        block_on(loader.load_class(name, false)).unwrap();
    }
    println!("{}", loader.stats().classes);
    // Neither side spends time on freeing its classes.
    std::process::exit(0)
}
