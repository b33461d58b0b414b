//! What `--trust` takes: certificates, truststores and policies.

use std::fs;
use std::path::PathBuf;

use classvault::security::{Certificate, TRUSTSTORE_PASSWORD_VARIABLE, Trust};
use classvault_providers::open::Opener;
use classvault_test_support::{Run, Sandbox, project};

use crate::kit::{case, certificate, verify};

const RSA_JAR: &str = "sign-rsa/good.jar";

/// Writes a policy of one signer. `{certs}` stands for the folder of the kit's certificates.
fn policy(sandbox: &Sandbox, entry: &str) -> PathBuf {
    let entry = entry.replace("{certs}", case("certs").to_str().unwrap());
    sandbox.write("policy.toml", format!("[[signer]]\n{entry}\n"))
}

#[test]
fn a_certificate_is_read_as_people_save_it() {
    let sandbox = Sandbox::default();
    let pem = fs::read_to_string(certificate("rsa")).unwrap();
    let other = fs::read_to_string(certificate("p256")).unwrap();
    let der = Certificate::read_all(&certificate("rsa")).unwrap()[0]
        .der()
        .to_vec();
    for bytes in [
        der,
        format!("\u{feff}{}", pem.replace('\n', "\r\n")).into(),
        format!("subject=CN = rsa\n\n{}", pem.trim_end()).into(),
        format!("{other}\n{pem}").into(),
    ] {
        verify(&sandbox, RSA_JAR, &sandbox.write("trust", bytes)).succeeds();
    }
}

#[test]
fn a_policy_may_hold_its_certificate_and_keeps_its_limits() {
    let pem = fs::read_to_string(certificate("rsa")).unwrap();
    let leaf = &Certificate::parse_all(pem.as_bytes(), "rsa").unwrap()[0];
    let vaults_under = |text: &str| {
        let mut trust = Trust::default();
        let added = trust.add_bytes(text.as_bytes(), "built in", None);
        added.map(|()| ["a", "b"].map(|vault| trust.knows(leaf, vault)))
    };
    assert_eq!(vaults_under(&pem).unwrap(), [true, true]);
    for quoted in [
        format!("'''\n{pem}'''"),
        format!("'{}'", pem.replace('\n', "")),
        format!("{pem:?}"),
    ] {
        let policy = |table| format!("{table}\ncertificates = [{quoted}]\nvaults = ['a']");
        for table in ["[[signer]]", "[[ signer ]]"] {
            assert_eq!(vaults_under(&policy(table)).unwrap(), [true, false]);
        }
        let misspelt = vaults_under(&policy("[[signers]]")).unwrap_err();
        assert!(
            misspelt
                .to_string()
                .starts_with("built in: is not a trust policy")
        );
    }
    let relative = vaults_under("[[signer]]\ncertificates = ['Cargo.toml']").unwrap_err();
    assert!(relative.reason().starts_with("is a relative path"));
}

#[test]
fn a_file_with_only_a_timestamping_certificate_says_why_it_trusts_nobody() {
    let why = "tsa.pem has no signer's certificate, and one for timestamping does not count";
    verify(&Sandbox::default(), RSA_JAR, &certificate("tsa")).fails(3, why);
}

#[test]
fn a_chain_file_does_not_pin_its_authorities() {
    let sandbox = Sandbox::default();
    let chain =
        ["leaf", "middle-ca", "root-ca", "tsa"].map(|it| fs::read(certificate(it)).unwrap());
    let mut trust = Trust::default();
    trust
        .add_file(&sandbox.write("chain.pem", chain.concat()))
        .unwrap();
    let knows = |alias| trust.knows(&Certificate::read_all(&certificate(alias)).unwrap()[0], "a");
    assert_eq!(
        ["leaf", "middle-ca", "root-ca", "tsa"].map(knows),
        [true, false, false, false]
    );
}

#[test]
fn keytool_truststores_are_read() {
    let sandbox = Sandbox::default();
    for (store, password) in [
        ("PKCS12", "changeit"),
        ("JKS", "unusual"),
        ("pkcs12", "unusual"),
    ] {
        let name = format!("{store}-{password}");
        let options = format!(
            "-importcert -noprompt -storetype {store} -storepass {password} -keystore {name} -file"
        );
        sandbox
            .tool("keytool", &options)
            .arg(certificate("rsa"))
            .succeeds();
        let mut command = verify(&sandbox, RSA_JAR, &sandbox.path(&name));
        if name == "pkcs12-unusual" {
            command.fails(2, TRUSTSTORE_PASSWORD_VARIABLE);
            command.env(TRUSTSTORE_PASSWORD_VARIABLE, password);
        }
        command.succeeds();
    }
}

#[test]
fn a_file_of_the_wrong_kind_is_named_for_what_it_is() {
    let sandbox = Sandbox::default();
    let example = |name| project("keys-example").join(name);
    for (file, message) in [
        (example("signer.key"), "is a private signing key"),
        (example("reader.key"), "is a reader's private key"),
        (example("reader.pub"), "is a reader's public key"),
        (case(RSA_JAR), "is a JAR or ZIP archive"),
        (sandbox.write("empty", "\n"), "is empty"),
        (sandbox.write("wide", b"\xff\xfe-"), "is UTF-16 text"),
        (
            sandbox.write("notes", "some words"),
            "is not a trust policy: line 1",
        ),
        (
            sandbox.write("latin", b"[[signer]] # caf\xe9"),
            "is not UTF-8 text",
        ),
        (sandbox.write("blank", "# nobody"), "names no signer"),
    ] {
        verify(&sandbox, RSA_JAR, &file).fails(2, message);
    }
}

#[test]
fn a_mistake_in_a_policy_is_an_error_and_never_a_wider_trust() {
    let sandbox = Sandbox::default();
    let pinned = "certificates = ['{certs}/rsa.pem']\n";
    for (entry, message) in [
        (
            format!("{pinned}package = ['p']"),
            "line 3: unknown field `package`",
        ),
        (format!("{pinned}packages = ['p*']"), "signer 1: packages"),
        (
            format!("{pinned}locations = ['https://*.example.com/']"),
            "signer 1: locations",
        ),
        (format!("{pinned}resources = ['a']"), "without `packages`"),
        (
            format!("{pinned}packages = []\nresources = ['*.xml']"),
            "signer 1: resources",
        ),
        (
            format!("{pinned}packages = []\nresources = ['web/**']"),
            "\"web/**\" is not of the form",
        ),
        (format!("{pinned}subject = 'CN=rsa'"), "must say who signs"),
        (
            "authorities = ['{certs}/root-ca.pem']".into(),
            "needs a subject",
        ),
        ("vaults = ['a']".into(), "must say who signs"),
    ] {
        verify(&sandbox, RSA_JAR, &policy(&sandbox, &entry)).fails(2, message);
    }
}

#[test]
fn an_authority_vouches_for_one_subject_with_the_right_usage_and_dates() {
    let sandbox = Sandbox::default();
    let check = |jar: &str, root: &str, subject: &str, more: &str| {
        let entry =
            format!("authorities = ['{{certs}}/{root}.pem']\nsubject = 'CN={subject}'\n{more}");
        verify(&sandbox, jar, &policy(&sandbox, &entry))
    };
    let chained = "sign-ca-chain/a.jar";
    check(chained, "root-ca", "leaf", "").succeeds();
    check(chained, "middle-ca", "leaf", "").succeeds();
    check(chained, "root-ca", "other", "").fails(3, "who is not trusted");
    check(chained, "rsa", "leaf", "").fails(3, "is not from an authority");
    check(RSA_JAR, "root-ca", "rsa", "").fails(3, "is not meant for code signing");

    let issued = |name| format!("sign-issued-certificates/{name}.jar");
    let stamps = "timestamp-authorities = ['{certs}/tsa.pem']";
    check(&issued("timely"), "root-ca", "lapsed", stamps).succeeds();
    check(&issued("timely"), "root-ca", "lapsed", "").fails(3, "timestamp is from CN=tsa");
    check(&issued("late"), "root-ca", "lapsed", stamps).fails(3, "has expired");
    check(&issued("unstamped"), "root-ca", "lapsed", stamps).fails(3, "has expired");
    check(&issued("server"), "root-ca", "server", "").fails(3, "is not meant for code signing");
}

#[test]
fn a_policy_limits_a_signers_locations_and_kind_of_source() {
    let sandbox = Sandbox::default();
    let check = |limit: &str| {
        let entry = format!("certificates = ['{{certs}}/p256.pem', '{{certs}}/rsa.pem']\n{limit}");
        verify(&sandbox, RSA_JAR, &policy(&sandbox, &entry))
    };
    check("locations = ['{certs}/../sign-rsa']").succeeds();
    check("locations = ['{certs}', 'https://example.com/']").fails(3, "who is trusted only at");
    check("vaults = ['a']").fails(3, "only for vaults");
    check("lowest-serial = 1").fails(3, "only for vaults");
}

#[tokio::test]
async fn only_a_policy_makes_one_key_the_successor_of_another() {
    let sandbox = Sandbox::default();
    let signer = async |jar| {
        let opened = Opener::default()
            .open_class_path(case(jar).as_os_str())
            .await;
        let content = opened.unwrap().roots[0].source.read("p/A.class").await;
        content.unwrap().unwrap().signers()[0].clone()
    };
    let (old, new) = (
        signer(RSA_JAR).await,
        signer("sign-ecdsa-p256/good.jar").await,
    );
    let together = |entries: &str| {
        let mut trust = Trust::default();
        trust.add_file(&policy(&sandbox, entries)).unwrap();
        trust.lists_together(&old, &new, "a")
    };
    let both = "certificates = ['{certs}/rsa.pem', '{certs}/p256.pem']";
    assert!(together(both));
    assert!(!together(&format!("{both}\nvaults = ['b']")));
    let apart = |limit| {
        let entries =
            ["rsa", "p256"].map(|it| format!("certificates = ['{{certs}}/{it}.pem']\n{limit}"));
        entries.join("\n[[signer]]\n")
    };
    assert!(together(&apart("vaults = ['a']")));
    assert!(!together(&apart("")));
}
