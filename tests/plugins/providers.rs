//! Sources written in Java, and the builders' settings.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use classvault_test_support::{Jdk, Run, Running, Sandbox, class_path, project};

use crate::fixture::{Files, LIBRARY, example_key, publish, serve};

fn java(sandbox: &Sandbox, libraries: &[PathBuf], arguments: &str) -> Command {
    let api = Files::default().classes("api/").unpack(sandbox, "api");
    let mut path = vec![LIBRARY.clone(), api];
    path.push(sandbox.compile(&project("tests/plugins/providers"), 8, &path, "probe"));
    let mut java = sandbox.tool("java", "-XX:TieredStopAtLevel=1 -Xcheck:jni -cp");
    java.arg(class_path(path.iter().chain(libraries)))
        .args(arguments.split(' '));
    java
}

#[test]
fn a_java_source_feeds_a_loader_and_a_plugin() {
    let sandbox = Sandbox::default();
    for text in ["one", "two", "three"] {
        Files::greeter(text).unpack(&sandbox, text);
    }
    sandbox.write("one/Broken.class", "");
    let failure = "UNAVAILABLE db:/greeter.jar: Broken.class: reading it threw java.io.IOException: \
                   the database is away; check the source";
    assert_eq!(
        java(&sandbox, &[], "probe.Providers sources").succeeds(),
        format!("one\ntwo\nthree\ntrue\n{failure}\ngreeter two\nthree\n")
    );
}

#[cfg(feature = "test-maven")]
#[test]
fn a_component_scan_finds_a_java_sources_classes() {
    let sandbox = Sandbox::default();
    let spring = classvault_test_support::maven::with_dependencies(&[
        "org.springframework:spring-context:6.1.6",
    ]);
    sandbox.write(
        "beans/shop/stock/Shelf.java",
        "package shop.stock; @org.springframework.stereotype.Component public class Shelf {}",
    );
    sandbox.compile(&sandbox.path("beans"), 17, &spring, "stored");
    let scan = r#"public class Scan { public static void main(String[] args) throws Exception {
        var context = new org.springframework.context.annotation.AnnotationConfigApplicationContext();
        var source = probe.Providers.source("stored");
        context.setClassLoader(dev.classvault.VaultClassLoader.builder().add(source).build());
        context.scan("shop");
        context.refresh();
        System.out.println(context.getBean("shelf").getClass().getName());
    } }"#;
    sandbox.write("Scan.java", scan);
    let printed = java(&sandbox, &spring, "Scan.java").succeeds();
    assert!(printed.ends_with("shop.stock.Shelf\n"), "{printed}");
}

/// Asks until the host prints a line with all of these parts.
fn awaits(host: &mut Running, parts: &[&str]) {
    for _ in 0..1200 {
        host.send("");
        let line = host.line();
        if parts.iter().all(|part| line.contains(part)) {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("the host never printed {parts:?}");
}

#[test]
fn a_host_watches_a_maven_range_and_logs_downloads_and_outages() {
    let releases = if cfg!(feature = "test-jdks") {
        vec![Jdk::release(8), Jdk::standard()]
    } else {
        vec![Jdk::standard()]
    };
    for jdk in releases {
        let sandbox = Sandbox::on(jdk);
        let (server, url) = serve(&sandbox);
        let deploy = |version: &str, serial| {
            let folder = "site/com/example/greeter";
            let vault = Files::greeter(&format!("v{version}")).vault("greeter", serial);
            sandbox.write(format!("{folder}/{version}/greeter-{version}.vault"), vault);
            let listed = format!(
                "<metadata><versioning><release>{version}</release></versioning></metadata>"
            );
            publish(&sandbox, &format!("{folder}/maven-metadata.xml"), listed);
        };
        sandbox.write(
            "host.toml",
            format!("key = [{:?}]", example_key("reader.key")),
        );
        let mut command = java(&sandbox, &[], "probe.Providers watch");
        command.arg(example_key("signer.crt")).arg(&url);
        command.env("CLASSVAULT_STATE_DIR", sandbox.path("state"));
        deploy("1.0", 1);
        let mut host = command.start();
        awaits(
            &mut host,
            &[
                "v1.0 ",
                &format!("FINE {url}/com/example/greeter/1.0/greeter-1.0.vault, bytes 0-"),
            ],
        );
        deploy("1.1", 2);
        awaits(&mut host, &["v1.1 "]);
        assert_eq!(host.finish().code, Some(0));
        assert!(sandbox.path("state/releases").exists());

        drop(server);
        awaits(
            &mut command.start(),
            &[
                "v1.1 ",
                "WARNING maven:com.example:greeter:[1,2): cannot be reached",
            ],
        );
    }
}
