//! `pack --train`, and starts from the archive that it makes.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use classvault_test_support::{Jdk, Run, Sandbox, project};

use crate::runtimes::serve;
use crate::support::{assert_nothing_written, compile, jar, run, ship, watched};

const SECRET: &str = "a-secret-of-the-training-run";

fn shipped() -> Sandbox {
    let sandbox = Sandbox::default();
    compile(&sandbox, "trained", 8, &[]);
    let manifest = "Main-Class: trained.Main\nAgent-Class: trained.Main\nSealed: true\n\
        Implementation-Title: Shop\nAdd-Opens: java.base/java.lang\nClass-Path: config/";
    ship(&sandbox, "trained", manifest);
    sandbox.write("config/settings.txt", "");
    sandbox
}

fn train(sandbox: &Sandbox, vault: &str) {
    let arguments =
        format!("trained.jar -o {vault} --train -J -Dsecret={SECRET} -- train {SECRET}");
    sandbox.pack(&arguments).env("SECRET", SECRET).succeeds();
}

/// Expects that `fast.vault` gives a class from its archive, already linked where the JDK can.
#[track_caller]
fn assert_archived(sandbox: &Sandbox, class: &str) {
    let has_aot = sandbox.jdk.release >= 25;
    let logs = if has_aot {
        "class+load,aot"
    } else {
        "class+load"
    };
    let log = run(sandbox, &format!("-Xlog:{logs}"), "fast.vault -- run").succeeds();
    let line = format!("{class} source: shared objects file");
    assert!(log.contains(&line), "JDK {}", sandbox.jdk.release);
    assert_eq!(log.contains("Using AOT-linked classes: true"), has_aot);
    // A client's launcher may be another version, and defines its own classes.
    let is_ours = |line: &&str| line.contains("] dev.classvault.");
    assert!(
        !log.lines()
            .filter(is_ours)
            .any(|it| it.contains("shared objects"))
    );
}

/// What `-v` says of the archive.
fn verdict(sandbox: &Sandbox, options: &str, location: &str) -> String {
    let outcome = run(sandbox, options, &format!("{location} -v -- run")).outcome();
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    let mut lines = outcome.stderr.lines();
    lines
        .find(|it| it.contains("start-up archive"))
        .unwrap()
        .to_owned()
}

#[test]
fn archived_classes_are_as_the_others_and_the_archive_is_secret_and_holds_no_secret() {
    let mut sandbox = shipped();
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.release >= 17) {
        sandbox.jdk = jdk;
        train(&sandbox, "fast.vault");
        let expected = run(&sandbox, "", "trained.vault -- run").outcome();
        let mut trained = watched(&sandbox, run(&sandbox, "", "fast.vault -- run"));
        assert_eq!(trained.outcome(), expected, "JDK {}", sandbox.jdk.release);
        assert_nothing_written(&sandbox);
        assert_archived(&sandbox, "trained.Main$Seen");

        let mut process = run(&sandbox, "", "fast.vault -- wait").start();
        assert_eq!(process.line(), "ready");
        let files = fs::read_dir(format!("/proc/{}/fd", process.id())).unwrap();
        let files = files.map(|it| it.unwrap().path());
        let archive = files.max_by_key(|it| {
            let is_in_memory = it
                .read_link()
                .is_ok_and(|it| it.to_string_lossy().contains("memfd"));
            it.metadata()
                .map_or(0, |it| it.len() * u64::from(is_in_memory))
        });
        let archive = archive.unwrap();
        let text = String::from_utf8_lossy(&fs::read(&archive).unwrap()).into_owned();
        assert!(text.contains("trained/Main$Seen") && !text.contains(SECRET));
        assert!(fs::write(&archive, "changed").is_err());

        // HotSpot then reads each archived class from its JAR.
        let attach = format!(
            "{} JVMTI.agent_load {}",
            process.id(),
            sandbox.path("trained.jar").display()
        );
        assert!(
            sandbox
                .tool("jcmd", &attach)
                .succeeds()
                .contains("return code: 0")
        );
        process.send("");
        let outcome = process.finish();
        assert_eq!((outcome.code, outcome.stdout), (Some(0), expected.stdout));
    }
}

#[test]
fn an_archive_that_does_not_fit_is_left_out_in_silence_and_a_changed_one_is_refused() {
    let mut sandbox = shipped();
    train(&sandbox, "fast.vault");
    assert!(verdict(&sandbox, "-Xmx64m", "fast.vault").ends_with(": using the start-up archive"));
    let expected = run(&sandbox, "", "trained.vault -- run").outcome();
    for (option, reason) in [
        ("--add-modules=java.sql", "the options"),
        (
            "-Xrunjdwp:transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0",
            "an agent",
        ),
    ] {
        assert!(verdict(&sandbox, option, "fast.vault").contains(reason));
        assert_eq!(
            run(&sandbox, option, "fast.vault -- run").outcome(),
            expected
        );
    }

    let mut bytes = sandbox.read("fast.vault");
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.write("changed.vault", bytes);
    run(&sandbox, "", "changed.vault -- run").fails(3, "changed after signing");

    let trained_on = sandbox.jdk.release;
    for jdk in Jdk::all()
        .into_iter()
        .filter(|jdk| jdk.release != trained_on)
    {
        sandbox.jdk = jdk;
        assert!(verdict(&sandbox, "", "fast.vault").contains("another build of the JDK"));
    }
}

#[test]
fn a_cold_client_starts_without_the_archive_and_a_warm_one_with_it() {
    let sandbox = shipped();
    fs::create_dir(sandbox.path("site")).unwrap();
    sandbox.write("site/config/settings.txt", "");
    train(&sandbox, "site/app.vault");
    sandbox.write("home-of-the-client/config/settings.txt", "");
    let (_server, site) = serve(&sandbox);
    let url = format!("{site}/app.vault");
    let client = format!("{url} --home home-of-the-client");
    assert!(
        verdict(&sandbox, "", &format!("{client} --fetch lazy")).contains("not been downloaded")
    );
    sandbox.open("fetch", &url).succeeds();
    assert!(verdict(&sandbox, "", &client).ends_with(": using the start-up archive"));
}

#[test]
fn a_training_run_that_fails_or_hangs_gives_no_vault() {
    let sandbox = shipped();
    let pack = |more| {
        sandbox.pack(&format!(
            "trained --main trained.Main -o fast.vault --train {more}"
        ))
    };
    pack("-- fail").fails(2, "the training run: failed with exit status: 7");
    fs::create_dir(sandbox.path("é")).unwrap();
    let mut misplaced = pack("-- train");
    misplaced.env("TMPDIR", sandbox.path("é"));
    misplaced.fails(2, "set TMPDIR");
    pack("--train-timeout 1 -- hang").fails(2, "did not end within 1 s");
    assert!(!sandbox.path("fast.vault").exists());
}

#[test]
fn the_training_run_sees_what_a_client_does_however_it_ends() {
    let mut sandbox = shipped();
    sandbox.jdk = Jdk::all().pop().unwrap();
    for end in ["exit", "halt"] {
        let arguments = format!("trained.jar -o fast.vault --train -- {end}");
        let training = sandbox.pack(&arguments).outcome();
        assert_eq!(training.code, Some(0), "{training:?}");
        let client = run(&sandbox, "", &format!("trained.vault -- {end}")).succeeds();
        let apart_from_home = |text: &str| {
            let lines = text.lines().filter_map(|line| line.rsplit('/').next());
            Vec::from_iter(lines).join("\n")
        };
        let seen = apart_from_home(&training.stderr);
        assert!(seen.contains(&apart_from_home(&client)), "{seen}");
        assert_archived(&sandbox, "trained.Main$Seen");
        if sandbox.jdk.release >= 25 {
            assert_archived(&sandbox, "ForVerifier");
        }
    }
}

#[test]
fn a_module_is_archived_and_keeps_its_place_and_signer() {
    let mut sandbox = Sandbox::default();
    compile(&sandbox, "modular", 11, &[]);
    jar(&sandbox, "modular", "");
    fs::rename(sandbox.path("modular.jar"), sandbox.path("módulo.jar")).unwrap();
    let module = "--module-path módulo.jar --module modular/modular.Main";
    sandbox.pack(&format!("{module} -o slow.vault")).succeeds();
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.release >= 17) {
        sandbox.jdk = jdk;
        let arguments = format!("{module} -o fast.vault --train");
        sandbox.pack(&arguments).succeeds();
        assert_eq!(
            run(&sandbox, "", "fast.vault -- places").outcome(),
            run(&sandbox, "", "slow.vault -- places").outcome(),
        );
        assert_archived(&sandbox, "modular.Main");
    }
}

#[test]
fn options_that_rule_an_archive_out_give_a_profile_and_a_notice() {
    let sandbox = shipped();
    sandbox
        .pack("trained.jar -o first.vault --train -- train")
        .succeeds();
    let arguments = "first.vault -o fast.vault --train -J --patch-module=java.sql=config --key";
    let mut pack = sandbox.pack(arguments);
    let outcome = pack
        .arg(project("keys-example/reader.key"))
        .args(["--", "train"])
        .outcome();
    let notice = "no start-up archive, since the JVM gets --patch-module";
    assert!(outcome.stderr.contains(notice), "{outcome:?}");
    assert!(outcome.stdout.contains("1 member,"), "{outcome:?}");
    run(&sandbox, "", "fast.vault -- run").succeeds();
}

#[test]
fn what_the_training_run_starts_ends_with_it() {
    let sandbox = shipped();
    sandbox
        .pack("trained.jar -o fast.vault --train -- spawn")
        .succeeds();
    let child = String::from_utf8(sandbox.read("child")).unwrap();
    assert!(!Path::new(&format!("/proc/{}/exe", child.trim())).exists());
}

#[test]
fn a_killed_pack_leaves_no_file_and_no_process() {
    let sandbox = shipped();
    let temporary = sandbox.path("temporary");
    fs::create_dir(&temporary).unwrap();
    let pack = sandbox.pack("trained --main trained.Main -o fast.vault --train -- hang aloud");
    let mut joined = sandbox.command("sh");
    joined.args(["-c", r#"exec "$@" 2>&1"#, "sh"]);
    joined.arg(pack.get_program()).args(pack.get_args());
    let mut process = joined.env("TMPDIR", &temporary).start();
    let application = format!("/proc/{}/exe", process.line());
    let is_left = || {
        let has_files = temporary.read_dir().unwrap().next().is_some();
        [has_files, Path::new(&application).exists()]
    };
    assert_eq!(is_left(), [true; 2]);
    process.signal("KILL");
    let start = Instant::now();
    while is_left() != [false; 2] {
        assert!(start.elapsed() < Duration::from_secs(60), "{:?}", is_left());
        thread::sleep(Duration::from_millis(50));
    }
    assert!(!sandbox.path("fast.vault").exists());
    assert!(sandbox.path("config/settings.txt").exists());
}
