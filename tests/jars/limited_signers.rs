//! A signer whom a policy limits supplies nothing beyond those limits.

use std::fs;

use classvault::MANIFEST_PATH;
use classvault_test_support::{Run, Sandbox, project, zip};

use crate::vouching::{sha256, sign};

fn write_policy(sandbox: &Sandbox, limits: &str) {
    sandbox.write(
        "policy.toml",
        format!("[[signer]]\ncertificates = ['signer.crt']\r\n{limits}"),
    );
}

#[test]
fn a_signer_who_is_limited_to_packages_supplies_no_other_resource() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "signer.crt",
        fs::read(project("keys-example/signer.crt")).unwrap(),
    );
    let paths = ["p/a.txt", "META-INF/services/java.sql.Driver"];
    sandbox.write("a.jar", zip(paths.map(|path| (path, ""))));
    sandbox.pack("a.jar -o a.vault").succeeds();
    let verify = |limits| {
        write_policy(&sandbox, limits);
        let mut command = sandbox.classvault("verify a.vault --trust policy.toml --key");
        command.arg(project("keys-example/reader.key"));
        command
    };
    verify("packages = ['p']").fails(3, "java.sql.Driver: lies outside the packages");
    verify("packages = ['q']\nresources = ['META-INF/*']").fails(3, "p/a.txt: lies outside");
    verify("packages = ['p']\nresources = ['META-INF/services/java.sql.Driver']").succeeds();
}

#[test]
fn a_pin_in_a_class_path_admits_no_more_than_its_signer_may_supply() {
    let sandbox = Sandbox::default();
    let mut pin = String::new();
    for (name, path) in [
        ("c.jar", "other/C.class"),
        ("b.jar", "p/b.txt"),
        ("a.jar", "p/a.txt"),
    ] {
        let manifest = format!("Manifest-Version: 1.0\nClass-Path: {pin}\n");
        let jar = zip([(MANIFEST_PATH, &*manifest), (path, "")]);
        pin = format!("{name}#sha256={}", sha256(&jar));
        sandbox.write(name, jar);
    }
    sign(&sandbox, "a.jar");
    let export = "-exportcert -keystore keys.p12 -storepass changeit -alias a -file signer.crt";
    sandbox.tool("keytool", export).succeeds();
    let verify = |limits| {
        write_policy(&sandbox, limits);
        sandbox.classvault("verify a.jar --trust policy.toml")
    };
    verify("packages = ['p', 'other']").succeeds();
    verify("packages = ['p']").fails(3, "c.jar: package \"other\": its signer may supply only");
    verify("packages = ['other']").fails(3, "a.jar: p/a.txt: lies outside");
}

#[test]
fn a_policy_limits_a_signers_vault_names_and_serials() {
    let sandbox = Sandbox::default();
    sandbox.write("a.jar", zip([("a.txt", "a")]));
    sandbox
        .pack("a.jar -o a.vault --name demo --serial 5")
        .succeeds();
    fs::copy(
        project("keys-example/signer.crt"),
        sandbox.path("signer.crt"),
    )
    .unwrap();
    let check = |limit: &str| {
        write_policy(&sandbox, limit);
        sandbox.classvault("verify a.vault --trust policy.toml")
    };
    check("vaults = ['demo']\nlowest-serial = 5").succeeds();
    check("vaults = ['other']").fails(3, "not trusted for the vault name \"demo\"");
    check("vaults = []").fails(3, "not trusted for the vault name");
    check("lowest-serial = 6").fails(3, "serial 5 is below");
    let mut sample = sandbox.classvault("verify a.vault --trust");
    sample.arg(project("keys-example/policy.toml")).succeeds();
}
