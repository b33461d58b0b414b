//! The other ways to ship an application, each beside the plainest way to do the same.

use classvault_test_support::{Run, Sandbox, jlink_image, project};

use crate::Report;
use crate::inputs::{H2, Program, UNSEEN};
use crate::race::Target::Reference;
use crate::race::{in_turn, process, race, then_removing, tool};

/// H2 is an automatic module, and so does not say that it needs this one.
const SQL: &str = "--add-modules=java.sql";

pub fn all(sandbox: &mut Sandbox, report: Report<'_>) {
    sandbox.classvault("keygen ada --reader-only").succeeds();
    let mut license = sandbox.classvault("license --key reader.key --sign-key signer.key");
    license
        .args(["--sign-cert", "signer.crt", "--for"])
        .arg(sandbox.path("ada/reader.pub"));
    license.arg("-o").arg(sandbox.path("ada.license"));
    license.current_dir(project("keys-example")).succeeds();
    let [.., jruby] = &UNSEEN;
    for program in [&H2, jruby] {
        program.prepare(sandbox);
        other_starts(sandbox, program, report);
    }
    as_files(sandbox, &H2, report);
    with_runtime(sandbox, &H2, report);
}

fn other_starts(sandbox: &Sandbox, program: &Program, report: Report<'_>) {
    let Program { stem, title, .. } = program;
    let vault = sandbox.read(format!("{stem}.vault"));
    sandbox.write(format!("repository/bench/{stem}/1/{stem}-1.vault"), vault);
    let launcher = format!("{stem}.vault --embed -o {stem}-launcher");
    sandbox.open("launcher", &launcher).succeeds();
    let mut licensed = sandbox.classvault("run --key ada/reader.key --license ada.license --trust");
    licensed.arg(project("keys-example/signer.crt"));
    licensed.args([&format!("{stem}.vault"), "--"]);
    let maven = format!("maven:bench:{stem}:1 --repository repository --");
    for (way, command) in [
        (
            "from a launcher",
            sandbox.command(sandbox.path(format!("{stem}-launcher"))),
        ),
        ("with a licence", licensed),
        ("from a Maven repository", sandbox.open("run", &maven)),
    ] {
        let run = program.started_by(sandbox.open("run", &format!("{stem}.vault --")));
        report(race(
            &format!("Start {title} {way}"),
            process(program.started_by(command)),
            vec![("`run` of a local vault", Reference, process(run))],
        ));
    }
}

fn as_files(sandbox: &Sandbox, program: &Program, report: Report<'_>) {
    let Program {
        stem, title, main, ..
    } = program;
    sandbox.write(
        format!("tree/{stem}.jar"),
        sandbox.read(format!("{stem}.jar")),
    );
    let module = format!("--module-path {stem}.jar --module com.h2database/{main}");
    let tree = format!("tree/{stem}.jar --tree tree --main {main}");
    for (way, inputs, java) in [
        (
            "as a module",
            &format!("--jvm-option {SQL} {module}"),
            format!("{SQL} {module}"),
        ),
        ("from a tree", &tree, format!("-cp {stem}.jar {main}")),
    ] {
        sandbox.pack(&format!("{inputs} -o files.vault")).succeeds();
        report(race(
            &format!("Start {title} {way}"),
            process(program.started_by(sandbox.open("run", "files.vault --"))),
            vec![(
                "`java`, plain JAR",
                Reference,
                process(program.started_by(sandbox.tool("java", &java))),
            )],
        ));
    }
}

fn with_runtime(sandbox: &Sandbox, program: &Program, report: Report<'_>) {
    let Program {
        stem, title, main, ..
    } = program;
    let image = jlink_image("java.se");
    let mut pack = sandbox.pack(&format!(
        "{stem}.jar -o runtime.vault --main {main} --runtime"
    ));
    pack.arg(&image).succeeds();
    let mut tar = sandbox.command("tar");
    tar.args([
        "-czf",
        "runtime.tar.gz",
        "--transform=s,^,unpacked/,S",
        &format!("{stem}.jar"),
        "-C",
    ]);
    tar.arg(&image).arg(".").succeeds();
    let ours =
        || process(program.started_by(sandbox.open("run", "runtime.vault --cache-dir first --")));
    let java = || {
        let mut java = sandbox.command(sandbox.path("unpacked/bin/java"));
        java.args(["-cp", &format!("unpacked/{stem}.jar"), main]);
        process(program.started_by(java))
    };
    let unpack = || {
        let mut tar = sandbox.command("tar");
        tar.args(["-xzf", "runtime.tar.gz"]);
        tar
    };
    let unpacked = then_removing(in_turn(tool(unpack()), java()), sandbox.path("unpacked"));
    report(race(
        &format!("First start of {title} with its own runtime"),
        then_removing(ours(), sandbox.path("first")),
        vec![("`tar -xzf`, then `java -cp`", Reference, unpacked)],
    ));
    unpack().succeeds();
    report(race(
        &format!("Start {title} with its own runtime"),
        ours(),
        vec![("That runtime's `java -cp`", Reference, java())],
    ));
}
