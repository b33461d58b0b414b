//! Spring Boot archives, against `java -jar`.

use std::fs;
use std::path::Path;
use std::process::Command;

use classvault_test_support::boot::{self, Reply, Server};
use classvault_test_support::{Run, Sandbox};

use crate::support::{assert_nothing_written, java, run, watched};

/// What a server logs as it starts, and what it answers.
fn visit(mut command: Command, paths: &[&str]) -> (Vec<String>, Vec<Reply>) {
    let mut server = Server::start(&mut command);
    let replies: Vec<_> = paths.iter().map(|path| server.get(path)).collect();
    for (reply, path) in replies.iter().zip(paths) {
        assert_eq!(reply.status, 200, "{path}: {reply:?}");
        assert!(
            reply.length.is_none_or(|it| it == reply.body.len()),
            "{path}"
        );
    }
    server.process.signal("TERM");
    let outcome = server.process.finish();
    assert_eq!(outcome.code, Some(143), "{outcome:?}");
    server.log.retain(|line| !line.contains("execution time"));
    server.log.extend(outcome.stderr.lines().map(String::from));
    (server.log, replies)
}

fn as_under_java(sandbox: &Sandbox, archive: &Path, paths: &[&str]) -> (Vec<String>, Vec<Reply>) {
    sandbox.pack("-o app.vault").arg(archive).succeeds();
    let options = format!("-Djava.io.tmpdir={}", sandbox.path("").display());
    let mut oracle = java(sandbox, &options, "-jar");
    oracle.arg(archive);
    let ours = watched(sandbox, run(sandbox, &options, "app.vault"));
    let (expected, found) = std::thread::scope(|scope| {
        let expected = scope.spawn(|| visit(oracle, paths));
        let found = visit(ours, paths);
        (expected.join().unwrap(), found)
    });
    assert_eq!(found.0, expected.0);
    for ((found, expected), path) in found.1.iter().zip(&expected.1).zip(paths) {
        assert_eq!(found, expected, "{path}");
    }
    assert_nothing_written(sandbox);
    found
}

#[test]
fn the_shop_runs_on_boot_3() {
    let paths = [
        "/products",
        "/window",
        "/style.css",
        "/webjars/jquery/3.7.1/jquery.min.js",
        "/webjars/jquery/jquery.min.js",
        "/v3/api-docs",
        "/swagger-ui/index.html",
        "/swagger-ui/swagger-ui-bundle.js",
    ];
    let (log, replies) = as_under_java(&Sandbox::default(), &boot::shop(), &paths);
    let migrated = |line: &&String| line.starts_with("logback INFO Migrating schema");
    assert_eq!(log.iter().filter(migrated).count(), 2, "{log:?}");
    assert!(replies[0].body.contains(r#"{"id":2,"name":"kettle"}"#));
    assert!(replies[1].body.contains("<li>kettle</li><li>teapot</li>"));
    assert_eq!(replies[2].length, Some(20));
}

#[cfg(feature = "test-jdks")]
#[test]
fn small_applications_run_on_boot_2_with_jdk_8_and_boot_4_with_jdk_25() {
    for (version, release) in [("2.7.18", 8), ("4.0.0", 25)] {
        let sandbox = Sandbox::on(classvault_test_support::Jdk::release(release));
        let jar = boot::small(version, "jar");
        let (_, replies) = as_under_java(&sandbox, &jar, &["/greeting", "/style.css"]);
        assert_eq!(replies[0].body, "Good day");
    }
}

#[test]
fn a_war_serves_its_web_content() {
    let war = boot::small("3.5.6", "war");
    let paths = ["/greeting", "/style.css", "/page.html"];
    let (_, replies) = as_under_java(&Sandbox::default(), &war, &paths);
    assert!(replies[2].body.contains("Only in the WAR"));
}

#[test]
fn a_signed_boot_jar_runs_and_its_libraries_stay_under_the_signature() {
    let sandbox = Sandbox::default();
    let tool = |name, arguments: &str| {
        let quick = format!("-J-XX:TieredStopAtLevel=1 {arguments}");
        sandbox.tool(name, &quick).succeeds()
    };
    fs::copy(boot::small("2.7.18", "jar"), sandbox.path("app.jar")).unwrap();
    let store = "-keystore keys.p12 -storepass password";
    tool(
        "keytool",
        &format!("-genkeypair {store} -alias me -keyalg EC -dname CN=me"),
    );
    tool(
        "keytool",
        &format!("-exportcert {store} -alias me -file me.crt"),
    );
    tool("jarsigner", &format!("{store} app.jar me"));
    let command = || run(&sandbox, "", "app.jar --trust me.crt");
    assert_eq!(visit(command(), &["/greeting"]).1[0].body, "Good day");

    let empty = classvault_test_support::zip([("empty", "")]);
    sandbox.write("BOOT-INF/lib/snakeyaml-1.30.jar", empty);
    tool("jar", "uf app.jar BOOT-INF/lib/snakeyaml-1.30.jar");
    command().fails(3, "snakeyaml-1.30.jar");
}

#[test]
fn members_follow_the_index_and_no_entry_is_lost() {
    use classvault_test_support::zip;
    let sandbox = Sandbox::default();
    let manifest =
        "Main-Class: org.springframework.boot.loader.JarLauncher\nStart-Class: p.Start\n";
    let index = "- \"BOOT-INF/lib/z.jar\"\r\n- \"BOOT-INF/lib/a.jar\"\r\n";
    let archive = zip([
        ("META-INF/MANIFEST.MF", manifest.into()),
        ("META-INF/twice", "outer".into()),
        ("BOOT-INF/classes/META-INF/twice", "inner".into()),
        ("BOOT-INF/classpath.idx", index.into()),
        ("BOOT-INF/lib/a.jar", zip([("a", "")])),
        ("BOOT-INF/lib/z.jar", zip([("z", "")])),
    ]);
    sandbox.write("app.jar", archive);
    sandbox.pack("app.jar -o app.vault").succeeds();
    let report = sandbox.open("inspect", "app.vault").succeeds();
    assert!(report.contains("p.Start"), "{report}");
    let members = ["app.jar", "classes.jar", "z.jar", "a.jar"];
    let places = members.map(|name| report.find(name).expect(&report));
    assert!(places.is_sorted(), "{report}");
}
