//! What a host gives to its plugins.

use classvault_test_support::Sandbox;

use crate::fixture::Files;
use crate::host::Host;

fn with_plugins() -> Sandbox {
    let sandbox = Sandbox::default();
    for name in ["a", "b"] {
        let vault = Files::of("configured.Configured").vault(name, 1);
        sandbox.write(format!("{name}.vault"), vault);
    }
    sandbox
}

#[test]
fn a_plugin_gets_its_settings_the_services_and_a_folder_that_lasts() {
    let sandbox = with_plugins();
    let mut host = Host::start(&sandbox, "setting=a service=clock");
    host.says("load a.vault b.vault", "a, b");
    host.says("reload a", "ok");
    host.says("greet", "plain {colour=red} clock 2, plain {} clock 1");
    host.ends();
    let mut host = Host::start(&sandbox, "service=clock");
    host.says("load a.vault", "a");
    host.says("greet", "plain {} clock 3");
    assert_eq!(
        sandbox
            .read("home/state/classvault/plugin-data/a/starts")
            .len(),
        3
    );
}

#[test]
fn a_service_that_the_host_lacks_is_named() {
    let sandbox = with_plugins();
    let cause = "the host offers no java.lang.CharSequence";
    Host::start(&sandbox, "").refuses("load a.vault", "THREW", cause);
}

#[test]
fn a_factory_makes_the_providers_and_hears_when_a_generation_is_over() {
    let sandbox = with_plugins();
    let mut host = Host::start(&sandbox, "service=clock factory=yes data=kept");
    host.says("load a.vault", "a");
    host.says("greet", "made for a {} clock 1");
    host.says("notes", "");
    host.says("reload a", "ok");
    host.says("notes", "released a");
    assert!(sandbox.path("kept/a/starts").exists());
}

#[cfg(feature = "test-maven")]
#[test]
fn the_spring_boot_example_injects_a_plugin_and_lets_its_old_generation_go() {
    use classvault_test_support::{Run, class_path, maven, project};

    use crate::fixture::{LIBRARY, example_key};

    let (sandbox, example) = (Sandbox::default(), project("examples/plugins"));
    let mut libraries =
        maven::with_dependencies(&["org.springframework.boot:spring-boot-starter-web:3.4.1"]);
    libraries.push(LIBRARY.clone());
    libraries.push(sandbox.compile(&example.join("api"), 17, &libraries, "api"));
    libraries.push(sandbox.compile(&example.join("spring/host"), 17, &libraries, "host"));
    sandbox.compile(&example.join("spring/plugin"), 17, &libraries, "plugin");
    sandbox
        .pack("plugin --name greeter -o greeter.vault")
        .arg(example.join("resources"))
        .succeeds();
    let mut java = sandbox.tool("java", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp");
    java.arg(class_path(&libraries))
        .args(["example.SpringHost", "greeter.vault"]);
    java.args(["signer.crt", "reader.key"].map(example_key));
    let output = java
        .args([
            "--logging.level.root=error",
            "--spring.main.banner-mode=off",
        ])
        .succeeds();
    let lines = [
        "Good morning, world",
        "closing",
        "Good morning, world",
        "retained: []",
        "closing",
    ];
    assert_eq!(Vec::from_iter(output.lines()), lines);
}
