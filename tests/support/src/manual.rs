//! The code blocks of the README and the manual, and a reader who follows them.

use std::fs;
use std::process::Command;

use crate::token::shell;
use crate::{Run, Running, Sandbox, project};

/// Commands that build or test the project, which `scripts/check-release` and CI run.
const BUILDING: [&str; 2] = ["cargo ", "scripts/"];

/// The language and text of each of a page's blocks.
fn all_blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(project(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    let blocks = fenced.filter_map(|it| it.split_once('\n'));
    Vec::from_iter(blocks.map(|(language, text)| (language.into(), text.into())))
}

/// A page's blocks in one language. There must be one.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let wanted = all_blocks(page).into_iter().filter(|it| it.0 == language);
    let blocks = Vec::from_iter(wanted.map(|(_, text)| text));
    assert!(!blocks.is_empty(), "{page} has no {language}");
    blocks
}

/// The commands in a page's shell blocks, each on one line.
pub fn commands(page: &str) -> Vec<String> {
    lines(&blocks(page, "sh").concat())
}

fn lines(script: &str) -> Vec<String> {
    let script = script.replace("\\\n", "");
    let lines = script.lines().filter(|line| !line.is_empty());
    lines.map(String::from).collect()
}

/// The file that a block's first line names, as in `// Save as Hello.java`.
fn file_name(block: &str) -> Option<&str> {
    Some(block.lines().next()?.split_once(" Save as ")?.1)
}

/// Does what a page says: saves its files and runs its `sh` blocks, in order. The sandbox is served
/// in place of `example.com`, and a command that would reach any other server fails the test.
pub struct Reader<'a> {
    sandbox: &'a Sandbox,
    stand_ins: Vec<(String, String)>,
    variables: Vec<(String, String)>,
    /// The servers, and the commands that end with `&`, in order.
    pub background: Vec<Running>,
}

impl<'a> Reader<'a> {
    /// A reader who works in this sandbox.
    pub fn new(sandbox: &'a Sandbox) -> Self {
        let mut reader = Self {
            sandbox,
            stand_ins: Vec::new(),
            variables: Vec::new(),
            background: Vec::new(),
        };
        reader.serve(".", "https://example.com/");
        reader
    }

    /// Puts `actual` wherever the page has `written`.
    pub fn replacing(&mut self, written: &str, actual: &str) -> &mut Self {
        self.stand_ins.push((written.into(), actual.into()));
        self
    }

    /// Gives the commands an environment variable.
    pub fn with_variable(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Follows a page, and gives what it printed. Of a background command that is the first line.
    pub fn follow(&mut self, page: &str) -> String {
        let mut output = String::new();
        for (language, block) in all_blocks(page) {
            if let Some(name) = file_name(&block) {
                self.sandbox.write(name, self.adapted(&block));
            } else if language == "sh" {
                output.extend(lines(&block).iter().map(|line| self.enter(line)));
            }
        }
        output
    }

    /// A shell that runs one of the page's commands.
    pub fn command(&self, line: &str) -> Command {
        let line = self.adapted(line);
        let urls = line.matches("http://").chain(line.matches("https://"));
        assert_eq!(
            urls.count(),
            line.matches("://127.0.0.1:").count(),
            "{line}"
        );
        let mut shell = shell(self.sandbox, &line);
        shell.envs(self.variables.iter().cloned());
        shell
    }

    fn adapted(&self, text: &str) -> String {
        let stand_ins = self.stand_ins.iter();
        stand_ins.fold(text.into(), |text, it| text.replace(&it.0, &it.1))
    }

    fn enter(&mut self, line: &str) -> String {
        let Some(line) = line.strip_suffix(" &") else {
            if BUILDING.iter().any(|start| line.starts_with(start)) {
                return String::new();
            }
            return self.command(line).succeeds();
        };
        if let Some(folder) = line.strip_prefix("classvault serve ") {
            self.serve(folder, "http://127.0.0.1:8080/");
            return String::new();
        }
        let mut process = self.command(&format!("exec {line}")).start();
        let first = process.line();
        self.background.push(process);
        first + "\n"
    }

    fn serve(&mut self, folder: &str, written: &str) {
        let command = format!("serve {folder} --listen 127.0.0.1:0");
        let mut server = self.sandbox.classvault(&command).start();
        self.replacing(written, server.line().rsplit(' ').next().unwrap());
        self.background.push(server);
    }
}
