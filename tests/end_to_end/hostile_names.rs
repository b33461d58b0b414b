//! Names, links and special files reach neither other folders nor the terminal.

use std::os::unix::fs::symlink;

use classvault::{ClassSource, ErrorKind};
use classvault_providers::directory::Directory;
use classvault_providers::open::Opener;
use classvault_test_support::{Run, Sandbox};
use pollster::block_on;

use crate::fixture::{bytes_of, listing_of, with_listing, writer};

/// An escape sequence in 7 bits and in 8, a delete, and two changes of direction.
const STEERING: &str = "\x1b[2J\u{9b}2J\x7f\u{202e}\u{200f}";

fn files_in(sandbox: &Sandbox) -> Vec<String> {
    let root = sandbox.path("");
    let all = walkdir::WalkDir::new(&root).sort_by_file_name();
    let files = all.into_iter().flatten().filter(|it| it.path().is_file());
    Vec::from_iter(files.map(|it| it.path().strip_prefix(&root).unwrap().display().to_string()))
}

#[test]
fn unpack_writes_only_into_its_folder() {
    let sandbox = Sandbox::default();
    let absolute = sandbox.path("absolute").display().to_string();
    let entries = ["../up", &absolute].map(|path| (path.to_owned(), vec![1]));
    let mut writer = writer(&[entries.into()]);
    writer.members[0].root.name = "../up\n.jar".into();
    sandbox.write("a.vault", bytes_of(&writer));
    sandbox.open("unpack", "a.vault -o out/in").succeeds();

    for member in [
        "../up.jar",
        "..",
        &absolute,
        "a\\b.jar",
        "C:a.jar",
        "a\n.jar",
    ] {
        let listing = listing_of(member, "a");
        sandbox.write("a.vault", with_listing(&listing, listing.len()));
        sandbox
            .open("unpack", "a.vault -o out/in")
            .fails(3, "a member's name is not a plain name");
    }

    let listing = listing_of("link.jar", "a");
    sandbox.write("a.vault", with_listing(&listing, listing.len()));
    symlink(&absolute, sandbox.path("out/in/link.jar")).unwrap();
    sandbox
        .open("unpack", "a.vault -o out/in")
        .fails(2, "exists already");
    assert_eq!(files_in(&sandbox), ["a.vault", "out/in/.._up_.jar"]);
}

#[test]
fn no_name_reaches_the_terminal_raw() {
    let sandbox = Sandbox::default();
    let mut writer = writer(&[vec![(format!("{STEERING}.class"), vec![1])]]);
    writer.name = "a\u{202e}".into();
    writer.members[0].root.name = STEERING.into();
    writer.main_class = Some(STEERING.into());
    sandbox.write(STEERING, bytes_of(&writer));
    for (command, options) in [
        ("inspect", ""),
        ("inspect", "--json"),
        ("check", ""),
        ("check", "--json"),
        ("verify", ""),
        ("unpack", "-o out"),
        ("run", ""),
    ] {
        let outcome = sandbox.open(command, options).arg(STEERING).outcome();
        let printed = outcome.stdout + &outcome.stderr;
        let is_plain = |c| matches!(c, '\n' | ' '..='~');
        assert!(
            printed.contains("202e") && printed.chars().all(is_plain),
            "{command}: {printed:?}"
        );
    }
    let json = sandbox.open("inspect", "--json").arg(STEERING).succeeds();
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(report["main_class"], STEERING);
}

#[test]
fn a_link_out_of_a_directory_is_followed_only_on_a_class_path() {
    let sandbox = Sandbox::default();
    sandbox.write("private/secret", "secret");
    sandbox.write("files/a", "a");
    symlink("a", sandbox.path("files/inner")).unwrap();
    sandbox.pack("files -o a.vault").succeeds();

    symlink("../private", sandbox.path("files/outer")).unwrap();
    sandbox
        .pack("files -o a.vault")
        .fails(3, "outer: is a link that leads out of the directory");
    let directory = Directory::open(&sandbox.path("files")).unwrap();
    let error = block_on(directory.read("outer/secret")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Untrusted);

    let opened = block_on(Opener::default().open_class_path(sandbox.path("files").as_os_str()));
    let found = block_on(opened.unwrap().roots[0].source.read("outer/secret"));
    assert_eq!(found.unwrap().unwrap().bytes(), "secret");
}

#[test]
fn a_pipe_or_device_is_never_waited_for() {
    let sandbox = Sandbox::default();
    sandbox.write("files/a", "a");
    sandbox.command("mkfifo").arg("files/pipe").succeeds();
    symlink("files/pipe", sandbox.path("pipe-link")).unwrap();
    symlink("/dev/zero", sandbox.path("files/device")).unwrap();
    assert!(
        sandbox
            .pack("files -o a.vault")
            .succeeds()
            .contains(" 1 entry, ")
    );
    for location in ["files/pipe", "files/device"] {
        for command in ["run", "verify", "inspect"] {
            sandbox
                .open(command, location)
                .fails(2, "is not a regular file");
        }
    }
    sandbox
        .pack("files -o pipe-link")
        .fails(2, "exists and is not a vault");
}
