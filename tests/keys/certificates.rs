//! Certificates from a CA: their subjects, their extensions, and timestamps that outlive them.

use classvault::security::Certificate;
use classvault_test_support::{Run, Sandbox};

use crate::fixture::publisher;
use classvault_test_support::token::{certify, days_later, set_up, shell, timestamp_authority};

const PACK: &str = "pack shop.jar -o a.vault --no-encrypt --sign-key leaf.key --sign-cert leaf.crt";
const VERIFY: &str = "verify a.vault --trust policy.toml";

fn with_leaf(subject: &str, extensions: &str) -> Sandbox {
    let sandbox = publisher(&[]);
    set_up(&sandbox);
    let make = "openssl genpkey -algorithm ed25519 -out leaf.key; openssl pkey -in leaf.key -pubout -out leaf.pub";
    shell(&sandbox, make).succeeds();
    certify(&sandbox, "leaf", subject, extensions);
    write_policy(&sandbox, "CN=Shop", "");
    sandbox
}

fn write_policy(sandbox: &Sandbox, subject: &str, more: &str) {
    let policy = format!("[[signer]]\nauthorities = ['ca.crt']\nsubject = '{subject}'\n{more}");
    sandbox.write("policy.toml", policy);
}

#[test]
fn a_timestamp_lets_a_vault_outlive_its_certificate() {
    let sandbox = with_leaf("/CN=Shop", "");
    let url = timestamp_authority(&sandbox);
    let notice = sandbox.classvault(PACK).outcome().stderr;
    assert!(notice.contains("since it has no timestamp"), "{notice}");
    sandbox.classvault(VERIFY).succeeds();
    days_later(&sandbox, 100, VERIFY).fails(3, "has expired");
    let notice = days_later(&sandbox, 100, PACK).outcome().stderr;
    assert!(notice.contains("expired at"), "{notice}");

    let stamped = |url: &str| sandbox.classvault(&format!("{PACK} --timestamp {url}"));
    let before = sandbox.read("a.vault");
    stamped(&format!("{url}other")).fails(4, "no timestamp for this signature");
    assert_eq!(sandbox.read("a.vault"), before);
    assert_eq!(stamped(&url).outcome().stderr, "");
    days_later(&sandbox, 100, VERIFY).succeeds();
    assert!(
        sandbox
            .classvault("inspect a.vault")
            .succeeds()
            .contains("Z by CN=Stamps")
    );

    write_policy(&sandbox, "CN=Shop", "timestamp-authorities = ['leaf.crt']");
    days_later(&sandbox, 100, VERIFY).fails(3, "whose timestamp is from CN=Stamps");
}

#[test]
fn a_commercial_subject_matches_as_each_tool_prints_it() {
    let sandbox = with_leaf("/CN=Shop", "");
    let subject = "/jurisdictionC=DE/jurisdictionST=Bayern/businessCategory=Private Organization\
        /serialNumber=HRB 1/C=DE/ST=Bayern/L=München/street=Weg 1/postalCode=80331/O=Shop, GmbH\
        /organizationIdentifier=VATDE-1/SN=Müller/GN=Ada/title=Dr/emailAddress=a@example.com/CN=Shop";
    let request = format!(
        "openssl req -x509 -utf8 -key leaf.key -subj '{subject}' -CA ca.crt -CAkey ca.key -out leaf.crt \
         -addext extendedKeyUsage=codeSigning -addext basicConstraints=CA:FALSE"
    );
    shell(&sandbox, &request).succeeds();
    sandbox.classvault(PACK).succeeds();
    sandbox
        .classvault(VERIFY)
        .fails(3, "no `subject` in the policy");
    for print in [
        "keytool -printcert -file leaf.crt | sed -n 's/^Owner: //p'",
        "openssl x509 -in leaf.crt -noout -subject",
        "openssl x509 -in leaf.crt -noout -subject -nameopt RFC2253",
        "classvault inspect a.vault | sed -n 's/^ *signer  \\(.*\\) (SHA.*/\\1/p'",
    ] {
        let printed = shell(&sandbox, print).succeeds();
        write_policy(&sandbox, printed.trim(), "");
        sandbox.classvault(VERIFY).succeeds();
        write_policy(&sandbox, &printed.trim().replace("Ada", "Eve"), "");
        sandbox.classvault(VERIFY).fails(3, "is not trusted");
    }
}

#[test]
fn critical_policies_pass_and_other_critical_extensions_do_not() {
    let sandbox = with_leaf("/CN=Shop", "certificatePolicies=critical,2.23.140.1.4.1");
    sandbox.classvault(PACK).succeeds();
    sandbox.classvault(VERIFY).succeeds();

    // The CA's signature still covers the extension.
    let mut der = Certificate::read_all(&sandbox.path("leaf.crt")).unwrap()[0]
        .der()
        .to_vec();
    let policy = der
        .windows(6)
        .position(|it| it == b"\x67\x81\x0c\x01\x04\x01");
    der[policy.unwrap() + 5] = 2;
    sandbox.write("leaf.crt", der);
    sandbox.classvault(PACK).succeeds();
    sandbox.classvault(VERIFY).fails(3, "has no valid chain");

    certify(
        &sandbox,
        "leaf",
        "/CN=Shop",
        "policyConstraints=critical,requireExplicitPolicy:0",
    );
    sandbox.classvault(PACK).succeeds();
    sandbox
        .classvault(VERIFY)
        .fails(3, "UnsupportedCriticalExtension");
}

#[test]
fn a_handover_under_a_ca_ends_with_the_old_certificate() {
    let sandbox = with_leaf("/CN=Shop", "");
    let script = "classvault keygen new
        classvault handover --name shop --to new/signer.crt -o handover --sign-key leaf.key --sign-cert leaf.crt
        classvault pack shop.jar -o a.vault --no-encrypt --handover handover --sign-key new/signer.key --sign-cert new/signer.crt";
    shell(&sandbox, script).succeeds();
    sandbox.classvault(VERIFY).succeeds();
    days_later(&sandbox, 100, VERIFY).fails(3, "has expired");
}
