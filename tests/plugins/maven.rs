//! The Maven plugin and the library's Maven coordinates, used as the guide says.

use std::fs;
use std::process::Command;

use classvault_test_support::{Run, Sandbox, jlink_image, project};

use crate::build_tools::{REPOSITORY, from_guide, published, with_public_keys};
use crate::fixture::example_key;
use crate::host::Host;

const INSTALL: &str = "org.apache.maven.plugins:maven-install-plugin:3.1.3:install-file";

const SOURCES: &str = "org.apache.maven.plugins:maven-source-plugin:3.3.1:jar-no-fork";

const SOURCE: &str = "package shout;
public class Shout implements api.Greeter, dev.classvault.Lifecycle {
    public String greet() { return org.apache.commons.lang3.StringUtils.capitalize(\"packed\"); }
}";

/// Maven's copies of the library and the plugin, which may be those of an earlier build.
fn forget_classvault() {
    let _ = fs::remove_dir_all(project("target/test-cache/maven-repository/dev/classvault"));
}

/// The start of a configuration that has a say in the JVM, which a plugin's host ignores.
fn jvm_settings() -> String {
    format!(
        "<configuration><runtimes><runtime>{}</runtime></runtimes><minJavaVersion>11</minJavaVersion>\
         <jvmOptions><jvmOption>-XX:+PrintCommandLineFlags</jvmOption></jvmOptions>",
        jlink_image("java.base").display()
    )
}

/// Maven with a repository of its own, so that the user's never gets a test build.
fn mvn(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut mvn = Command::new("mvn");
    let repository = project("target/test-cache/maven-repository");
    mvn.current_dir(sandbox.path(""))
        .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .arg(format!("-Dmaven.repo.local={}", repository.display()))
        .args(["--batch-mode", "--no-transfer-progress"])
        .args(arguments.split_whitespace());
    mvn
}

#[test]
fn the_pack_goal_makes_a_vault_of_a_project_and_its_dependencies() {
    let sandbox = with_public_keys();
    forget_classvault();
    let provided = from_guide("xml", "<dependency>")
        .replace("</version>", "</version><scope>provided</scope>");
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId>\
         <artifactId>shout</artifactId><version>1.2</version><properties>\
         <maven.compiler.source>8</maven.compiler.source>\
         <maven.compiler.target>8</maven.compiler.target></properties>\
         <dependencies>{provided}<dependency><groupId>org.apache.commons</groupId>\
         <artifactId>commons-lang3</artifactId><version>3.17.0</version></dependency></dependencies>\
         {}{}<build><plugins>{}</plugins></build></project>",
        from_guide("xml", "<repositories>"),
        from_guide("xml", "<pluginRepositories>"),
        from_guide("xml", "<plugin>").replacen("<configuration>", &jvm_settings(), 1)
    );
    sandbox.write("pom.xml", pom);
    sandbox.write("src/main/java/shout/Shout.java", SOURCE);
    let service = fs::read(project("tests/plugins/java/api/Greeter.java")).unwrap();
    sandbox.write("src/main/java/api/Greeter.java", service);
    sandbox.write(
        "src/main/resources/META-INF/services/api.Greeter",
        "shout.Shout",
    );

    let failure = mvn(&sandbox, "package").outcome();
    assert!(
        failure.code == Some(1) && failure.stdout.contains("-Dclassvault.signKey="),
        "{failure:?}"
    );
    let key = format!(
        "-Dclassvault.signKey={}",
        example_key("signer.key").display()
    );
    mvn(&sandbox, &from_guide("sh", "mvn ").replacen("mvn ", "", 1)).succeeds();

    let listing = sandbox.open("inspect", "target/shout-1.2.vault").succeeds();
    assert!(listing.contains("commons-lang3-3.17.0.jar"), "{listing}");
    assert!(!listing.contains("classvault-0"), "{listing}");
    assert!(listing.contains("runtime-"), "{listing}");
    let mut run = sandbox.open("run", "target/shout-1.2.vault --main shout.Shout");
    assert!(run.outcome().stdout.contains("-XX:+PrintCommandLineFlags"));
    let mut older = sandbox.open("run", "target/shout-1.2.vault --java-home java-9");
    sandbox.write("java-9/release", "JAVA_VERSION=\"9\"");
    older.fails(2, "needs Java 11");
    let mut host = Host::start(&sandbox, "");
    host.says("load target/shout-1.2.vault", "shout");
    host.says("greet", "Packed");
    host.says("plugins", "shout#1 1.2");

    // Maven's own choice of plugins, with sources that are attached after the vault is packed.
    let deploy =
        format!("package {SOURCES} deploy -DaltDeploymentRepository=it::default::file:alone");
    mvn(&sandbox, &deploy).arg(&key).succeeds();
    assert_eq!(
        published(&sandbox.path("alone")),
        ["shout-1.2.pom", "shout-1.2.vault"]
    );

    #[cfg(feature = "test-token")]
    signs_from_a_token_and_through_a_command(&sandbox);
    #[cfg(target_os = "linux")]
    trains_with_an_input_from_a_server(&key);

    // The plugin's JAR alone is enough, with no repository.
    forget_classvault();
    let plugin = "dev/classvault/classvault-maven-plugin/0.1.0/classvault-maven-plugin-0.1.0.jar";
    let file = format!("-Dfile={}", REPOSITORY.join(plugin).display());
    mvn(&Sandbox::default(), INSTALL).arg(file).succeeds();
    publishes_no_plaintext_from_several_modules(&sandbox, &key);
}

#[cfg(target_os = "linux")]
fn trains_with_an_input_from_a_server(key: &str) {
    use crate::fixture::{Files, serve};
    use crate::training::{APPLICATION, assert_trained};

    let sandbox = with_public_keys();
    sandbox.write("src/main/java/Warm.java", APPLICATION);
    let (_server, site) = serve(&sandbox);
    let extra = Files::default().file("extra.txt", "");
    sandbox.write("site/extra.vault", extra.vault("extra", 1));
    let settings = format!(
        "<configuration><mainClass>Warm</mainClass><train>true</train><trainArgs><a>warm</a></trainArgs>\
         <trainOptions><o>-Dmood=calm</o></trainOptions><trainTimeout>120</trainTimeout>\
         <inputs><input>{site}/extra.vault</input></inputs><keys><key>{}</key></keys>",
        example_key("reader.key").display()
    );
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>warm</artifactId>\
         <version>1</version><properties><maven.compiler.source>8</maven.compiler.source>\
         <maven.compiler.target>8</maven.compiler.target></properties>\
         {}<build><plugins>{}</plugins></build></project>",
        from_guide("xml", "<pluginRepositories>"),
        from_guide("xml", "<plugin>").replacen("<configuration>", &settings, 1)
    );
    sandbox.write("pom.xml", pom);
    let mut package = mvn(&sandbox, "package");
    package.env("XDG_STATE_HOME", sandbox.path("state"));
    package.arg(key).succeeds();
    assert_trained(&sandbox, "target/warm-1.vault");
    let listing = sandbox.open("inspect", "target/warm-1.vault").succeeds();
    assert!(listing.contains("plugin.jar"), "{listing}");
}

#[cfg(feature = "test-token")]
fn signs_from_a_token_and_through_a_command(sandbox: &Sandbox) {
    use classvault_test_support::token::{certify, set_up, token_key};

    set_up(sandbox);
    let uri = token_key(sandbox, "key", "rsa:2048");
    certify(sandbox, "key", "/CN=Shop", "");
    sandbox
        .classvault("keygen . --packing-secret-only")
        .succeeds();
    for (signer, certificate) in [
        (&*format!("signKey={}", uri.trim_matches('\'')), "key.crt"),
        ("signCommand=openssl dgst -sign ca.key", "ca.crt"),
    ] {
        sandbox.write("keys/signer.crt", sandbox.read(certificate));
        mvn(sandbox, "package -Dclassvault.packingSecret=packing.secret")
            .arg(format!("-Dclassvault.{signer}"))
            .env("SOFTHSM2_CONF", sandbox.path("softhsm.conf"))
            .succeeds();
        sandbox
            .classvault(&format!(
                "verify target/shout-1.2.vault --trust {certificate}"
            ))
            .succeeds();
    }
    sandbox.write(
        "keys/signer.crt",
        fs::read(example_key("signer.crt")).unwrap(),
    );
}

/// `app` compiles against `core`, which has been installed by then, and its goal deploys both.
fn publishes_no_plaintext_from_several_modules(sandbox: &Sandbox, key: &str) {
    let id = "<groupId>modules</groupId><version>1</version>";
    let pom = |rest: &str| format!("<project><modelVersion>4.0.0</modelVersion>{rest}</project>");
    let plugins = from_guide("xml", "<plugin>").replace("keys/", "../../keys/")
        + "<plugin><artifactId>maven-install-plugin</artifactId><version>3.1.3</version></plugin>\
           <plugin><artifactId>maven-deploy-plugin</artifactId><version>3.1.3</version></plugin>\
           <plugin><artifactId>maven-jar-plugin</artifactId><configuration><archive><manifestEntries>\
           <Class-Path>.</Class-Path></manifestEntries></archive></configuration></plugin>";
    let parent = format!(
        "{id}<artifactId>all</artifactId><packaging>pom</packaging><properties>\
         <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>\
         </properties><modules><module>core</module><module>app</module></modules>\
         <build><plugins>{plugins}</plugins></build>"
    );
    sandbox.write("all/pom.xml", pom(&parent));
    let on_core = format!("<dependency>{id}<artifactId>core</artifactId></dependency>");
    for (module, dependencies, source) in [
        ("core", "", "class Core {}"),
        ("app", &on_core, "class App extends Core {}"),
    ] {
        let own = format!(
            "<parent>{id}<artifactId>all</artifactId></parent><artifactId>{module}</artifactId>\
             <dependencies>{dependencies}</dependencies>"
        );
        sandbox.write(format!("all/{module}/pom.xml"), pom(&own));
        sandbox.write(format!("all/{module}/src/main/java/A.java"), source);
    }
    let installed = project("target/test-cache/maven-repository/modules");
    let deploy = |options: &str, repository: &str| {
        let mut deploy = mvn(
            sandbox,
            &format!("-f all deploy -DdeployAtEnd {key} {options}"),
        );
        let target = sandbox.path(repository);
        deploy.arg(format!(
            "-DaltDeploymentRepository=it::file:{}",
            target.display()
        ));
        (deploy.succeeds(), published(&target))
    };
    let _ = fs::remove_dir_all(&installed);
    let (log, secret) = deploy("", "secret");
    let expected = [
        "all-1.pom",
        "app-1.pom",
        "app-1.vault",
        "core-1.pom",
        "core-1.vault",
    ];
    assert_eq!(secret, expected);
    assert_eq!(published(&installed), expected);
    assert!(
        log.contains("[WARNING] app-1.jar: left out Class-Path item \".\""),
        "{log}"
    );
    let (_, asked) = deploy("-Dclassvault.publishPlaintext", "asked");
    assert!(asked.contains(&"core-1.jar".into()), "{asked:?}");
}
