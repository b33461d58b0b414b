//! A host that is a Spring Boot JAR on Tomcat, with `classvault.jar` nested in it.

use std::fs;

use classvault_test_support::{Run, Sandbox, maven, project};

use crate::fixture::{Files, LIBRARY, example_key};

const VERSION: &str = "3.4.1";
const MANIFEST: &str = "Main-Class: org.springframework.boot.loader.launch.JarLauncher
Start-Class: boot.WebHost
";
const PROPERTIES: &str = "server.address=127.0.0.1
server.port=0
spring.main.banner-mode=off
spring.main.lazy-initialization=true
logging.level.root=error
";

#[test]
fn a_spring_boot_host_swaps_a_plugin_with_no_plaintext_on_disk() {
    let sandbox = Sandbox::default();
    let boot = |name| format!("org.springframework.boot:spring-boot-{name}:{VERSION}");
    let mut libraries = maven::with_dependencies(&[&boot("starter-web")]);
    libraries.push(LIBRARY.clone());
    fs::create_dir_all(sandbox.path("jar/BOOT-INF/lib")).unwrap();
    for library in &libraries {
        let nested = sandbox.path("jar/BOOT-INF/lib");
        fs::copy(library, nested.join(library.file_name().unwrap())).unwrap();
    }
    let classes = Files::default()
        .classes("api/")
        .file("application.properties", PROPERTIES);
    libraries.push(classes.unpack(&sandbox, "jar/BOOT-INF/classes"));
    sandbox.compile(
        &project("tests/plugins/boot"),
        17,
        &libraries,
        "jar/BOOT-INF/classes",
    );
    let mut unpack = sandbox.tool("jar", "--extract --file");
    unpack
        .arg(maven::jar(&boot("loader")))
        .args(["org", "META-INF/services"]);
    unpack.current_dir(sandbox.path("jar")).succeeds();
    sandbox.write("manifest", MANIFEST);
    let create = "--create --no-compress --file host.jar --manifest manifest -C jar .";
    sandbox.tool("jar", create).succeeds();
    fs::remove_dir_all(sandbox.path("jar")).unwrap();

    sandbox.write(
        "one.vault",
        Files::greeter("first-secret").vault("greeter", 1),
    );
    sandbox.write(
        "two.vault",
        Files::greeter("second-secret").vault("greeter", 2),
    );
    fs::create_dir(sandbox.path("tmp")).unwrap();
    let options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir=tmp -jar host.jar";
    let keys = ["signer.crt", "reader.key"].map(example_key);
    let output = sandbox.tool("java", options).args(keys).succeeds();

    let mut lines = output.lines();
    for text in ["first-secret", "second-secret"] {
        assert_eq!(lines.next(), Some(&*[text; 3].join(" ")), "{output}");
    }
    // A foreign `jar:` handler would have made a `jar_cache` file, and deleted it at once.
    let made: Vec<_> = lines.filter(|name| !name.starts_with("tomcat")).collect();
    assert!(
        matches!(made[..], [native] if native.starts_with("classvault-")),
        "{output}"
    );
    let left = walkdir::WalkDir::new(sandbox.path(""))
        .into_iter()
        .flatten();
    let mut files: Vec<_> = left.filter(|it| it.file_type().is_file()).collect();
    files.retain(|file| file.depth() > 1);
    assert!(files.is_empty(), "{files:?}");
}
