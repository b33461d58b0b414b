//! The code blocks of the README and the manual.

use std::fs;

use crate::project;

/// A page's blocks in one language. There must be one.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(project(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    let blocks = fenced.filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n'));
    let blocks: Vec<_> = blocks.map(String::from).collect();
    assert!(!blocks.is_empty(), "{page} has no {language}");
    blocks
}

/// The commands in a page's shell blocks, each on one line.
pub fn commands(page: &str) -> Vec<String> {
    let script = blocks(page, "sh").concat().replace("\\\n", "");
    let lines = script.lines().filter(|line| !line.is_empty());
    lines.map(String::from).collect()
}
