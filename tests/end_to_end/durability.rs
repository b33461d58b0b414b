//! What a command has written outlives a power cut.

use std::fs;
use std::process::Command;

use classvault_test_support::{Run, Sandbox};

/// What the command syncs and when it names a file. A run of files' syncs is one step.
fn steps(sandbox: &Sandbox, command: Command) -> Vec<&'static str> {
    let mut strace = sandbox.command("strace");
    strace.args("-f -qq -y -o calls -e signal=none -e trace=fsync,/^rename".split(' '));
    strace.arg(command.get_program()).args(command.get_args());
    strace.succeeds();
    let calls = fs::read_to_string(sandbox.path("calls")).unwrap();
    let mut steps = Vec::from_iter(calls.lines().map(|call| match call.split_once("fsync(") {
        Some((_, target)) if target.contains("/out>") => "sync folder",
        Some(_) => "sync file",
        None => "name",
    }));
    steps.dedup_by(|a, b| a == b && *a == "sync file");
    steps
}

#[test]
fn a_file_is_synced_before_it_is_named_and_its_folder_after() {
    let sandbox = Sandbox::default();
    sandbox.write("files/a.txt", "a");
    fs::create_dir(sandbox.path("out")).unwrap();
    assert_eq!(
        steps(&sandbox, sandbox.pack("files -o out/a.vault")),
        ["sync file", "name", "sync folder"]
    );
}

#[test]
fn the_folder_of_a_set_of_keys_is_synced_once_all_are_named() {
    let sandbox = Sandbox::default();
    let each_key = ["sync file", "name"];
    assert_eq!(
        steps(&sandbox, sandbox.classvault("keygen out")),
        [&each_key.repeat(5)[..], &["sync folder"]].concat()
    );
}
