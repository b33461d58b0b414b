//! Licences, hand-overs and tokens, from Java.

use std::fs;

use classvault_test_support::{Run, Sandbox};

use crate::fixture::{Files, example_key};
use crate::host::Host;

#[test]
fn a_host_opens_a_licensed_plugin_and_follows_it_to_a_new_key() {
    let sandbox = Sandbox::default();
    let old = ["key", "crt"].map(|it| fs::read(example_key(&format!("signer.{it}"))).unwrap());
    sandbox.write("old", old.concat());
    sandbox.write(
        "host.toml",
        "license = ['license']\nkey-command = 'cat ada/reader.key'",
    );
    for text in ["one", "two"] {
        sandbox.write(format!("{text}.jar"), Files::greeter(text).jar());
    }
    let (old, new) = (
        "--sign-key old --sign-cert old",
        "--sign-key new/signer.key --sign-cert new/signer.crt",
    );
    let pack = "pack --name greeter --reader new/reader.pub";
    for arguments in [
        "keygen new",
        "keygen ada --reader-only",
        &format!("license --key new/reader.key --for ada/reader.pub -o license {old}"),
        &format!("handover --to new/signer.crt --name greeter -o handover {old}"),
        &format!("{pack} one.jar -o 1.vault {old}"),
        &format!("{pack} two.jar -o 2.vault {new} --handover handover"),
        &format!("{pack} one.jar -o 3.vault {old}"),
    ] {
        sandbox.classvault(arguments).succeeds();
    }
    let mut host = Host::start(&sandbox, "config=host.toml");
    host.says("load 1.vault", "greeter");
    host.says("greet", "one");
    host.says("reload-from greeter 2.vault", "ok");
    host.says("greet", "two");
    host.refuses("reload-from greeter 3.vault", "", "has handed greeter over");
    host.says("greet", "two");
}

#[cfg(feature = "test-token")]
#[test]
fn the_packer_signs_from_a_token_and_through_a_command() {
    use classvault_test_support::project;
    use classvault_test_support::token::{certify, set_up, shell, timestamp_authority, token_key};

    use crate::fixture::LIBRARY;

    let sandbox = Sandbox::default();
    set_up(&sandbox);
    let uri = token_key(&sandbox, "key", "EC:prime256v1");
    certify(&sandbox, "key", "/CN=Shop", "");
    let authority = timestamp_authority(&sandbox);
    sandbox.compile(
        &project("tests/plugins/token"),
        8,
        std::slice::from_ref(&LIBRARY),
        "classes",
    );
    let script = format!(
        "classvault keygen keys >&2
         classvault license --key keys/reader.key --for key.pub --claim a=b -o license --sign-key {uri} --sign-cert key.crt >&2
         java -cp '{}:classes' FromToken {uri} {authority}",
        LIBRARY.display()
    );
    assert_eq!(shell(&sandbox, &script).succeeds(), "{a=b}\n");
    let report = sandbox
        .classvault("inspect token.vault --trust key.crt")
        .succeeds();
    assert!(report.contains("by CN=Stamps"), "{report}");
    sandbox
        .classvault("verify command.vault --trust ca.crt")
        .succeeds();
}
