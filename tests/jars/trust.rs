//! The trust table: what is admitted from where.

use std::fs;

use classvault::Url;
use classvault_test_support::{Run, Sandbox};

use crate::kit::{case, certificate, verify};
use crate::site::Site;
use crate::vouching::{sha256, write_checksums};

/// `classvault run` with the probe, which takes these steps in the launcher's loader.
fn probe(sandbox: &Sandbox, arguments: &str, steps: &str) -> std::process::Command {
    sandbox.write("steps", steps);
    let mut command =
        sandbox.classvault(&format!("run {arguments} --main probe.Probe --class-path"));
    command
        .arg(case("probe.jar"))
        .args(["--", "--own-loader", "steps"]);
    command
}

fn sandbox_trusting(alias: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("signer.pem", fs::read(certificate(alias)).unwrap());
    sandbox
}

#[test]
fn every_algorithm_verifies_under_its_pinned_certificate() {
    let sandbox = Sandbox::default();
    for (jar, alias) in [
        ("sign-rsa/good.jar", "rsa"),
        ("sign-rsa-pss/good.jar", "pss"),
        ("sign-ecdsa-p256/good.jar", "p256"),
        ("sign-ecdsa-p384/good.jar", "p384"),
        ("sign-unusual-keys/p521.jar", "p521"),
        ("sign-unusual-keys/indefinite.jar", "rsa"),
        ("sign-ed25519/good.jar", "ed25519"),
        ("sign-dsa/good.jar", "dsa"),
        ("sign-internal-sf/intact.jar", "rsa"),
        ("sign-ca-chain/a.jar", "leaf"),
        ("sign-issued-certificates/unstamped.jar", "lapsed"),
        ("sign-additions-and-removals/intact.jar", "rsa"),
        ("sign-additions-and-removals/countersigned.jar", "rsa-other"),
        ("sign-two-signers/p.jar", "rsa"),
        ("sign-two-signers/p.jar", "p384"),
    ] {
        let output = verify(&sandbox, jar, &certificate(alias)).succeeds();
        assert!(
            output.contains(&format!("files, signed by CN={alias} (")),
            "{output}"
        );
    }
}

#[test]
fn a_jar_that_differs_from_what_was_signed_is_refused() {
    let sandbox = Sandbox::default();
    for (jar, message) in [
        ("changed", "p/B.class: does not match the digest"),
        ("added", "added.txt: is not covered"),
        ("added-sig", "SIG-X: is not covered"),
        ("added-sf", "X.SF: is signed by no signature block"),
        ("added-directory", "p/: is not covered"),
        ("added-section", "has no signer who covers all of it"),
        ("removed", "p/data.txt: was removed"),
        (
            "removed-with-section",
            "does not match the manifest's section for p/data.txt",
        ),
        ("stripped", "is not signed"),
        ("countersigned", "CN=rsa-other"),
        ("twice", "p/data.txt: is in the JAR twice"),
    ] {
        let jar = format!("sign-additions-and-removals/{jar}.jar");
        verify(&sandbox, &jar, &certificate("rsa")).fails(3, message);
    }
}

#[test]
fn a_signature_that_the_jdk_passes_over_or_that_is_weak_is_refused() {
    let sandbox = Sandbox::default();
    for (jar, alias, message) in [
        ("sign-rsa/forged.jar", "rsa", "does not match what it signs"),
        ("sign-rsa/good.jar", "p256", "who is not trusted"),
        ("sign-ca-chain/a.jar", "root-ca", "only through a policy"),
        ("sign-weak-md5/digest.jar", "rsa", "too weak"),
        ("sign-weak-md5/signature.jar", "rsa", "too weak"),
        ("sign-weak-sha1/digest.jar", "rsa", "too weak"),
        ("sign-weak-sha1/signature.jar", "rsa", "too weak"),
        ("sign-weak-rsa512/a.jar", "rsa-512", "512 bits"),
        ("sign-unusual-keys/short.jar", "rsa-1024", "1024 bits"),
        (
            "sign-timestamps/sha1_2018.jar",
            "rsa",
            "stronger than SHA-1",
        ),
        (
            "sign-issued-certificates/foreign.jar",
            "lapsed",
            "has a timestamp that",
        ),
        (
            "sign-tampered-block/cut.jar",
            "rsa",
            "not a readable signature block",
        ),
        ("sign-tampered-sf/q.jar", "rsa", "unreadable .SF file"),
        (
            "sign-tampered-main-attributes/q.jar",
            "rsa",
            "no signer who covers",
        ),
        (
            "sign-missing-files/noblock.jar",
            "rsa",
            "no signature block",
        ),
        ("sign-missing-files/nosf.jar", "rsa", "has no .SF file"),
        (
            "sign-missing-files/nomanifest.jar",
            "rsa",
            "missing or repeated",
        ),
        ("sign-two-manifests/a.jar", "rsa", "missing or repeated"),
        ("sign-internal-sf/replaced.jar", "rsa", "no signature block"),
        (
            "sign-certificate-limits/enciphering.jar",
            "enciphering",
            "do not allow that",
        ),
    ] {
        verify(&sandbox, jar, &certificate(alias)).fails(3, message);
    }
}

#[tokio::test]
async fn a_remote_jar_needs_a_trusted_signer_a_pin_or_the_flag() {
    let sandbox = sandbox_trusting("rsa");
    let folder = case("sign-additions-and-removals");
    let site = Site::of(&folder).await;
    let run =
        |jar: &str, flags: &str| probe(&sandbox, &format!("{} {flags}", site.url(jar)), "load p.A");
    let pin = sha256(fs::read(folder.join("stripped.jar")).unwrap());

    assert!(
        run("intact.jar", "--trust signer.pem")
            .succeeds()
            .contains("signers=[CN=rsa]")
    );
    run("intact.jar", "").fails(3, "who is not trusted");
    run("stripped.jar", "--trust signer.pem").fails(3, "is not signed");
    run("added.jar", "--trust signer.pem").fails(3, "is not covered");

    assert!(
        run(&format!("stripped.jar#sha256={pin}"), "")
            .succeeds()
            .contains("signers=[]")
    );
    run(
        &format!("intact.jar#sha256={pin}"),
        "--trust signer.pem --allow-unsigned",
    )
    .fails(3, "but the pin is");
    run("intact.jar#sha265=0", "--trust signer.pem").fails(2, "is not a pin");

    assert!(
        run("stripped.jar", "--allow-unsigned")
            .succeeds()
            .contains("signers=[]")
    );
    run("removed.jar", "--allow-unsigned").fails(3, "was removed");
    let changed = format!("{} --allow-unsigned", site.url("changed.jar"));
    let output = probe(&sandbox, &changed, "load p.B\nresource p/B.class").succeeds();
    assert_eq!(
        output.matches("error java.lang.SecurityException").count(),
        2,
        "{output}"
    );
}

#[test]
fn a_local_jar_needs_trust_only_once_some_is_given() {
    let sandbox = sandbox_trusting("rsa");
    let jar = fs::read(case("sign-additions-and-removals/added.jar")).unwrap();
    sandbox.write("a.jar", jar);
    assert!(
        probe(&sandbox, "a.jar", "load p.A")
            .succeeds()
            .contains("signers=[CN=rsa]")
    );
    probe(&sandbox, "a.jar --trust signer.pem", "").fails(3, "is not covered");
    probe(&sandbox, ". --trust signer.pem", "").fails(3, "is a directory with no pin");
    sandbox
        .classvault("verify a.jar")
        .fails(3, "has nothing to be verified against");
}

#[tokio::test]
async fn what_a_class_path_names_passes_the_same_rule() {
    let sandbox = sandbox_trusting("rsa");
    let site = Site::of(&case("sign-class-path")).await;
    let local = Url::from_directory_path(case("sign-class-path")).unwrap();
    for base in [site.url(""), local] {
        let verify =
            |name| sandbox.classvault(&format!("verify --trust signer.pem {base}names-{name}.jar"));
        assert!(
            verify("signed")
                .succeeds()
                .contains("; signed.jar: 6 files, signed by")
        );
        verify("unsigned").fails(3, "unsigned.jar: is not signed");
        assert!(!verify("missing").succeeds().contains(';'));
    }
}

#[tokio::test]
async fn a_remote_directory_holds_exactly_what_its_pinned_list_says() {
    let sandbox = Sandbox::default();
    let class = classvault_test_support::empty_class("p.A", "java.lang.Object");
    sandbox.write("site/p/A.class", &class);
    let pin = write_checksums(&sandbox.path("site"));
    sandbox.write("site/added.txt", "added");
    let site = Site::of(&sandbox.path("")).await;
    let (plain, pinned) = (site.url("site/"), format!("{}{pin}", site.url("site/")));
    let steps = "load p.A\nresource added.txt";
    let verify = || sandbox.classvault(&format!("verify {pinned}"));

    let output = probe(&sandbox, &pinned, steps).succeeds();
    assert!(
        output.contains("origin=site") && output.contains("absent"),
        "{output}"
    );
    probe(&sandbox, plain.as_str(), steps).fails(3, "is a directory with no pin");
    let output = probe(&sandbox, &format!("{plain} --allow-unsigned"), steps).succeeds();
    assert!(
        output.contains("origin=site") && output.contains("sha256="),
        "{output}"
    );
    assert!(verify().succeeds().ends_with("1 file, pinned\n"));

    sandbox.write("site/p/A.class", [&class[..], b"x"].concat());
    verify().fails(3, "p/A.class: does not match");
    fs::remove_file(sandbox.path("site/p/A.class")).unwrap();
    verify().fails(3, "is listed in SHA256SUMS, but missing");
    sandbox.write("site/SHA256SUMS", "");
    verify().fails(3, "but the pin is");
}

#[test]
fn pack_refuses_a_tampered_input() {
    let sandbox = Sandbox::default();
    let mut pack = sandbox.pack("-o a.vault");
    pack.arg(case("sign-additions-and-removals/changed.jar"));
    pack.fails(3, "p/B.class: does not match");
    assert!(!sandbox.path("a.vault").exists());
}

#[test]
fn inspect_names_a_jars_signer_without_trusting_it() {
    let sandbox = Sandbox::default();
    let output = sandbox
        .classvault("inspect")
        .arg(case("sign-ca-chain/a.jar"))
        .succeeds();
    for expected in [
        "unverified",
        "signer  CN=leaf",
        "issuer  CN=root-ca",
        "p/data.txt",
    ] {
        assert!(output.contains(expected), "{output}");
    }
}
