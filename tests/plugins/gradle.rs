//! The Gradle plugin, used as the guide says.

use std::fs;
use std::process::Command;

use classvault_test_support::{Run, Sandbox, project, zip};

use crate::build_tools::{from_guide, published, with_gradle_home, with_public_keys};
use crate::fixture::{LIBRARY, example_key};

const VAULT: &str = "build/libs/shout-1.2.vault";
const SECRET: &str = "a-secret-of-the-build";

const SOURCE: &str = "class Shout {
    public static void main(String[] a) { System.out.print(Core.answer()); }
}";

const CORE: &str = "class Core { static int answer() { return 42; } }";

fn gradle(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut gradle = with_gradle_home(sandbox, "gradle");
    gradle.args([
        "--configuration-cache",
        "--build-cache",
        "--warning-mode=fail",
    ]);
    // Encryption would hide a secret from the test.
    gradle.arg("-Dorg.gradle.configuration-cache.internal.encryption=false");
    gradle.args(arguments.split_whitespace());
    gradle
}

/// The guide's command, with more arguments. It gives all that was printed.
fn assemble(sandbox: &Sandbox, arguments: &str) -> String {
    let command = from_guide("sh", "gradle ").replacen("gradle ", "", 1);
    let outcome = gradle(sandbox, &format!("{command} {arguments}")).outcome();
    assert_eq!(outcome.code, Some(0), "{outcome:?}");
    outcome.stdout + &outcome.stderr
}

fn assert_fails(sandbox: &Sandbox, arguments: &str, message: &str) {
    let outcome = gradle(sandbox, arguments).outcome();
    assert!(
        outcome.code == Some(1) && outcome.stderr.contains(message),
        "{outcome:?}"
    );
}

/// The guide's project, with more plugins and more of a script.
fn write_project(sandbox: &Sandbox, plugins: &str, rest: &str) {
    let settings = "rootProject.name = 'shout'\ninclude 'core'\n\
                    buildCache.local.directory = file('build-cache')";
    let settings = from_guide("groovy", "pluginManagement") + settings;
    sandbox.write("settings.gradle", settings);
    let plugins = format!("\"0.1.0\"\nid 'maven-publish'\n{plugins}");
    let script = [
        &from_guide("groovy", "plugins").replace("\"0.1.0\"", &plugins),
        &from_guide("groovy", "publishing"),
        "group = 'test'\nversion = '1.2'\ndependencies { implementation project(':core') }\n",
        rest,
    ];
    sandbox.write("build.gradle", script.concat());
    let core = "plugins { id 'java'; id 'maven-publish' }";
    sandbox.write("core/build.gradle", core);
    sandbox.write("core/src/main/java/Core.java", CORE);
}

/// They run in turn, so that one daemon serves them all.
#[test]
fn the_plugin_packs_and_publishes() {
    let sandbox = with_public_keys();
    sandbox.write("src/main/java/Shout.java", SOURCE);
    let rest = "application.mainClass = 'Shout'
        classvault.trainArgs.addAll(providers.environmentVariable('SECRET').map { [it] }.orElse([]))
        if (hasProperty('extra')) classvault.inputs.from('extra.jar')
        if (hasProperty('url')) classvault.inputUrls = ['http://ada:s3cr^et@127.0.0.1/a.jar']
        if (hasProperty('leak')) afterEvaluate { publishing.publications.vault.artifact(jar) }";
    write_project(&sandbox, "id 'application'", rest);
    assert_fails(&sandbox, "assemble", "give -Pclassvault.signKey=FILE");
    let log = assemble(&sandbox, "");
    assert!(log.contains(":core is in the vault, but"), "{log}");
    assert_eq!(sandbox.open("run", VAULT).succeeds(), "42");

    packs_again_only_after_a_change(&sandbox);
    follows_a_class_path_and_no_stray_reader(&sandbox);
    stores_no_secret(&sandbox);
    publishes_no_plaintext(&sandbox);
    #[cfg(target_os = "linux")]
    trains_a_spring_boot_jar_with_an_input_from_a_server();
    a_script_can_call_the_packer();
    with_gradle_home(&sandbox, "gradle")
        .arg("--stop")
        .succeeds();
}

fn packs_again_only_after_a_change(sandbox: &Sandbox) {
    let packs = |arguments| {
        let before = sandbox.read(VAULT);
        assemble(sandbox, arguments);
        sandbox.read(VAULT) != before
    };
    let log = assemble(sandbox, "");
    assert!(log.contains("Reusing configuration cache"), "{log}");
    assert!(log.contains(":vault UP-TO-DATE"), "{log}");

    sandbox.write("core/src/main/java/Core.java", CORE.replace("42", "43"));
    assert!(packs(""));
    assert_eq!(sandbox.open("run", VAULT).succeeds(), "43");
    assert!(packs("-Pclassvault.expires=30d") && packs("-Pclassvault.expires=30d"));
    assert!(!packs("-Pclassvault.skip"));

    let with_secret = "-Pclassvault.packingSecret=packing.secret";
    for _ in 0..2 {
        let _ = fs::remove_file(sandbox.path("packing.secret"));
        let mut keygen = sandbox.classvault("keygen . --packing-secret-only");
        keygen.succeeds();
        assert!(packs(with_secret));
    }
    assert!(!packs(with_secret));
}

fn follows_a_class_path_and_no_stray_reader(sandbox: &Sandbox) {
    let manifest = ("META-INF/MANIFEST.MF", "Class-Path: lib/named.jar\n");
    sandbox.write("extra.jar", zip([manifest]));
    sandbox.classvault("keygen stray --reader-only").succeeds();
    for entry in ["first.txt", "second.txt"] {
        sandbox.write("lib/named.jar", zip([(entry, "")]));
        assemble(sandbox, "-Pextra -Pclassvault.readers=stray/reader.pub");
        let listing = sandbox.open("inspect", VAULT).succeeds();
        assert!(listing.contains(entry), "{listing}");
    }
    let mut stray = sandbox.classvault(&format!("run {VAULT} --key stray/reader.key --trust"));
    assert_eq!(stray.arg(example_key("signer.crt")).outcome().code, Some(3));
}

fn stores_no_secret(sandbox: &Sandbox) {
    let key = example_key("signer.key");
    let mut malformed = gradle(sandbox, "assemble -Purl --stacktrace");
    let log = malformed
        .arg(format!("-Pclassvault.signKey={}", key.display()))
        .outcome()
        .stderr;
    assert!(
        log.contains("malformed URL") && !log.contains("s3cr"),
        "{log}"
    );
    let before = sandbox.read(VAULT);
    let arguments = "assemble -Pclassvault.packingSecret=packing.secret";
    let mut build = gradle(sandbox, arguments);
    build.arg(format!("-Pclassvault.signKey={}", key.display()));
    build.env("SECRET", SECRET).succeeds();
    assert_ne!(sandbox.read(VAULT), before);

    let mut stored = String::new();
    for folder in [".gradle", "build", "build-cache"] {
        for file in walkdir::WalkDir::new(sandbox.path(folder)) {
            let bytes = fs::read(file.unwrap().path()).unwrap_or_default();
            stored += &String::from_utf8_lossy(&bytes);
        }
    }
    // Only the configuration cache has this text. Gradle marks the last letter of a string.
    assert!(stored.contains(":core is in the vault, but"));
    assert!(!stored.contains(&SECRET[..SECRET.len() - 1]));
    for file in [key, sandbox.path("packing.secret")] {
        let text = fs::read_to_string(file).unwrap();
        assert!(!stored.contains(&text.lines().nth(1).unwrap()[..40]));
    }
}

fn publishes_no_plaintext(sandbox: &Sandbox) {
    let releases = sandbox.path("releases");
    let refusal = "shout-1.2.jar: would be published in plaintext";
    assert_fails(sandbox, "publish -Pleak -Pclassvault.skip", refusal);
    assert_fails(sandbox, "publish -Pclassvault.skip", "may be out of date");
    assert!(!releases.exists());

    assemble(sandbox, "publish");
    assert_eq!(published(&releases), ["shout-1.2.pom", "shout-1.2.vault"]);
    let mut run = sandbox.open("run", "maven:test:shout:latest --repository releases");
    assert_eq!(run.succeeds(), "43");
    assemble(sandbox, "publish -Pleak -Pclassvault.publishPlaintext");
    assert!(published(&releases).contains(&"shout-1.2.jar".into()));
}

#[cfg(target_os = "linux")]
fn trains_a_spring_boot_jar_with_an_input_from_a_server() {
    use crate::fixture::{Files, serve};
    use crate::training::{APPLICATION, assert_trained};

    let sandbox = with_public_keys();
    sandbox.write("src/main/java/Warm.java", APPLICATION);
    let (_server, site) = serve(&sandbox);
    let extra = Files::default().file("extra.txt", "");
    sandbox.write("site/extra.vault", extra.vault("extra", 1));
    let rest = format!(
        "classvault {{
            train = true
            trainArgs = ['warm']
            trainOptions = ['-Dmood=calm']
            inputUrls = ['{site}/extra.vault']
            keys.from('{}')
        }}",
        example_key("reader.key").display()
    );
    let boot = "id 'org.springframework.boot' version '4.0.0'";
    write_project(&sandbox, boot, &rest);
    assemble(&sandbox, "");
    assert_trained(&sandbox, VAULT);
    let listing = sandbox.open("inspect", VAULT).succeeds();
    assert_eq!(listing.matches("core.jar").count(), 1, "{listing}");
    assert!(listing.contains("plugin.jar"), "{listing}");
}

fn a_script_can_call_the_packer() {
    let sandbox = with_public_keys();
    let script = fs::read(project("tests/plugins/gradle/packer.gradle")).unwrap();
    sandbox.write("build.gradle", script);
    sandbox.write("settings.gradle", "rootProject.name = 'shout'");
    sandbox.write("tools/classvault.jar", fs::read(&*LIBRARY).unwrap());
    sandbox.write("src/main/java/Shout.java", [SOURCE, CORE].concat());
    let key = format!("-PsignKey={}", example_key("signer.key").display());
    let mut gradle = with_gradle_home(&sandbox, "gradle");
    gradle.args(["assemble", &key]).succeeds();
    let mut run = sandbox.open("run", "build/shout.vault --main Shout");
    assert_eq!(run.succeeds(), "42");
}
