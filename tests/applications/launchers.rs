//! An application's own executable, as `classvault launcher` makes it.

use std::fs;
use std::process::Command;

use classvault_test_support::{Run, Sandbox, jlink_image, project};

use crate::runtimes::{publish, reporter, serve, without_java};

/// Makes `bin/shop`, with the example trust and key.
pub fn make(sandbox: &Sandbox, arguments: &str) -> String {
    fs::create_dir_all(sandbox.path("bin")).unwrap();
    let arguments = format!("{arguments} -o bin/shop");
    sandbox.open("launcher", &arguments).succeeds()
}

pub fn shop(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(sandbox.path("bin/shop"));
    command.args(arguments.split_whitespace());
    command
}

/// Runs as `nobody` where the tests run as root, with a home that starts empty.
#[cfg(unix)]
fn unprivileged(sandbox: &Sandbox, mut command: Command) -> Command {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    if fs::metadata(sandbox.path("")).unwrap().uid() == 0 {
        fs::set_permissions(sandbox.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        fs::create_dir_all(sandbox.path("home")).unwrap();
        chown(sandbox.path("home"), Some(NOBODY), Some(NOBODY)).unwrap();
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

#[test]
fn an_embedded_vault_with_a_runtime_is_one_file() {
    let sandbox = reporter();
    publish(
        &sandbox,
        &format!("--runtime {}", jlink_image("java.base").display()),
    );
    let (server, site) = serve(&sandbox);
    let made = make(&sandbox, &format!("{site}/app.vault --embed"));
    assert!(
        made.contains("brings its own Java, carries a key"),
        "{made}"
    );
    drop(server);
    fs::remove_dir_all(sandbox.path("site")).unwrap();
    let mut run = without_java(shop(&sandbox, "--help --main -J spawn"));
    assert_eq!(run.succeeds(), "null\nnull\nnull\n0\n");

    let file = sandbox.read("bin/shop");
    let pem = fs::read(project("keys-example/reader.key")).unwrap();
    let der = pem::parse(&pem).unwrap().into_contents();
    let end = String::from_utf8_lossy(&file[file.len() - (64 << 10)..]);
    let base64 = str::from_utf8(&pem).unwrap().lines().nth(1).unwrap();
    for text in [
        base64,
        &hex::encode(&pem),
        &String::from_utf8_lossy(&der[16..]),
    ] {
        assert!(!end.contains(text));
    }

    let mut damaged = file.clone();
    damaged[file.len() - 100] ^= 1;
    sandbox.write("bin/shop", damaged);
    run.fails(3, "is damaged; download it again");
    sandbox.write("bin/shop", &file[..file.len() - 1]);
    run.fails(3, "is cut short");
}

#[test]
fn a_launcher_with_a_key_takes_only_tuning() {
    let sandbox = reporter();
    publish(&sandbox, "");
    make(&sandbox, "site/app.vault --embed");
    let options =
        "\u{feff}# mine\r\n-Da=from file\r\n\r\n-Xmx64m\r\n-javaagent:no.jar\r\n@more\r\n";
    sandbox.write("bin/shop.vmoptions", options);
    let mut run = shop(&sandbox, "a b c d");
    run.env(
        "JAVA_TOOL_OPTIONS",
        "-Db=tool -agentlib:none -Xbootclasspath/a:.",
    )
    .env("JDK_JAVA_OPTIONS", "-Dc=jdk --patch-module java.base=.")
    .env(
        "_JAVA_OPTIONS",
        "-Dd=last -XX:-DisableAttachMechanism -XX:Flags=none",
    );
    let outcome = run.outcome();
    assert_eq!(
        outcome.stdout, "from file\ntool\njdk\nlast\n",
        "{outcome:?}"
    );
    let is_ignored = |line: &str| line.starts_with("shop: ignoring the JVM option ");
    assert!(outcome.stderr.lines().all(is_ignored), "{outcome:?}");
    assert_eq!(outcome.stderr.lines().count(), 8);

    fs::remove_file(sandbox.path("bin/shop.vmoptions")).unwrap();
    let attaches = |sandbox: &Sandbox| {
        let mut running = shop(sandbox, "a wait").start();
        running.line();
        let quick = "-J-Dsun.tools.attach.attachTimeout=2000";
        let jcmd = format!("{quick} {} VM.version", running.id());
        sandbox.tool("jcmd", &jcmd).outcome().code == Some(0)
    };
    assert!(!attaches(&sandbox));
    make(&sandbox, "site/app.vault --embed --allow-agents");
    assert!(attaches(&sandbox));
    let mut run = shop(&sandbox, "");
    let debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";
    assert!(
        run.env("JAVA_TOOL_OPTIONS", debugger)
            .succeeds()
            .starts_with("Listening")
    );
}

#[test]
fn a_launcher_with_a_key_leaves_no_heap_dump() {
    let sandbox = reporter();
    let dump = "-XX:+HeapDumpOnOutOfMemoryError";
    publish(&sandbox, &format!("--jvm-option {dump}"));
    sandbox.write("bin/shop.vmoptions", format!("-Xmx16m\n{dump}"));
    let dumps = |flags: &str| {
        make(&sandbox, &format!("site/app.vault --embed {flags}"));
        let outcome = shop(&sandbox, "exhaust")
            .env("_JAVA_OPTIONS", dump)
            .outcome();
        assert!(outcome.stderr.contains("OutOfMemoryError"), "{outcome:?}");
        let files = fs::read_dir(sandbox.path("")).unwrap();
        let mut paths = files.map(|file| file.unwrap().path());
        paths.any(|path| path.extension().is_some_and(|it| it == "hprof"))
    };
    assert!(!dumps(""));
    assert!(dumps("--allow-agents"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_launcher_with_a_key_can_leave_no_core_dump() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = reporter();
    publish(&sandbox, "");
    make(&sandbox, "site/app.vault --embed");
    let mut running = unprivileged(&sandbox, shop(&sandbox, "a wait")).start();
    running.line();
    let limits = fs::read_to_string(format!("/proc/{}/limits", running.id())).unwrap();
    let core = limits
        .lines()
        .find_map(|it| it.strip_prefix("Max core file size"));
    assert!(core.unwrap().split_whitespace().eq(["0", "0", "bytes"]));
    // The kernel gives the files of a process that cannot be dumped to root.
    assert_eq!(
        fs::metadata(format!("/proc/{}/mem", running.id()))
            .unwrap()
            .uid(),
        0
    );
}

#[test]
fn a_launcher_without_a_key_takes_the_customers_and_speaks_of_no_flag() {
    let sandbox = reporter();
    publish(&sandbox, "");
    sandbox.write(
        "trust/signer.crt",
        fs::read(project("keys-example/signer.crt")).unwrap(),
    );
    sandbox.write(
        "trust/policy.toml",
        "[[signer]]\ncertificates = ['signer.crt']\n",
    );
    let made = "launcher site/app.vault -o site/shop --trust trust/policy.toml --name Shop";
    assert!(
        sandbox
            .classvault(made)
            .succeeds()
            .contains("needs the customer's key")
    );
    fs::remove_dir_all(sandbox.path("trust")).unwrap();
    fs::rename(sandbox.path("site"), sandbox.path("bin")).unwrap();

    let keyless = shop(&sandbox, "").outcome().stderr;
    assert!(keyless.contains("bin/shop.key"), "{keyless}");
    sandbox.write(
        "bin/shop.key",
        fs::read(project("keys-example/reader.key")).unwrap(),
    );
    assert_eq!(shop(&sandbox, "a").succeeds(), "null\n");
    let javaless = without_java(shop(&sandbox, "")).outcome().stderr;
    for message in [keyless, javaless] {
        assert!(message.starts_with("Shop: "), "{message}");
        assert!(
            !message.contains("--") && !message.contains("classvault"),
            "{message}"
        );
    }
}

#[test]
fn a_launcher_that_could_not_work_is_not_made() {
    let sandbox = reporter();
    publish(&sandbox, "");
    sandbox.classvault("keygen other").succeeds();
    let launcher =
        |flags: &str| sandbox.classvault(&format!("launcher site/app.vault -o a {flags}"));
    launcher("--trust other/signer.crt").fails(3, "is signed by");
    let mut wrong_key = launcher("--key other/reader.key --trust");
    wrong_key
        .arg(project("keys-example/signer.crt"))
        .fails(3, "site/app.vault");
    launcher("--target ../x").fails(2, "is not a target");
    launcher("--target riscv64-unknown-linux-gnu").fails(4, "classvault-launcher-riscv64");
    sandbox
        .open("launcher", "site/app.vault -o site/app.vault")
        .fails(2, "is not a launcher");
    assert!(!sandbox.path("a").exists());
}

#[cfg(all(unix, feature = "test-maven"))]
#[test]
fn the_shop_updates_itself_for_a_user_with_no_java() {
    use classvault_test_support::boot::{self, Server};
    let sandbox = Sandbox::default();
    let runtime = jlink_image("java.se,jdk.unsupported");
    let release = |style: &str| {
        sandbox.write("own/public/release.txt", style);
        let mut pack = sandbox.pack("own -o site/shop.vault --name shop --main shop.Shop");
        pack.arg(boot::shop())
            .arg("--runtime")
            .arg(&runtime)
            .succeeds();
    };
    fs::create_dir(sandbox.path("site")).unwrap();
    let (_server, site) = serve(&sandbox);
    make(&sandbox, &format!("{site}/shop.vault"));
    sandbox.write("bin/shop.vmoptions", "-XX:+UseSerialGC\n-Xmx300m");
    for text in ["first", "second"] {
        release(text);
        let shop = without_java(shop(&sandbox, ""));
        let shop = Server::start(&mut unprivileged(&sandbox, shop));
        assert!(shop.get("/products").body.contains("kettle"));
        assert_eq!(shop.get("/release.txt").body, text);
    }
}
