//! Plugins as module layers, under a host on the class path.

use std::fs;

use classvault_test_support::{Jdk, Run, Sandbox, class_path, project};

use crate::fixture::{Files, LIBRARY, example_key};
use crate::host::Host;

const GREETING: &str =
    "hello modular text.tools resource providers=1 sql=false secret=IllegalAccessException";

/// Makes `words.vault`, and `modular.vault` with a library that is no module.
fn build(sandbox: &Sandbox) {
    sandbox.write("text-tools-1.0.jar", Files::default().lib("1").jar());
    let api = Files::default().classes("api/").unpack(sandbox, "api");
    let mut javac = sandbox.tool(
        "javac",
        "-J-XX:TieredStopAtLevel=1 --release 11 -d out --module-version 3.1",
    );
    javac.args(["--module", "host.api,words,modular", "--module-source-path"]);
    javac.arg(project("tests/plugins/modules"));
    javac
        .arg("--patch-module")
        .arg(format!("host.api={}", api.display()));
    javac
        .arg("--module-path")
        .arg(class_path([&*LIBRARY, &sandbox.path("text-tools-1.0.jar")]));
    javac.succeeds();
    sandbox.write("out/modular/modular/hidden/text.txt", "resource");
    sandbox
        .pack("--module-path out/words --name words -o words.vault")
        .succeeds();
    sandbox
        .pack("out/modular text-tools-1.0.jar -o modular.vault")
        .succeeds();
}

/// The host's class path has the API's descriptor, as it would with the API's JAR.
fn sandbox_like(built: &Sandbox, jdk: Jdk) -> Sandbox {
    let sandbox = Sandbox::on(jdk);
    sandbox.write(
        "host/module-info.class",
        built.read("out/host.api/module-info.class"),
    );
    for file in ["words.vault", "modular.vault"] {
        sandbox.write(file, built.read(file));
    }
    sandbox
}

#[test]
fn requires_exports_and_provides_are_honoured_and_obey_the_policy() {
    let built = Sandbox::default();
    build(&built);
    for jdk in Jdk::all().into_iter().filter(|it| it.release > 8) {
        let sandbox = sandbox_like(&built, jdk);
        let mut host = Host::start(&sandbox, "modules=yes");
        host.refuses(
            "load modular.vault",
            "UNFIT",
            "Module words not found, required by modular",
        );
        host.says("load modular.vault words.vault", "modular, words");
        host.says("greet", GREETING);
        host.says("reload words", "ok");
        host.says("plugins", "modular#2 3.1, words#2 3.1");
        host.says("greet", GREETING);
        host.refuses("unload words", "USAGE", "supplies packages to modular");
        host.says("retained 0", "");
    }

    let sandbox = sandbox_like(&built, Jdk::standard());
    let mut plain = Host::start(&sandbox, "");
    plain.says("load modular.vault", "modular");
    plain.says("greet", "");

    fs::copy(example_key("signer.crt"), sandbox.path("signer.crt")).unwrap();
    let limited = |resources: &str| {
        let packages = "packages = ['words.*', 'modular.*', 'lib']";
        let policy = format!(
            "[[signer]]\ncertificates = ['signer.crt']\n{packages}\nresources = [{resources}]"
        );
        sandbox.write("policy.toml", policy);
        let mut java = Host::java(&sandbox, "");
        java.args(["trust=policy.toml", "modules=yes"]);
        Host(
            java.arg(format!("key={}", example_key("reader.key").display()))
                .start(),
        )
    };
    limited("").refuses(
        "load words.vault modular.vault",
        "UNTRUSTED",
        "META-INF/services/api.Greeter",
    );
    limited("'META-INF/services/*'").says("load words.vault modular.vault", "words, modular");
}
