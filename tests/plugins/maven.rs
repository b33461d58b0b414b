//! The Maven plugin and the library's Maven coordinates, used as the manual says.

use std::fs;
use std::process::Command;

use classvault_test_support::{Run, Sandbox, project};

use crate::fixture::{LIBRARY, example_key, manual, scratch};
use crate::host::Host;

const INSTALL: &str = "org.apache.maven.plugins:maven-install-plugin:3.1.3:install-file";

const SOURCE: &str = "package shout;
public class Shout implements api.Greeter, dev.classvault.Lifecycle {
    public String greet() { return org.apache.commons.lang3.StringUtils.capitalize(\"packed\"); }
}";

/// The manual's block of XML that starts with this element.
fn from_manual(element: &str) -> String {
    let mut blocks = manual("xml").into_iter();
    blocks.find(|block| block.starts_with(element)).unwrap()
}

/// Maven with a repository of its own, so that the user's never gets a test build.
fn mvn(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut mvn = Command::new("mvn");
    let repository = project("target/test-cache/maven-repository");
    mvn.current_dir(sandbox.path(""))
        .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .arg(format!("-Dmaven.repo.local={}", repository.display()))
        .args(["--batch-mode", "--quiet"])
        .args(arguments.split_whitespace());
    mvn
}

#[test]
fn the_pack_goal_makes_a_vault_of_a_project_and_its_dependencies() {
    let sandbox = Sandbox::default();
    let plugin = scratch().join("classvault-maven-plugin.jar");
    let mut assemble = Command::new(project("scripts/assemble-maven-plugin"));
    assemble.env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    assemble.arg(&*LIBRARY).arg(&plugin).succeeds();
    for jar in [&*LIBRARY, &plugin] {
        mvn(&sandbox, INSTALL)
            .arg(format!("-Dfile={}", jar.display()))
            .succeeds();
    }

    let provided =
        from_manual("<dependency>").replace("</version>", "</version><scope>provided</scope>");
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId>\
         <artifactId>shout</artifactId><version>1.2</version><properties>\
         <maven.compiler.source>8</maven.compiler.source>\
         <maven.compiler.target>8</maven.compiler.target></properties>\
         <dependencies>{provided}<dependency><groupId>org.apache.commons</groupId>\
         <artifactId>commons-lang3</artifactId><version>3.17.0</version></dependency></dependencies>\
         <build><plugins>{}</plugins></build></project>",
        from_manual("<plugin>")
    );
    sandbox.write("pom.xml", pom);
    sandbox.write("src/main/java/shout/Shout.java", SOURCE);
    let service = fs::read(project("tests/plugins/java/api/Greeter.java")).unwrap();
    sandbox.write("src/main/java/api/Greeter.java", service);
    sandbox.write(
        "src/main/resources/META-INF/services/api.Greeter",
        "shout.Shout",
    );
    for file in ["signer.crt", "reader.pub"] {
        sandbox.write(format!("keys/{file}"), fs::read(example_key(file)).unwrap());
    }

    let failure = mvn(&sandbox, "package").outcome();
    assert!(
        failure.code == Some(1) && failure.stdout.contains("needs one signer"),
        "{failure:?}"
    );
    let key = format!(
        "-Dclassvault.signKey={}",
        example_key("signer.key").display()
    );
    mvn(&sandbox, "package").arg(key).succeeds();

    let listing = sandbox.open("inspect", "target/shout-1.2.vault").succeeds();
    assert!(listing.contains("commons-lang3-3.17.0.jar"), "{listing}");
    assert!(!listing.contains("classvault-0"), "{listing}");
    let mut host = Host::start(&sandbox, "");
    host.says("load target/shout-1.2.vault", "shout");
    host.says("greet", "Packed");
}
