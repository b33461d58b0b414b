use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use classvault::limits::MAX_CREDENTIAL_FILE_BYTES;
use classvault::link::{self, Problem, parse_name_list};
use classvault::name::binary_name;
use classvault::text::{Printable, read_small_file};
use classvault::{ClassLoader, Error, ErrorKind, Result};
use classvault_providers::config::Config;
use classvault_providers::jdk::JavaHome;
use classvault_providers::open::Deployment;
use pollster::block_on;

use crate::options::{Access, opener};
use crate::output::{counted, print, print_json};

/// Find link errors, without running anything
#[derive(clap::Args)]
pub struct Check {
    /// Paths or URLs of the vaults, JARs and directories to check
    #[arg(required_unless_present = "config")]
    location: Vec<OsString>,

    /// Local JARs and directories, as for `java -cp`, that supply classes but are not checked
    #[arg(long, value_name = "PATHS")]
    against: Vec<OsString>,

    /// Check only the methods that the main class and the service providers can reach
    #[arg(long)]
    reachable: bool,

    /// A class to start from, which implies --reachable [default: the first location's main class]
    #[arg(long, value_name = "CLASS")]
    main: Vec<String>,

    /// Drop the problems in or about a class, or of an error; a final * matches any ending
    #[arg(long, value_name = "PATTERN")]
    ignore: Vec<String>,

    /// A file of such patterns, one a line, with # comments
    #[arg(long, value_name = "FILE")]
    ignore_file: Vec<PathBuf>,

    /// A package that the JVM will be told to export, as in java.base/sun.nio.ch
    #[arg(long, value_name = "MODULE/PACKAGE")]
    add_exports: Vec<String>,

    /// The JDK or JRE to link against [default: JAVA_HOME, or that of the java on PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,

    /// Admit JARs and directories that nobody has signed or pinned; never a bad signature
    #[arg(long)]
    allow_unsigned: bool,

    /// Print the problems as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    access: Access,
}

/// What the locations hold, in a loader as `run` would have it.
struct Program {
    loader: ClassLoader,
    checked_roots: usize,
    main_class: Option<String>,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    problems: &'a [Problem],
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let patterns = self.patterns()?;
        // Freeing thousands of classes one by one would only delay the exit.
        let program = ManuallyDrop::new(block_on(self.open())?);
        let check = link::Check::new(&program.loader).only_first(program.checked_roots);
        let check = patterns.into_iter().fold(check, link::Check::ignore);
        let problems = if self.reachable || !self.main.is_empty() {
            block_on(async {
                check
                    .reachable_from(&self.entry_points(&check, &program).await?)
                    .await
            })?
        } else {
            check.all()?
        };
        if self.json {
            print_json(&Report {
                problems: &problems,
            })?;
        } else {
            print(describe(&problems))?;
        }
        Ok(ExitCode::from(u8::from(!problems.is_empty())))
    }

    fn patterns(&self) -> Result<Vec<String>> {
        let mut patterns = self.ignore.clone();
        for path in &self.ignore_file {
            patterns.extend(parse_name_list(
                &read_small_file(path, MAX_CREDENTIAL_FILE_BYTES)?,
                path.display(),
            )?);
        }
        let is_invalid = |pattern: &&String| {
            pattern
                .strip_suffix('*')
                .unwrap_or(pattern)
                .contains(['*', '/'])
        };
        match patterns.iter().find(is_invalid) {
            Some(pattern) => Err(Error::new(
                ErrorKind::Usage,
                pattern,
                "is not a pattern to ignore",
                "write a name with dots, and at most a final *, as in org.osgi.*",
            )),
            None => Ok(patterns),
        }
    }

    async fn open(&self) -> Result<Program> {
        let config = self.access.config(Config {
            locations: self.location.clone(),
            class_path: self.against.clone(),
            allow_unsigned: self.allow_unsigned,
            java_home: self.java_home.clone(),
            ..Config::default()
        })?;
        let opener = opener(&config)?;
        let deployment = opener.deploy(&config.required_locations()?).await?;
        let mut roots = deployment.roots();
        let checked_roots = roots.len();
        roots.extend(
            opener
                .open_class_path_at(config.class_path_urls()?)
                .await?
                .roots,
        );
        let jdk = JavaHome::find(config.java_home.as_deref())?
            .platform_loader()
            .await?;
        let mut builder = ClassLoader::builder("application").parent(jdk);
        for export in self
            .add_exports
            .iter()
            .chain(&manifest_exports(&deployment).await?)
        {
            let package = export
                .split_once('/')
                .map_or(&**export, |(_module, package)| package);
            builder = builder.add_export(package.trim_end_matches("=ALL-UNNAMED"));
        }
        Ok(Program {
            loader: builder.roots(roots).build(),
            checked_roots,
            main_class: config.main.or(deployment.main_class().map(String::from)),
        })
    }

    async fn entry_points(
        &self,
        check: &link::Check<'_>,
        program: &Program,
    ) -> Result<Vec<String>> {
        let default = program.main_class.iter().filter(|_| self.main.is_empty());
        let main_classes = self.main.iter().chain(default);
        let mut classes: Vec<_> = main_classes.map(|name| binary_name(name)).collect();
        classes.extend(check.service_providers().await?);
        if classes.is_empty() {
            let cause = "finds no main class and no service provider to start from";
            return Err(Error::new(
                ErrorKind::Usage,
                "--reachable",
                cause,
                "name a class with --main",
            ));
        }
        Ok(classes)
    }
}

/// What a launcher exports to the application because its manifest asks for it.
async fn manifest_exports(deployment: &Deployment) -> Result<Vec<String>> {
    let manifest = deployment.launch_manifest().await?;
    let lists = ["Add-Exports", "Add-Opens"]
        .iter()
        .filter_map(|name| manifest.as_ref()?.main().get(name));
    Ok(lists
        .flat_map(str::split_whitespace)
        .map(str::to_owned)
        .collect())
}

/// Each cause, followed by the places that it affects.
fn describe(problems: &[Problem]) -> String {
    if problems.is_empty() {
        return "no problems".to_owned();
    }
    let mut paragraphs = Vec::new();
    for group in problems
        .chunk_by(|a, b| (a.error, &a.cause, &a.supplier) == (b.error, &b.cause, &b.supplier))
    {
        let mut lines = vec![format!(
            "{}: {}",
            group[0].error,
            Printable(&group[0].cause)
        )];
        lines.extend(
            group[0]
                .supplier
                .iter()
                .map(|jar| format!("  expected from {}", Printable(jar))),
        );
        for problem in group {
            let location = problem
                .location
                .as_ref()
                .map(|jar| format!(" in {}", Printable(jar)));
            lines.push(format!(
                "  at {}{}",
                problem.site(),
                location.unwrap_or_default()
            ));
        }
        paragraphs.push(lines.join("\n"));
    }
    let causes = counted(paragraphs.len(), "cause", "causes");
    paragraphs.push(format!(
        "{} with {causes}",
        counted(problems.len(), "problem", "problems")
    ));
    paragraphs.join("\n\n")
}
