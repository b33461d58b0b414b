//! Signed JARs from Maven Central.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use classvault::ClassSource;
use classvault::name::class_file_path;
use classvault_providers::jar::Jar;
use classvault_providers::transport::LocalFile;
use classvault_test_support::{Run, Sandbox, maven, zip};

use crate::programs::{run, signers_as_in_the_jdk, with_programs};

const BCPROV: &str = "org.bouncycastle:bcprov-jdk18on:1.81";
const JGIT: &str = "org.eclipse.jgit:org.eclipse.jgit:7.3.0.202506031305-r";

/// The certificates that keytool finds in a JAR: the signer's chain, then the timestamp's.
fn certificates(sandbox: &Sandbox, jar: &Path) -> [Vec<PathBuf>; 2] {
    const END: &str = "-----END CERTIFICATE-----";
    let listing = sandbox
        .tool("keytool", "-printcert -rfc -jarfile")
        .arg(jar)
        .succeeds();
    let (signer, stamp) = listing.split_once("Timestamp:").unwrap();
    [("signer", signer), ("stamp", stamp)].map(|(role, text)| {
        let blocks = text.split_inclusive(END).filter(|it| it.ends_with(END));
        let write = |(number, block)| sandbox.write(format!("{role}-{number}.pem"), block);
        blocks.enumerate().map(write).collect()
    })
}

/// A copy of a JAR with one byte changed in each version of one entry, and right CRCs.
async fn tampered(jar: &Path, path: &str) -> Vec<u8> {
    let jar = Jar::open(Arc::new(LocalFile::open(jar).unwrap()))
        .await
        .unwrap();
    let mut files = Vec::new();
    for entry in jar
        .entries()
        .await
        .unwrap()
        .into_iter()
        .filter(|it| !it.is_directory())
    {
        let mut bytes = jar
            .read(&entry.path)
            .await
            .unwrap()
            .unwrap()
            .bytes()
            .to_vec();
        if entry.path.ends_with(path) {
            bytes[5] ^= 1;
        }
        files.push((entry.path, bytes));
    }
    zip(files)
}

/// Checks a JAR under its publisher's certificate, intact and changed.
async fn check(sandbox: &Sandbox, jar: &Path, trust: &Path, class: &str) {
    let verify = |jar: &Path| {
        let mut command = sandbox.classvault("verify --trust");
        command.args([trust, jar]);
        command
    };
    verify(jar).succeeds();
    assert!(signers_as_in_the_jdk(sandbox, jar, trust, class).contains("time "));
    let path = class_file_path(class);
    let changed = sandbox.write("changed.jar", tampered(jar, &path).await);
    let message = format!("{path}: does not match");
    verify(&changed).fails(3, &message);
    let outcome = run(sandbox, &changed, trust, &format!("Domains -- own {class}")).outcome();
    assert!(
        outcome.stdout.is_empty() && outcome.stderr.contains(&message),
        "{outcome:?}"
    );
}

#[tokio::test]
async fn bouncycastle_verifies_and_works_as_a_provider() {
    let (sandbox, jar) = (with_programs(), maven::jar(BCPROV));
    let [chain, _] = certificates(&sandbox, &jar);
    check(
        &sandbox,
        &jar,
        &chain[0],
        "org.bouncycastle.util.encoders.Hex",
    )
    .await;
    // The first known answer of the Twofish specification.
    let output = run(&sandbox, &jar, &chain[0], "Encrypt").succeeds();
    assert_eq!(output.trim(), "9f589f5cf6122c32b6bfec2f2ae8c35a");
}

#[tokio::test]
async fn jgit_verifies_by_its_key_and_through_its_authority() {
    let (sandbox, jar) = (with_programs(), maven::jar(JGIT));
    let [chain, stamps] = certificates(&sandbox, &jar);
    check(
        &sandbox,
        &jar,
        &chain[0],
        "org.eclipse.jgit.util.StringUtils",
    )
    .await;

    let printed = sandbox
        .tool("keytool", "-printcert -file")
        .arg(&chain[0])
        .succeeds();
    let subject = printed
        .lines()
        .find_map(|line| line.strip_prefix("Owner: "));
    let policy = format!(
        "[[signer]]\nauthorities = [{:?}]\nsubject = '{}'\ntimestamp-authorities = [{:?}]\n",
        chain.last().unwrap(),
        subject.unwrap(),
        stamps.last().unwrap(),
    );
    fs::write(sandbox.path("policy.toml"), policy).unwrap();
    sandbox
        .classvault("verify --trust policy.toml")
        .arg(jar)
        .succeeds();
}
