//! Providers from outside the crates carry an application and a plugin.

use std::fs;

use classvault_jvm::Launcher;
use classvault_providers::config::Config;
use classvault_providers::memory::MemorySource;
use classvault_test_support::{Run, Sandbox, project};

const SHOP: &str = r#"public class Shop implements Runnable {
    public static void main(String[] args) { report("application"); }
    public void run() { report("plugin"); }
    static void report(String role) {
        System.out.println(role + " " + new java.util.Scanner(Shop.class.getResourceAsStream("/release")).next());
    }
}"#;

#[test]
fn a_scheme_a_transport_and_a_key_provider_get_the_cache_and_rollback_protection() {
    let sandbox = Sandbox::default();
    sandbox.write("src/Shop.java", SHOP);
    sandbox.write("src/META-INF/services/java.lang.Runnable", "Shop");
    sandbox.compile(&sandbox.path("src"), 8, &[], "shop");
    let certificate = project("keys-example/signer.crt");
    sandbox.write(
        "shop.toml",
        format!("locations = ['product:shop']\ntrust = [{certificate:?}]"),
    );
    let publish = |release: u32| {
        sandbox.write("shop/release", release.to_string());
        sandbox.write("shelf/shop.current", format!("{release}.vault"));
        sandbox
            .pack(&format!(
                "shop --main Shop --serial {release} -o shelf/{release}.vault"
            ))
            .succeeds();
    };
    let start = |mode| {
        let mut command = sandbox.command(env!("CARGO_BIN_EXE_custom-providers"));
        command
            .args([mode, "shop.toml", "shelf"])
            .arg(project("keys-example/reader.key"))
            .outcome()
    };
    let both_start = |release, notice: &str| {
        for (mode, role) in [("run", "application"), ("host", "plugin")] {
            let outcome = start(mode);
            assert_eq!(
                outcome.stdout,
                format!("{role} {release}\n"),
                "{}",
                outcome.stderr
            );
            assert!(outcome.stderr.contains(notice), "{}", outcome.stderr);
        }
    };
    for release in [1, 2] {
        publish(release);
        both_start(release, "");
    }
    sandbox.write("shelf/shop.current", "1.vault");
    both_start(2, "rolled back");
    fs::remove_dir_all(sandbox.path("shelf")).unwrap();
    both_start(2, "using the cached release 2");
}

#[test]
fn the_launcher_runs_a_source() {
    let sandbox = Sandbox::default();
    let probe = r#"public class Probe { public static void main(String[] args) {
        if (Probe.class.getResource("/p/") == null || args.length != 1) throw new AssertionError();
    } }"#;
    sandbox.write("src/Probe.java", probe);
    sandbox.compile(&sandbox.path("src"), 8, &[], "classes");
    let entries = [
        ("Probe.class", sandbox.read("classes/Probe.class")),
        ("p/a.txt", Vec::new()),
    ];
    let config = Config {
        main: Some("Probe".into()),
        args: vec!["one".into()],
        java_home: Some(sandbox.jdk.home.clone()),
        ..Config::default()
    };
    let opener = config.opener().unwrap();
    let source = MemorySource::new("memory:/made.jar".parse().unwrap(), entries);
    assert_eq!(
        Launcher::new(config, opener).source(source).run().unwrap(),
        0
    );
}
