//! Vaults that bring their own Java runtime, JVM options or lowest Java version.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use classvault_test_support::{Run, Running, Sandbox, jlink_image, project};

/// A sandbox with the program in `app`, which prints what it is asked about its JVM.
pub fn reporter() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.compile(&project("tests/applications/java/report"), 8, &[], "app");
    fs::create_dir(sandbox.path("site")).unwrap();
    sandbox
}

pub fn publish(sandbox: &Sandbox, flags: &str) {
    let arguments = format!("app --main Report -o site/app.vault {flags}");
    sandbox.pack(&arguments).succeeds();
}

/// Serves `site`, and gives its URL.
pub fn serve(sandbox: &Sandbox) -> (Running, String) {
    let mut server = sandbox
        .classvault("serve site --listen 127.0.0.1:0")
        .start();
    let line = server.line();
    let url = line.split(' ').find(|word| word.starts_with("http"));
    (server, url.unwrap().trim_end_matches('/').to_owned())
}

pub fn without_java(mut command: Command) -> Command {
    command.env_remove("JAVA_HOME").env("PATH", "/nowhere");
    command
}

fn with_runtime(flags: &str) -> String {
    format!("--runtime {} {flags}", jlink_image("java.base").display())
}

fn java_home(sandbox: &Sandbox, location: &str) -> PathBuf {
    let run = sandbox.open("run", &format!("{location} -- java.home"));
    without_java(run).succeeds().trim_end().into()
}

fn bytes_fetched(sandbox: &Sandbox, url: &str) -> u64 {
    let run = sandbox.open("run", &format!("{url} --fetch first --stats"));
    let stats = without_java(run).outcome().stderr;
    stats
        .trim_end()
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .expect(&stats)
}

#[test]
fn a_runtime_is_unpacked_once_shared_mended_and_cleaned() {
    let sandbox = reporter();
    publish(&sandbox, &with_runtime(""));

    // The first start is killed while it unpacks.
    let first = without_java(sandbox.open("run", "site/app.vault")).start();
    let store = sandbox.path("home/cache/classvault/runtimes");
    let has_begun = |store: &Path| {
        let mut found = walkdir::WalkDir::new(store).into_iter().flatten();
        found.any(|it| it.file_name() == "java.security")
    };
    while !has_begun(&store) {
        std::thread::yield_now();
    }
    drop(first);
    let home = java_home(&sandbox, "site/app.vault");
    assert!(home.starts_with(store.canonicalize().unwrap()));
    let spawned = without_java(sandbox.open("run", "site/app.vault -- spawn")).succeeds();
    assert_eq!(spawned, "0\n");

    let release = fs::read(home.join("release")).unwrap();
    fs::write(home.join("release"), vec![b'x'; release.len()]).unwrap();
    fs::write(home.join("lib/modules"), "").unwrap();
    fs::remove_dir_all(home.join("conf")).unwrap();
    fs::write(home.join("lib/stray"), "").unwrap();
    let other = with_runtime("app --main Report --name other -o other.vault");
    sandbox.pack(&other).succeeds();
    assert_eq!(java_home(&sandbox, "other.vault"), home);
    assert_eq!(fs::read(home.join("release")).unwrap(), release);
    assert!(!home.join("lib/stray").exists());

    let own = format!(
        "other.vault --java-home {} -- java.home",
        sandbox.jdk.home.display()
    );
    assert!(
        Path::new(sandbox.open("run", &own).succeeds().trim_end()).starts_with(&sandbox.jdk.home)
    );

    let listed = sandbox.classvault("cache list").succeeds();
    assert!(
        listed.contains(&format!("Java {} runtime", sandbox.jdk.release)),
        "{listed}"
    );
    let mut running = sandbox.open("run", "other.vault -- java.home wait").start();
    running.line();
    assert!(
        sandbox
            .classvault("cache clean")
            .succeeds()
            .contains("in use")
    );
    assert!(home.join("lib/modules").exists());
    running.finish();
    sandbox.classvault("cache clean").succeeds();
    assert!(!home.exists());
}

#[test]
fn a_client_downloads_its_own_runtime_and_then_only_what_changes() {
    let sandbox = reporter();
    let mut library = b"MZ".to_vec();
    library.resize(0x3c, 0);
    library.extend(b"\x40\0\0\0PE\0\0\x64\xaa");
    library.extend(
        std::iter::repeat_with({
            let mut random = fastrand::Rng::with_seed(1);
            move || random.u8(..)
        })
        .take(4 << 20),
    );
    sandbox.write("windows/bin/server/jvm.dll", library);
    sandbox.write("windows/release", "JAVA_VERSION=\"21\"");
    publish(&sandbox, &with_runtime("--runtime windows"));
    let (_server, site) = serve(&sandbox);
    let url = format!("{site}/app.vault");
    let whole = sandbox.read("site/app.vault").len() as u64;
    assert!(bytes_fetched(&sandbox, &url) < whole - (3 << 20));
    let home = java_home(&sandbox, &url);

    publish(
        &sandbox,
        &format!("--runtime {}", jlink_image("java.logging").display()),
    );
    let delta = bytes_fetched(&sandbox, &url);
    assert!(delta < whole / 8, "{delta} of {whole}");
    assert_ne!(java_home(&sandbox, &url), home);

    let twice = "app -o x.vault --runtime windows --runtime windows";
    sandbox
        .pack(twice)
        .fails(2, "second runtime for windows-aarch64");
    let older = "app -o x.vault --runtime windows --min-java-version 25";
    sandbox
        .pack(older)
        .fails(2, "is Java 21, and the application needs 25");
    sandbox
        .pack("app -o x.vault --runtime app")
        .fails(2, "holds no Java runtime");
}

#[cfg(unix)]
#[test]
fn no_runtime_is_run_from_a_folder_that_others_can_change() {
    let sandbox = reporter();
    publish(&sandbox, &with_runtime(""));
    sandbox
        .command("mkdir")
        .args(["-m", "777", "open"])
        .succeeds();
    let mut run = sandbox.open("run", "site/app.vault --cache-dir open");
    run.fails(4, "can be changed by another user");
}

#[test]
fn signed_options_apply_and_the_users_come_after_them() {
    let sandbox = reporter();
    publish(
        &sandbox,
        "--jvm-option -Da=signed --jvm-option -Db=signed --jvm-option -XX:+UseSerialGC",
    );
    let mut run = sandbox.open("run", "site/app.vault -J -Db=own -J -XX:+UseG1GC -- a b");
    assert_eq!(run.succeeds(), "signed\nown\n");
    sandbox.pack("app --main Report -o first.vault").succeeds();
    assert_eq!(
        sandbox
            .open("run", "first.vault site/app.vault -- a")
            .succeeds(),
        "null\n"
    );

    sandbox
        .pack("app -o x.vault --jvm-option @file")
        .fails(2, "is not a JVM option");
    publish(&sandbox, "--min-java-version 999");
    sandbox
        .open("run", "site/app.vault")
        .fails(2, "needs Java 999 or later");
}

#[test]
fn an_update_that_gains_a_say_in_the_boot_gets_it_at_once() {
    let sandbox = reporter();
    publish(&sandbox, "");
    let (_server, site) = serve(&sandbox);
    let mut run = sandbox.classvault(&format!("run {site}/app.vault --trust"));
    run.arg(project("keys-example/signer.crt")).args([
        "--",
        "a",
        "$CLASSVAULT_KEY",
        "$CLASSVAULT_RESTARTED",
    ]);
    run.env(
        "CLASSVAULT_KEY",
        fs::read_to_string(project("keys-example/reader.key")).unwrap(),
    );
    assert_eq!(run.succeeds(), "null\nnull\nnull\n");
    publish(&sandbox, "--jvm-option -Da=signed");
    assert_eq!(run.succeeds(), "signed\nnull\nnull\n");
    publish(&sandbox, "");
    assert_eq!(run.succeeds(), "null\nnull\nnull\n");
}

#[test]
fn an_ordinary_vault_boots_while_its_server_is_silent() {
    let sandbox = reporter();
    publish(&sandbox, "");
    let (server, site) = serve(&sandbox);
    let run = format!("{site}/app.vault --fallback-timeout 100");
    sandbox.open("run", &run).succeeds();
    server.signal("STOP");
    let mut waiting = sandbox
        .open("run", &format!("{run} -J -XX:+PrintCommandLineFlags"))
        .start();
    assert!(waiting.line().contains("-XX:+PrintCommandLineFlags"));
    server.signal("CONT");
    let outcome = waiting.finish();
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), ""));
}
