//! `--config` and `-v`.

use std::collections::BTreeSet;
use std::fs;

use classvault_providers::config::Config;
use classvault_test_support::{Run, Sandbox, project};

use crate::fixture::{App, example, part};

#[test]
fn a_file_starts_from_its_own_folder_and_flags_add_to_it() {
    let (app, sandbox) = (App::runnable(2), Sandbox::default());
    let certificate = fs::read_to_string(example("signer.crt")).unwrap();
    sandbox.write("etc/app.vault", app.pack());
    sandbox.write("etc/reader.key", fs::read(example("reader.key")).unwrap());
    let text = format!(
        "\u{feff}locations = ['app.vault']\n\nkey = ['reader.key']\nargs = ['{}']\n\
         jvm-option = ['-Xmx64m']\ntrust = [{{ text = '''{certificate}''' }}]\n",
        part(0)
    );
    sandbox.write("etc/app.toml", text.replace('\n', "\r\n"));
    let printed = sandbox
        .classvault(&format!("run --config etc/app.toml -- {}", part(1)))
        .succeeds();
    assert_eq!(printed, format!("{}\n{}\n", app.printed(0), app.printed(1)));
    assert!(
        sandbox
            .classvault("verify --config etc/app.toml")
            .succeeds()
            .contains("every entry opens")
    );
}

#[test]
fn a_mistake_is_named_by_its_line_and_never_quoted() {
    let sandbox = Sandbox::default();
    for (text, message) in [
        (
            "\ntrusts = ['hunter2']",
            "c.toml, line 2: unknown field `trusts`",
        ),
        (
            "key = 'hunter2'",
            "line 1: has a value that is not a sequence",
        ),
        ("key = ['hunter2", "c.toml, line 1"),
        (
            "timeout = -1\nlocations = ['a']",
            "timeout: is -1; give from 0.001 to 86400 seconds",
        ),
        ("", "locations: there are none"),
    ] {
        sandbox.write("c.toml", text);
        let mut fetch = sandbox.classvault("fetch --config c.toml");
        fetch.fails(2, message);
        assert!(!fetch.outcome().stderr.contains("hunter2"));
    }
}

#[test]
fn each_flag_of_run_is_a_key_of_the_file_and_a_method_in_java() {
    let help = Sandbox::default().classvault("run -h").succeeds();
    let lines = help
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with('-'));
    let flags = lines.filter_map(|line| {
        line.split_whitespace()
            .take(2)
            .find_map(|it| it.strip_prefix("--"))
    });
    let about_the_command = ["config", "help", "stats", "verbose"];
    let flags = BTreeSet::from_iter(flags.filter(|flag| !about_the_command.contains(flag)));
    let keys = serde_json::to_value(Config::default()).unwrap();
    let mut keys = BTreeSet::from_iter(keys.as_object().unwrap().keys().map(String::as_str));
    keys.retain(|key| !["args", "jvm-option", "locations"].contains(key));
    assert_eq!(flags, keys);

    let java = ["LoaderSettings", "VaultClassLoader"]
        .map(|name| {
            fs::read_to_string(project(&format!("jvm/java/dev/classvault/{name}.java"))).unwrap()
        })
        .concat();
    keys.retain(|key| !java.contains(&format!("(\"{key}\",")));
    let for_a_launcher = ["home", "java-home", "main", "record-profile"];
    assert!(
        keys.iter().all(|key| for_a_launcher.contains(key)),
        "{keys:?}"
    );
}

#[test]
fn verbose_says_what_came_from_where_and_no_secret() {
    let ((server, _), sandbox) = (App::runnable(1).serve(), Sandbox::default());
    let url = format!(
        "http://me:hunter2@{}/app.vault?token=hunter2",
        server.address
    );
    let mut run = sandbox.open("run", &format!("{url} -v"));
    let said = run
        .env("CLASSVAULT_CREDENTIALS", "bearer hunter2")
        .outcome()
        .stderr;
    let shown = server.url("app.vault");
    for line in [
        ", bytes 0-: sending after ",
        ": opened the vault app, serial 1",
    ] {
        assert!(
            said.contains(&format!("classvault: {shown}{line}")),
            "{said}"
        );
    }
    assert!(!said.contains("hunter2"), "{said}");
}
