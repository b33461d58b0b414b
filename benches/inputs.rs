//! The programs that are timed, in each form that a peer needs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use classvault::ClassSource;
use classvault_providers::jar::Jar;
use classvault_providers::transport::LocalFile;
use classvault_test_support::{Run, Sandbox, maven, project};
use pollster::block_on;

/// A program in one JAR from Maven Central.
pub struct Program {
    pub title: &'static str,
    /// What its files are called in the sandbox.
    pub stem: &'static str,
    coordinates: &'static str,
    pub main: &'static str,
    pub arguments: &'static [&'static str],
}

pub const H2: Program = Program {
    title: "H2",
    stem: "h2",
    coordinates: "com.h2database:h2:2.1.214",
    main: "org.h2.tools.Shell",
    arguments: &[
        "-url",
        "jdbc:h2:mem:",
        "-user",
        "sa",
        "-password",
        "",
        "-sql",
        "create table t(n int); insert into t values (20), (22); select sum(n) from t",
    ],
};

pub const GROOVY: Program = Program {
    title: "Groovy",
    stem: "groovy",
    coordinates: "org.apache.groovy:groovy:5.0.4",
    main: "groovy.ui.GroovyMain",
    arguments: &["-e", "println 1"],
};

/// Nothing was tuned to these.
pub const UNSEEN: [Program; 3] = [
    Program {
        title: "Rhino",
        stem: "rhino",
        coordinates: "org.mozilla:rhino:1.7.15",
        main: "org.mozilla.javascript.tools.shell.Main",
        arguments: &["-e", "print(6 * 7)"],
    },
    Program {
        title: "the Eclipse compiler",
        stem: "ecj",
        coordinates: "org.eclipse.jdt:ecj:3.33.0",
        main: "org.eclipse.jdt.internal.compiler.batch.Main",
        arguments: &["-17", "-proc:none", "-d", "none", "Hello.java"],
    },
    Program {
        title: "JRuby",
        stem: "jruby",
        coordinates: "org.jruby:jruby-complete:9.4.8.0",
        main: "org.jruby.Main",
        arguments: &["--disable-gems", "-e", "puts 6 * 7"],
    },
];

pub const JARSIGNER_KEY: &str = "-keystore store.p12 -storepass password";

/// A sandbox with `bench.jar`, and jarsigner's default kind of key with its certificate `rsa.crt`.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.compile(&project("benches/java"), 8, &[], "classes");
    std::fs::copy(
        project("benches/java/bench/Hello.java"),
        sandbox.path("Hello.java"),
    )
    .unwrap();
    sandbox
        .tool("jar", "cfe bench.jar bench.Hello -C classes .")
        .succeeds();
    sandbox
        .tool(
            "keytool",
            &format!("-genkeypair {JARSIGNER_KEY} -alias rsa -keyalg RSA -dname CN=bench"),
        )
        .succeeds();
    sandbox
        .tool(
            "keytool",
            &format!("-exportcert {JARSIGNER_KEY} -alias rsa -file rsa.crt"),
        )
        .succeeds();
    sandbox
}

impl Program {
    /// Makes `STEM.jar`, `STEM-signed.jar` and `STEM.vault`, and lists the classes in `STEM.names`.
    pub fn prepare(&self, sandbox: &Sandbox) {
        let Self { stem, main, .. } = self;
        let jar = sandbox.path(format!("{stem}.jar"));
        if jar.exists() {
            return;
        }
        std::fs::copy(maven::jar(self.coordinates), &jar).unwrap();
        if files_of(&jar).iter().any(|path| path.ends_with(".SF")) {
            remove_signature(sandbox, stem);
        }
        sandbox
            .tool(
                "jarsigner",
                &format!("{JARSIGNER_KEY} -signedjar {stem}-signed.jar {stem}.jar rsa"),
            )
            .succeeds();
        sandbox
            .pack(&format!("{stem}.jar -o {stem}.vault --main {main}"))
            .succeeds();
        sandbox.write(format!("{stem}.names"), class_names(&jar).join("\n"));
    }

    /// `command` with the program's arguments.
    pub fn started_by(&self, mut command: Command) -> Command {
        command.args(self.arguments);
        command
    }

    /// `java` with these options, the main class and the arguments.
    pub fn under_java(&self, sandbox: &Sandbox, options: &str) -> Command {
        self.started_by(sandbox.tool("java", &format!("{options} {}", self.main)))
    }
}

/// Makes a plain JAR of one that its publisher signed.
fn remove_signature(sandbox: &Sandbox, stem: &str) {
    let folder = sandbox.path(stem);
    std::fs::create_dir(&folder).unwrap();
    let mut extract = sandbox.tool("jar", &format!("xf ../{stem}.jar"));
    extract.current_dir(&folder).succeeds();
    for file in std::fs::read_dir(folder.join("META-INF")).unwrap() {
        let path = file.unwrap().path();
        if path
            .extension()
            .is_some_and(|it| it == "SF" || it == "RSA" || it == "MF")
        {
            std::fs::remove_file(path).unwrap();
        }
    }
    sandbox
        .tool("jar", &format!("cf {stem}.jar -C {stem} ."))
        .succeeds();
}

/// The paths of a JAR's files.
pub fn files_of(jar: &Path) -> Vec<String> {
    let jar = block_on(Jar::open(Arc::new(LocalFile::open(jar).unwrap()))).unwrap();
    let files = block_on(jar.entries())
        .unwrap()
        .into_iter()
        .filter(|entry| !entry.is_directory());
    files.map(|entry| entry.path).collect()
}

/// In a fixed random order, since no application loads its classes in the order of its JAR.
pub fn class_names(jar: &Path) -> Vec<String> {
    let names = files_of(jar)
        .into_iter()
        .filter_map(|path| Some(path.strip_suffix(".class")?.replace('/', ".")));
    // Leaves out module-info, package-info and META-INF.
    let mut names = Vec::from_iter(names.filter(|name| !name.contains('-')));
    fastrand::Rng::with_seed(1).shuffle(&mut names);
    names
}

/// The class path of a large Spring application.
pub fn two_hundred_jars() -> Vec<PathBuf> {
    let starters = "web data-jpa security actuator webflux thymeleaf batch integration data-redis data-mongodb amqp \
                    validation quartz mail websocket graphql hateoas oauth2-client data-rest web-services data-ldap freemarker \
                    jersey data-cassandra data-elasticsearch";
    let coordinates: Vec<_> = starters
        .split_whitespace()
        .map(|name| format!("org.springframework.boot:spring-boot-starter-{name}:3.3.5"))
        .collect();
    let jars =
        maven::with_dependencies(&coordinates.iter().map(String::as_str).collect::<Vec<_>>());
    jars[..200].to_vec()
}
