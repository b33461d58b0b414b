//! Generates the manual's page of flags from the definitions that also give `--help`.

use std::{env, fs};

use clap::{Arg, ArgAction, Command, CommandFactory};
use classvault_test_support::project;

use super::Cli;

const PAGE: &str = "docs/reference/flags.md";
const REGENERATE: &str = "CLASSVAULT_REGENERATE=1 cargo test --bin classvault flag_reference";
const INTRODUCTION: &str = "# Commands and flags

This page is generated from the same text as `classvault COMMAND --help`. A flag with `...` may be repeated.
";

/// A section for each command, and then one for each group of flags that several of them share.
fn page() -> String {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let (mut page, mut groups) = (INTRODUCTION.to_owned(), Vec::new());
    for command in root.get_subcommands() {
        page += &format!("\n## {}\n\n{}.", command.get_name(), about(command));
        let mut links = Vec::new();
        for heading in command.get_arguments().filter_map(Arg::get_help_heading) {
            let anchor = heading.to_lowercase().replace(' ', "-");
            push_new(&mut links, format!("[{heading}](#{anchor})"));
            let flags = list(command, Some(heading));
            push_new(&mut groups, format!("\n## {heading}\n\n{flags}"));
        }
        if !links.is_empty() {
            page += &format!(" See also {}.", links.join(", "));
        }
        page += "\n\n";
        for action in command.get_subcommands() {
            page += &format!("- `{}`: {}\n", action.get_name(), about(action));
        }
        page += &list(command, None);
    }
    page + &groups.concat()
}

fn push_new(list: &mut Vec<String>, item: String) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn about(command: &Command) -> String {
    command.get_about().unwrap().to_string()
}

fn list(command: &Command, heading: Option<&str>) -> String {
    let shown = command
        .get_arguments()
        .filter(|argument| argument.get_help_heading() == heading && argument.get_id() != "help");
    shown.map(item).collect()
}

fn item(argument: &Arg) -> String {
    let mut usage = Vec::from_iter(argument.is_last_set().then(|| "--".to_owned()));
    let short = argument.get_short().map(|it| format!("-{it}"));
    let long = argument.get_long().map(|it| format!("--{it}"));
    let names = Vec::from_iter(short.into_iter().chain(long));
    usage.extend((!names.is_empty()).then(|| names.join(", ")));
    let mut help = argument.get_help().unwrap().to_string();
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        usage.push(match &choices[..] {
            [] => argument.get_value_names().unwrap()[0].to_string(),
            _ => Vec::from_iter(choices.iter().map(|it| it.get_name())).join("|"),
        });
        for default in argument.get_default_values() {
            help += &format!(" [default: {}]", default.display());
        }
    }
    let repeats = matches!(argument.get_action(), ArgAction::Append);
    let dots = if repeats { "..." } else { "" };
    format!("- `{}{dots}`: {help}\n", usage.join(" "))
}

#[test]
fn the_page_is_current() {
    let (path, expected) = (project(PAGE), page());
    if env::var_os("CLASSVAULT_REGENERATE").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap_or_default();
    let is_current = committed.lines().eq(expected.lines());
    assert!(is_current, "{PAGE} is stale; run {REGENERATE}");
}
