//! What a newcomer tries first gets an answer that leads to the next step.

use classvault_test_support::{Run, Sandbox};

use crate::fixture::{with_jar, with_vault};

#[test]
fn a_command_that_lacks_something_says_all_that_it_needs() {
    for (arguments, advice) in [
        ("", "classvault keygen keys\n"),
        ("app.vault", "use `classvault run`"),
        ("pack app.jar", "--sign-cert <FILE> --reader <FILE>"),
        ("pack app.jar -o app.vault", "`classvault keygen DIR` makes"),
    ] {
        let outcome = Sandbox::default().classvault(arguments).outcome();
        assert_eq!(outcome.code, Some(2));
        assert!(outcome.stderr.contains(advice), "{}", outcome.stderr);
    }
}

#[test]
fn a_missing_output_folder_is_named_as_the_cause() {
    let (sandbox, cause) = (with_vault(), "its folder does not exist");
    sandbox.pack("app-1.2.jar -o www/a.vault").fails(4, cause);
    let mut launcher = sandbox.open("launcher", "app.vault -o dist/app");
    launcher.fails(4, cause);
}

#[test]
fn a_launcher_tells_of_the_vault_that_must_be_shipped_with_it() {
    let sandbox = with_vault();
    for (flag, is_needed) in [("", true), ("--embed", false)] {
        let mut launcher = sandbox.open("launcher", &format!("app.vault -o app {flag}"));
        let made = launcher.succeeds();
        assert_eq!(made.contains("needs app.vault beside it"), is_needed);
    }
}

#[test]
fn a_reader_key_is_told_apart_from_a_signing_key() {
    let sandbox = with_jar();
    sandbox.classvault("keygen .").succeeds();
    let keys = "--sign-key reader.key --sign-cert signer.crt --reader reader.pub";
    let mut pack = sandbox.classvault(&format!("pack app-1.2.jar -o a.vault {keys}"));
    pack.fails(2, "give a signing key");
}
