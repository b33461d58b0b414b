//! Third-party JARs from Maven Central. Tests that use them belong to the `test-maven` feature.

use std::fmt::Write;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::process::Command;

use crate::{Run, cached};

const PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";

/// The JAR `group:artifact:version`, without its dependencies.
pub fn jar(coordinates: &str) -> PathBuf {
    let exclusions = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";
    resolve(&[coordinates], exclusions).remove(0)
}

/// These JARs and what they need at run time, in Maven's class path order.
pub fn with_dependencies(coordinates: &[&str]) -> Vec<PathBuf> {
    resolve(coordinates, "")
}

fn resolve(coordinates: &[&str], exclusions: &str) -> Vec<PathBuf> {
    let mut pom = String::from(
        "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId>\
         <artifactId>test</artifactId><version>1</version><dependencies>",
    );
    for each in coordinates {
        let [group, artifact, version] = each.split(':').collect::<Vec<_>>()[..] else {
            panic!("{each} is not group:artifact:version");
        };
        write!(
            pom,
            "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>\
             <version>{version}</version>{exclusions}</dependency>"
        )
        .unwrap();
    }
    pom += "</dependencies></project>";
    let mut hasher = DefaultHasher::new();
    pom.hash(&mut hasher);
    let folder = cached(&format!("maven-{:x}", hasher.finish()), |folder| {
        fs::write(folder.join("pom.xml"), &pom).unwrap();
        Command::new("mvn")
            .current_dir(folder)
            .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            .args([
                "--batch-mode",
                "--quiet",
                "-DincludeScope=runtime",
                "-Dmdep.outputFile=jars",
            ])
            .arg(format!("{PLUGIN}:build-classpath"))
            .succeeds();
    });
    std::env::split_paths(&fs::read_to_string(folder.join("jars")).unwrap()).collect()
}
