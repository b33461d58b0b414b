//! H2 and Groovy print the same from a vault as under `java -cp`.

use classvault_test_support::{Jdk, Run, Sandbox, maven};

fn prints_the_same(coordinates: &str, main: &str, arguments: &[&str], expected: &str) {
    let (jar, mut sandbox) = (maven::jar(coordinates), Sandbox::default());
    std::fs::create_dir(sandbox.path("site")).unwrap();
    sandbox
        .pack("-o site/app.vault --main")
        .arg(main)
        .arg(&jar)
        .succeeds();
    let mut server = sandbox
        .classvault("serve site --listen 127.0.0.1:0")
        .start();
    let url = format!("{}app.vault", server.line().rsplit(' ').next().unwrap());

    for jdk in Jdk::standard_and_newest() {
        sandbox.jdk = jdk;
        let run = |command: &mut std::process::Command| {
            let outcome = command.args(arguments).outcome();
            // H2 ends each result with the time that it took.
            let lines = outcome
                .stdout
                .lines()
                .filter(|line| !line.ends_with(" ms)"));
            (
                outcome.code,
                lines.collect::<Vec<_>>().join("\n"),
                outcome.stderr,
            )
        };
        let plain = run(sandbox.tool("java", "-cp").arg(&jar).arg(main));
        assert_eq!(plain, (Some(0), expected.to_owned(), String::new()));
        for location in ["site/app.vault", &url] {
            let mut command = sandbox.open(
                "run",
                &format!("{location} --cache-dir cache{} --", sandbox.jdk.release),
            );
            assert_eq!(run(&mut command), plain, "{location} on {:?}", sandbox.jdk);
        }
    }
}

#[test]
fn h2_shell() {
    let sql = "create table t(n int); insert into t values (20), (22); select sum(n) total from t";
    let arguments = [
        "-url",
        "jdbc:h2:mem:",
        "-user",
        "sa",
        "-password",
        "",
        "-sql",
        sql,
    ];
    prints_the_same(
        "com.h2database:h2:2.1.214",
        "org.h2.tools.Shell",
        &arguments,
        "TOTAL\n42",
    );
}

#[test]
fn groovy() {
    prints_the_same(
        "org.apache.groovy:groovy:5.0.4",
        "groovy.ui.GroovyMain",
        &["-e", "println 1"],
        "1",
    );
}
