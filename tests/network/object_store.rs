//! A real S3-compatible store, SeaweedFS, with presigned URLs and with `s3:` ones.

use aws_lc_rs::hmac;
use classvault::{Bytes, ErrorKind, Url};
use classvault_providers::remote::FetchMode::{Background, Lazy};
use classvault_test_support::manual::Reader;
use classvault_test_support::{Run, Running, Sandbox, zip};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use crate::fixture::{App, Client, PART_BYTES, eventually, part};
use crate::nginx::free_ports;

const IDENTITIES: &str = r#"{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write"],
    "credentials": [{"accessKey": "test", "secretKey": "secret"}]}]}"#;

struct Store {
    process: Option<Running>,
    sandbox: Sandbox,
    port: u16,
}

impl Store {
    fn start() -> Self {
        let (sandbox, ports) = (Sandbox::default(), free_ports::<8>());
        sandbox.write("s3.json", IDENTITIES);
        let mut weed = sandbox.command("weed");
        weed.arg("server").args(
            "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -dir=. -master.peers=none \
             -master.volumeSizeLimitMB=16 -volume.minFreeSpace=0 -filer.localSocket=filer.sock \
             -s3 -s3.config=s3.json -s3.localSocket=s3.sock -s3.port.iceberg=0 -s3.iam=false"
                .split_whitespace(),
        );
        for (part, ports) in ["s3", "master", "volume", "filer"]
            .iter()
            .zip(ports.chunks(2))
        {
            weed.args([
                format!("-{part}.port={}", ports[0]),
                format!("-{part}.port.grpc={}", ports[1]),
            ]);
        }
        let store = Self {
            process: Some(weed.start()),
            sandbox,
            port: ports[0],
        };
        eventually("a bucket", || store.put("/apps", Bytes::new()));
        store
    }

    /// AWS Signature Version 4, in the query.
    fn presign(&self, method: &str, path: &str, seconds: u32) -> Url {
        let time = Timestamp::now().strftime("%Y%m%dT%H%M%SZ").to_string();
        let (scope, host) = (
            format!("{}/us-east-1/s3/aws4_request", &time[..8]),
            format!("127.0.0.1:{}", self.port),
        );
        let query = format!(
            "X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=test%2F{}&X-Amz-Date={time}\
             &X-Amz-Expires={seconds}&X-Amz-SignedHeaders=host",
            scope.replace('/', "%2F")
        );
        let request = Sha256::digest(format!(
            "{method}\n{path}\n{query}\nhost:{host}\n\nhost\nUNSIGNED-PAYLOAD"
        ));
        let message = format!(
            "AWS4-HMAC-SHA256\n{time}\n{scope}\n{}",
            hex::encode(request)
        );
        let signature =
            scope
                .split('/')
                .chain([&*message])
                .fold(b"AWS4secret".to_vec(), |key, text| {
                    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), text.as_bytes())
                        .as_ref()
                        .to_vec()
                });
        Url::parse(&format!(
            "http://{host}{path}?{query}&X-Amz-Signature={}",
            hex::encode(signature)
        ))
        .unwrap()
    }

    fn put(&self, path: &str, bytes: Bytes) -> bool {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()
            .unwrap();
        let reply = runtime.block_on(async {
            client
                .put(self.presign("PUT", path, 600))
                .body(bytes)
                .send()
                .await
        });
        reply.is_ok_and(|reply| reply.status().is_success())
    }

    fn publish(&self, app: &App) {
        let vault = app.pack();
        eventually("an upload", || self.put("/apps/app.vault", vault.clone()));
    }
}

#[test]
fn cold_warm_update_and_outage_with_presigned_urls() {
    let old = App::runnable(20).starting_with([9]);
    let (new, mut store) = (old.changing(4), Store::start());
    // Each start has a URL of its own.
    let [cold, warm, update, rollback, outage] =
        [601, 602, 603, 604, 605].map(|seconds| store.presign("GET", "/apps/app.vault", seconds));
    let client = Client::new(Background);
    store.publish(&old);
    client.gets(&cold, &old);
    Client::new(Lazy).gets(&cold, &old);
    assert_eq!(client.gets(&warm, &old), 0);
    assert_eq!(
        store
            .sandbox
            .open("run", &format!("{warm} -- 015.bin"))
            .succeeds(),
        old.printed(15) + "\n"
    );

    store.publish(&new);
    assert!(client.gets(&update, &new) < PART_BYTES as u64 + 10_000);
    let forged = Url::parse(&update.as_str().replace("Expires=603", "Expires=9999")).unwrap();
    assert!(
        !client
            .refuses(&forged, ErrorKind::Io, "403")
            .to_string()
            .contains("X-Amz")
    );
    store.publish(&old);
    client.gets(&rollback, &new);
    client.assert_notice("rolled back");
    store.process.take();
    client.gets(&outage, &new);
    client.assert_notice("using the cached release 2");
}

#[test]
fn s3_locations_are_signed_and_get_deltas_rollback_protection_and_offline_starts() {
    let old = App::runnable(20).starting_with([9]);
    let (new, mut store, client) = (old.changing(4), Store::start(), Sandbox::default());
    let endpoint = format!("http://127.0.0.1:{}", store.port);
    let open = |command, rest: &str| {
        let mut open = client.open(command, &format!("s3://apps/{rest}"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
            open.env_remove(name);
        }
        open.env("AWS_EC2_METADATA_DISABLED", "true")
            .env("AWS_ENDPOINT_URL", &endpoint);
        open
    };
    store.publish(&old);
    open("verify", "app.vault").fails(4, "no AWS credentials were found");
    let with_secret = |secret| {
        let mut verify = open("verify", "app.vault");
        verify
            .env("AWS_ACCESS_KEY_ID", "test")
            .env("AWS_SECRET_ACCESS_KEY", secret);
        verify
    };
    with_secret("wrong").fails(4, "403 Forbidden; check the AWS credentials");
    with_secret("secret").succeeds();

    let profile = "[shop]\r\naws_access_key_id = test\r\naws_secret_access_key = secret\r\n";
    client.write("home/.aws/credentials", profile);
    let run = |flags: &str, app: &App| {
        let mut run = open("run", &format!("app.vault --stats {flags} -- {}", part(4)));
        let outcome = run.env("AWS_PROFILE", "shop").outcome();
        assert_eq!(outcome.stdout, app.printed(4) + "\n", "{}", outcome.stderr);
        let fetched = outcome
            .stderr
            .rsplit(' ')
            .next()
            .unwrap()
            .trim()
            .parse::<usize>();
        (fetched.unwrap() / PART_BYTES, outcome.stderr)
    };
    assert_eq!(run("--fetch lazy", &old).0, 2);
    assert_eq!(run("--fetch first", &old).0, 18);
    assert!(run("", &old).1.ends_with("bytes fetched 0\n"));
    store.publish(&new);
    assert_eq!(run("", &new).0, 1);
    store.publish(&old);
    assert!(run("", &new).1.contains("rolled back"));

    eventually("an upload", || {
        store.put("/apps/a%20b%2Bc.vault", old.pack())
    });
    open("verify", "a%20b+c.vault")
        .env("AWS_PROFILE", "shop")
        .succeeds();
    open("verify", "absent.vault")
        .env("AWS_PROFILE", "shop")
        .fails(4, "s3://apps/absent.vault: the server answered 404");
    store.process.take();
    assert!(run("", &new).1.contains("using the cached release 2"));
    run("--offline", &new);
}

#[test]
fn the_guide_to_publishing_uploads_with_its_cache_header_and_goes_back() {
    let (store, sandbox) = (Store::start(), Sandbox::default());
    sandbox.classvault("keygen keys").succeeds();
    for public in ["signer.crt", "reader.pub"] {
        sandbox.write(public, sandbox.read(format!("keys/{public}")));
    }
    sandbox.write("good.jar", zip([("good.txt", "")]));
    sandbox.write("target/shop.jar", zip([("bad.txt", "")]));
    let keys = "--sign-key keys/signer.key --sign-cert signer.crt --reader reader.pub";
    let mut pack = sandbox.classvault(&format!("pack good.jar --name shop -o good.vault {keys}"));
    pack.succeeds();

    let endpoint = format!("http://127.0.0.1:{}", store.port);
    let key = String::from_utf8(sandbox.read("keys/signer.key")).unwrap();
    let mut reader = Reader::new(&sandbox);
    let output = reader
        .with_variable("SIGNER_KEY", &key)
        .with_variable("AWS_ACCESS_KEY_ID", "test")
        .with_variable("AWS_SECRET_ACCESS_KEY", "secret")
        .with_variable("AWS_EC2_METADATA_DISABLED", "true")
        .with_variable("AWS_ENDPOINT_URL_S3", &endpoint)
        // Debian's client is older than that variable.
        .replacing("aws s3", &format!("aws --endpoint-url {endpoint} s3"))
        .replacing("s3://releases", "s3://apps")
        .follow("docs/guides/publishing.md");
    assert!(output.contains("shop.vault: verified: shop"), "{output}");
    let ask = |line| reader.command(line).succeeds();
    let head = ask("aws s3api head-object --bucket apps --key shop.vault");
    assert!(head.contains(r#""CacheControl": "no-cache""#), "{head}");
    let listing = ask("classvault inspect s3://apps/shop.vault --key keys/reader.key --json");
    assert!(listing.contains("good.txt"), "{listing}");
}
