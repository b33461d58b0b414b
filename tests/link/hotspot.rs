//! Asks HotSpot and classvault the same questions: does this class load and link?

use std::path::PathBuf;

use classvault::{ClassLoader, Content, ErrorKind};
use classvault_providers::open::Opener;
use classvault_test_support::{Jdk, Run, Sandbox, class_path, project};
use pollster::block_on;

use crate::support::platform_loader;

pub const OK: &str = "ok";

/// A class to define over the libraries, or with no bytes, to load from them.
pub struct Question {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// `OK` or an error's simple name, and the message.
#[derive(Debug)]
pub struct Answer {
    pub verdict: String,
    pub message: String,
}

/// A class path on a JDK.
pub struct Libraries {
    jdk: Jdk,
    jars: Vec<PathBuf>,
    pub loader: ClassLoader,
}

impl Libraries {
    pub fn open(jdk: Jdk, jars: Vec<PathBuf>) -> Self {
        let opened = block_on(Opener::default().open_class_path(&class_path(&jars))).unwrap();
        let loader = ClassLoader::builder("libraries").parent(platform_loader(&jdk));
        Self {
            loader: loader.roots(opened.roots).build(),
            jdk,
            jars,
        }
    }

    /// The names of the classes in each JAR.
    pub fn class_names(&self) -> impl Iterator<Item = Vec<String>> {
        self.loader.class_path().roots().iter().map(|root| {
            let entries = block_on(root.source.entries()).unwrap();
            let paths = entries
                .iter()
                .filter_map(|entry| entry.path.strip_suffix(".class"));
            paths
                .filter(|path| !path.contains(['-', '.']))
                .map(|path| path.replace('/', "."))
                .collect()
        })
    }

    pub fn ask_classvault(&self, Question { name, bytes }: &Question) -> Answer {
        let own = ClassLoader::builder("own")
            .parent(self.loader.clone())
            .build();
        let outcome = block_on(async {
            let class = match bytes.len() {
                0 => self.loader.load_class(name, false).await?,
                _ => {
                    own.define_class(Some(name), Content::unsigned(bytes.clone()), None)
                        .await?
                }
            };
            class.link().await
        });
        let (verdict, message) = match outcome {
            Ok(()) => (OK, String::new()),
            Err(error) => match error.kind() {
                ErrorKind::Linkage(kind) => (kind.java_name(), error.to_string()),
                ErrorKind::Prohibited => ("SecurityException", error.to_string()),
                _ => panic!("{error}"),
            },
        };
        Answer {
            verdict: verdict.to_owned(),
            message,
        }
    }

    pub fn ask_hotspot(&self, questions: &[Question]) -> Vec<Answer> {
        let mut file = Vec::new();
        for Question { name, bytes } in questions {
            file.extend(u16::try_from(name.len()).unwrap().to_be_bytes());
            file.extend(name.bytes());
            file.extend(u32::try_from(bytes.len()).unwrap().to_be_bytes());
            file.extend(bytes);
        }
        let sandbox = Sandbox::on(self.jdk.clone());
        sandbox.write("questions", file);
        sandbox.compile(&project("tests/link/fixtures/oracle"), 11, &[], "oracle");
        let mut java = sandbox.tool(
            "java",
            "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp oracle Oracle questions",
        );
        let output = java.args(&self.jars).succeeds();
        let answers = output.lines().map(|line| {
            let (verdict, message) = line.split_once(' ').unwrap_or((line, ""));
            Answer {
                verdict: verdict.to_owned(),
                message: message.to_owned(),
            }
        });
        let answers: Vec<_> = answers.collect();
        assert_eq!(answers.len(), questions.len());
        answers
    }
}
