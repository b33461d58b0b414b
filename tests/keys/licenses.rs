//! Who may issue a licence, what it opens, and what it tells the application.

use std::process::Command;

use classvault::security::pem_blocks;
use classvault_providers::vault::License;
use classvault_test_support::{Jdk, Run, Sandbox};

use crate::fixture::{publisher, signed_by};

const PACK: &str = "pack shop.jar -o shop.vault --reader shop/reader.pub";
const ISSUE: &str = "license --key shop/reader.key --for ada/reader.pub -o license";
const VERIFY: &str = "verify shop.vault --key ada/reader.key --license license";

fn licensed(options: &str) -> Sandbox {
    let sandbox = publisher(&["shop", "ada", "other"]);
    signed_by(&sandbox, "shop", PACK).succeeds();
    signed_by(&sandbox, "shop", &format!("{ISSUE} {options}")).succeeds();
    sandbox
}

fn verify(sandbox: &Sandbox) -> Command {
    sandbox.classvault(&format!("{VERIFY} --trust shop/signer.crt"))
}

#[test]
fn the_application_reads_its_claims_on_each_jdk() {
    let mut sandbox = licensed("");
    let mut issue = signed_by(
        &sandbox,
        "shop",
        &format!("{ISSUE} --expires 30d --claim seats=5"),
    );
    issue.args(["--claim", "to= A\\b\nclaim.x=y"]).succeeds();
    sandbox.write(
        "fake/META-INF/classvault-license.properties",
        "claim.seats=500",
    );
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let run = "run --trust shop/signer.crt --key ada/reader.key --license license --class-path fake shop.vault";
        assert_eq!(
            sandbox.classvault(run).succeeds(),
            "{seats=5, to= A\\b\nclaim.x=y} ends\n"
        );
    }
    assert!(
        sandbox
            .classvault("inspect license")
            .succeeds()
            .contains("claim  seats=5")
    );
}

#[test]
fn a_module_reads_its_claims_and_unpack_leaves_them_out() {
    let sandbox = licensed("--claim seats=5");
    let pack = PACK.replace("shop.jar", "--module-path shop.jar --module shop/shop.Main");
    signed_by(&sandbox, "shop", &pack).succeeds();
    let open = |command| {
        sandbox.classvault(&(VERIFY.replace("verify", command) + " --trust shop/signer.crt"))
    };
    assert_eq!(open("run").succeeds(), "{seats=5}\n");
    open("unpack -o out").succeeds();
    let entries = |jar| sandbox.tool("jar", "tf").arg(jar).succeeds();
    assert_eq!(entries("out/shop.jar"), entries("shop.jar"));
}

#[test]
fn a_foreign_licence_is_refused_in_plain_words() {
    let sandbox = licensed("");
    let with = |right, wrong| {
        sandbox.classvault(&(VERIFY.replace(right, wrong) + " --trust shop/signer.crt"))
    };
    with("ada/", "other/").fails(3, "give the key whose public half you sent");
    with("--license license", "").fails(3, "give its licence");
    with("--license license", "--license ada/reader.pub").fails(2, "is a reader's public key");
    signed_by(&sandbox, "shop", &ISSUE.replace("shop/", "other/")).succeeds();
    verify(&sandbox).fails(3, "is for another product");
    // Being trusted for one's own vaults is not enough.
    signed_by(&sandbox, "other", ISSUE).succeeds();
    verify(&sandbox)
        .args(["--trust", "other/signer.crt"])
        .fails(3, "who may not issue licences for shop");
    signed_by(
        &sandbox,
        "shop",
        &ISSUE.replace("-o license", "-o shop/reader.key"),
    )
    .fails(2, "exists");
}

#[test]
fn no_change_to_a_licence_goes_unnoticed() {
    let sandbox = licensed("--claim seats=5 --expires 30d");
    let original = pem_blocks(&sandbox.read("license"), "CLASSVAULT LICENSE")[0].to_vec();
    let as_file = |bytes: Vec<u8>| pem::encode(&pem::Pem::new("CLASSVAULT LICENSE", bytes));
    License::from_pem(as_file(original.clone()).as_bytes(), "a").unwrap();
    for at in 0..original.len() {
        let mut changed = original.clone();
        changed[at] ^= 1;
        License::from_pem(as_file(changed).as_bytes(), "a").unwrap_err();
    }
    let mut forged = original;
    let seats = forged.windows(5).position(|it| it == b"seats").unwrap();
    forged[seats + 9] = b'9';
    sandbox.write("license", as_file(forged));
    verify(&sandbox).fails(3, "has been changed or damaged");
}

#[test]
fn a_policy_lets_a_key_issue_licences_and_sign_no_code() {
    let sandbox = licensed("");
    signed_by(&sandbox, "other", ISSUE).succeeds();
    let policy =
        "[[signer]]\ncertificates = ['shop/signer.crt']\nlicense-issuers = ['other/signer.crt']";
    sandbox.write("policy.toml", policy);
    let mut verify = sandbox.classvault(&format!("{VERIFY} --trust policy.toml"));
    verify.succeeds();
    signed_by(&sandbox, "other", PACK).succeeds();
    verify.fails(3, "who is not trusted");
}

#[test]
fn a_new_product_key_shuts_out_even_an_extracted_one() {
    let sandbox = licensed("");
    signed_by(
        &sandbox,
        "shop",
        "pack shop.jar -o next.vault --reader other/reader.pub",
    )
    .succeeds();
    let next = VERIFY.replace("shop.vault", "next.vault") + " --trust shop/signer.crt";
    sandbox
        .classvault(&format!("{next} --key shop/reader.key"))
        .fails(3, "does not cover release");
    signed_by(&sandbox, "shop", &format!("{ISSUE} --key other/reader.key")).succeeds();
    sandbox.classvault(&next).succeeds();
    verify(&sandbox).succeeds();
}

#[test]
fn a_licence_from_a_successor_opens_earlier_releases_if_it_carries_the_handover() {
    let sandbox = licensed("");
    signed_by(
        &sandbox,
        "shop",
        "handover --to other/signer.crt --name shop -o handover",
    )
    .succeeds();
    signed_by(&sandbox, "other", &format!("{ISSUE} --handover handover")).succeeds();
    verify(&sandbox).succeeds();
}

#[cfg(feature = "test-token")]
#[test]
fn setting_the_clock_back_revives_no_licence() {
    use classvault_test_support::token::days_later;

    let sandbox = licensed("--expires 30d");
    let arguments = format!("{VERIFY} --trust shop/signer.crt");
    days_later(&sandbox, 29, &arguments).succeeds();
    verify(&sandbox).succeeds();
    days_later(&sandbox, 31, &arguments).fails(3, "ask the publisher of shop for a new licence");
    verify(&sandbox).fails(3, "this computer's clock has shown");
    // A new licence mends a clock that ran ahead by mistake, also beside the old one.
    let renew = ISSUE.replace("-o license", "-o renewed --expires 20d");
    signed_by(&sandbox, "shop", &renew).succeeds();
    verify(&sandbox).args(["--license", "renewed"]).succeeds();
    verify(&sandbox).fails(3, "expired at");
}

#[test]
fn a_launcher_tells_a_new_customer_what_to_send_and_finds_the_licence() {
    let sandbox = licensed("");
    std::fs::create_dir(sandbox.path("bin")).unwrap();
    sandbox
        .classvault("launcher shop.vault -o bin/app --embed --trust shop/signer.crt")
        .succeeds();
    let mut app = sandbox.command(sandbox.path("bin/app"));
    app.fails(
        3,
        "bin/app.pub to the publisher, and save the licence that you get as",
    );
    let sent = sandbox.read("bin/app.pub");
    app.fails(3, "this key has no licence");
    assert_eq!(sandbox.read("bin/app.pub"), sent);
    sandbox.write("bin/app.license", sandbox.read("license"));
    app.fails(3, "give the key whose public half you sent");
    let issue = "license --key shop/reader.key --for bin/app.pub --claim a=b -o bin/app.license";
    signed_by(&sandbox, "shop", issue).succeeds();
    sandbox.write("bin/app.vmoptions", "-javaagent:agent.jar");
    assert_eq!(app.succeeds(), "{a=b}\n");
}
