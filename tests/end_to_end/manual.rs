//! The commands in the README and on the page about the command line work as they are written.

use std::{env, fs};

use classvault_test_support::{Run, Sandbox, executable, project};

/// Runs the `classvault` commands in a page's shell blocks, beside an `app.jar`.
fn run_commands(page: &str, first: &str) -> String {
    let sandbox = Sandbox::default();
    sandbox.compile(&project("demo/hello"), 8, &[], "classes");
    sandbox
        .tool("jar", "cfe app.jar demo.Hello -C classes .")
        .succeeds();

    let text = fs::read_to_string(project(page))
        .unwrap()
        .replace("\\\n", "");
    let blocks = text
        .split("```sh\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    let commands = blocks
        .flat_map(str::lines)
        .filter(|line| line.starts_with("classvault "));
    let script: Vec<_> = [first].into_iter().chain(commands).collect();
    let path = format!(
        "{}:{}",
        executable().parent().unwrap().display(),
        env::var("PATH").unwrap()
    );
    sandbox
        .command("sh")
        .env("PATH", path)
        .args(["-ec", &script.join("\n")])
        .succeeds()
}

#[test]
fn the_readme() {
    assert!(run_commands("README.md", "").contains("Hello from a vault, world!"));
}

#[test]
fn the_command_line() {
    let output = run_commands("docs/command-line.md", "classvault keygen .");
    assert!(
        output.contains("unpacked/app.jar\nHello from a vault, Ada!"),
        "{output}"
    );
}
