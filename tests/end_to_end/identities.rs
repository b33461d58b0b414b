//! Signing keys from keytool, and the kinds of reader.

use classvault_test_support::{Run, Sandbox, project};

use crate::fixture::{with_jar, with_vault};

fn keytool(sandbox: &Sandbox, arguments: &str) {
    sandbox
        .tool(
            "keytool",
            &format!(
                "-J-XX:TieredStopAtLevel=1 -keystore store.p12 -storepass password {arguments}"
            ),
        )
        .succeeds();
}

#[test]
fn each_kind_of_key_in_a_keystore_signs() {
    let sandbox = with_jar();
    sandbox.write("password", "password\r\n");
    let pack = |options: &str| {
        sandbox.classvault(&format!(
            "pack app-1.2.jar -o a.vault --no-encrypt --keystore store.p12 {options}"
        ))
    };
    for (alias, algorithm) in [
        ("rsa", "RSA -keysize 2048"),
        ("p256", "EC -groupname secp256r1"),
        ("p384", "EC -groupname secp384r1"),
        ("p521", "EC -groupname secp521r1"),
        ("ed", "Ed25519"),
    ] {
        keytool(
            &sandbox,
            &format!("-genkeypair -alias {alias} -dname CN={alias} -keyalg {algorithm}"),
        );
        keytool(
            &sandbox,
            &format!("-exportcert -alias {alias} -file {alias}.der"),
        );
        let mut encrypted = sandbox.classvault(
            "pack app-1.2.jar -o a.vault --keystore store.p12 --keystore-password-file password",
        );
        encrypted
            .args(["--alias", &alias.to_uppercase(), "--reader"])
            .arg(project("keys-example/reader.pub"))
            .succeeds();
        assert_eq!(
            sandbox
                .open("run", &format!("a.vault --trust {alias}.der"))
                .succeeds(),
            "hello\n"
        );
    }

    let from_environment = |options, password| {
        let mut command = pack(options);
        command.env("CLASSVAULT_KEYSTORE_PASSWORD", password);
        command
    };
    from_environment("--alias ed", "password").succeeds();
    from_environment("", "password").fails(2, "has the keys ed, p256, p384, p521, rsa; name one");
    from_environment("--alias ed", "wrong").fails(2, "password");
    pack("--alias ed").fails(2, "needs its password");
    keytool(
        &sandbox,
        "-genkeypair -alias weak -dname CN=weak -keyalg RSA -keysize 1024",
    );
    from_environment("--alias weak", "password").fails(2, "RSA key of 2048 to 8192 bits");
}

#[test]
fn a_key_must_match_its_certificate() {
    let sandbox = with_jar();
    for keys in ["a", "b"] {
        sandbox.classvault("keygen").arg(keys).succeeds();
    }
    sandbox
        .classvault("pack app-1.2.jar -o a.vault --no-encrypt --sign-key a/signer.key --sign-cert b/signer.crt")
        .fails(2, "is not the key of the first certificate");
}

#[test]
fn each_of_several_readers_opens_the_vault() {
    let sandbox = with_vault();
    sandbox.classvault("keygen second").succeeds();
    sandbox
        .pack("app-1.2.jar -o app.vault --reader second/reader.pub")
        .succeeds();
    assert_eq!(sandbox.open("run", "app.vault").succeeds(), "hello\n");
    let mut second = sandbox.classvault("run app.vault --trust");
    second.arg(project("keys-example/signer.crt"));
    second.env(
        "CLASSVAULT_KEY",
        String::from_utf8(sandbox.read("second/reader.key")).unwrap(),
    );
    assert_eq!(second.succeeds(), "hello\n");
}

#[test]
fn a_passphrase_opens_the_vault_from_a_file_a_pipe_or_the_environment() {
    let sandbox = with_jar();
    sandbox.classvault("keygen k").succeeds();
    sandbox.write("right", "open sesame\n");
    sandbox.write("wrong", "open barley\n");
    sandbox.classvault("pack app-1.2.jar -o a.vault --sign-key k/signer.key --sign-cert k/signer.crt --passphrase-file right").succeeds();
    let run =
        |options: &str| sandbox.classvault(&format!("run a.vault --trust k/signer.crt {options}"));

    assert_eq!(run("--passphrase-file right").succeeds(), "hello\n");
    assert_eq!(
        run("")
            .env("CLASSVAULT_PASSPHRASE", "open sesame")
            .succeeds(),
        "hello\n"
    );
    let mut piped = run("--passphrase-file /dev/stdin").start();
    piped.send("open sesame");
    assert_eq!(piped.finish().stdout, "hello\n");
    run("--passphrase-file wrong").fails(3, "the passphrase is wrong");
    run("").fails(3, "is encrypted with a passphrase");
}

#[test]
fn every_key_in_a_file_counts() {
    let sandbox = with_jar();
    let p256 = |name| std::fs::read(project("tests/format-2").join(name)).unwrap();
    for keys in ["a", "b", "stranger"] {
        sandbox.classvault("keygen").arg(keys).succeeds();
    }
    let public = [
        sandbox.read("a/reader.pub"),
        sandbox.read("b/reader.pub"),
        p256("p256.pub"),
    ];
    sandbox.write("all.pub", public.concat());
    sandbox
        .pack("app-1.2.jar -o a.vault --reader all.pub")
        .succeeds();
    let run = |options: &str| {
        let mut run = sandbox.classvault(&format!("run a.vault {options} --trust"));
        run.arg(project("keys-example/signer.crt"));
        run
    };
    let stranger = sandbox.read("stranger/reader.key");
    let both = |last: Vec<u8>| String::from_utf8([stranger.clone(), last].concat()).unwrap();
    sandbox.write("both.key", both(sandbox.read("b/reader.key")));
    assert_eq!(run("--key both.key").succeeds(), "hello\n");
    assert_eq!(
        run("")
            .env("CLASSVAULT_KEY", both(p256("p256.key")))
            .succeeds(),
        "hello\n"
    );

    run("--key stranger/reader.key").fails(3, "whether this key still has access");
    run("")
        .env("CLASSVAULT_KEY", "b/reader.key")
        .fails(2, "holds a file's path");
    let not_a_reader = "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n";
    sandbox.write("all.pub", [public.concat(), not_a_reader.into()].concat());
    sandbox
        .pack("app-1.2.jar -o a.vault --reader all.pub")
        .fails(2, "key 4 of its 4");
}
