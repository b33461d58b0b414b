//! A real nginx, with TLS and HTTP/2.

use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};

use classvault::security::Certificate;
use classvault::{ErrorKind, Url};
use classvault_providers::remote::FetchMode::{self, Background, First, Lazy};
use classvault_test_support::{Run, Running, Sandbox};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::fixture::{App, Client, PART_BYTES, assert_error, eventually, part, read};
use crate::server::{Fault, Server};

/// Ports that were free a moment ago, for servers that cannot pick their own. They lie below the
/// range that the system hands out, so that no other test is given one meanwhile.
pub fn free_ports<const N: usize>() -> [u16; N] {
    let mut taken = std::iter::repeat_with(|| fastrand::u16(12_000..22_000))
        .filter_map(|port| TcpListener::bind(("127.0.0.1", port)).ok());
    let listeners = [(); N].map(|()| taken.next().unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

struct Nginx {
    process: Option<Running>,
    sandbox: Sandbox,
    /// Plain, TLS, and TLS that wants a client certificate.
    ports: [u16; 3],
}

impl Nginx {
    fn serving(app: &App) -> Self {
        Self::with_certificates(app, |_| ())
    }

    fn with_certificates(app: &App, change: impl FnOnce(&Sandbox)) -> Self {
        let (sandbox, ports) = (Sandbox::default(), free_ports());
        write_certificates(&sandbox);
        change(&sandbox);
        let [plain, tls, mutual] = ports;
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        sandbox.write("users", "me:{PLAIN}secret\n");
        sandbox.write(
            "nginx.conf",
            format!(
                "daemon off; master_process off; pid nginx.pid; events {{}}
                 http {{
                   {folders} root www;
                   log_format short '$server_protocol $status'; access_log access.log short;
                   ssl_certificate server.pem; ssl_certificate_key server.pem; ssl_protocols TLSv1.2 TLSv1.3;
                   server {{
                     listen 127.0.0.1:{plain}; listen 127.0.0.1:{tls} ssl http2;
                     location /private/ {{ alias www/; auth_basic x; auth_basic_user_file users; }}
                     location /whole/ {{ alias www/; max_ranges 0; }}
                     location = /up {{ return 302 https://127.0.0.1:{tls}/app.vault; }}
                     location = /down {{ return 302 http://127.0.0.1:{plain}/app.vault; }}
                   }}
                   server {{
                     listen 127.0.0.1:{mutual} ssl http2;
                     ssl_client_certificate ca.pem; ssl_verify_client on;
                   }}
                 }}"
            ),
        );
        let process = sandbox
            .command("nginx")
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(sandbox.path(""))
            .start();
        eventually("nginx's start", || {
            sandbox.path("nginx.pid").exists() && TcpStream::connect(("127.0.0.1", mutual)).is_ok()
        });
        let nginx = Self {
            process: Some(process),
            sandbox,
            ports,
        };
        nginx.publish(app);
        nginx
    }

    fn publish(&self, app: &App) {
        let upload = self.sandbox.write("www/upload", app.pack());
        fs::rename(upload, self.sandbox.path("www/app.vault")).unwrap();
    }

    fn url(&self, port: usize, path: &str) -> Url {
        let scheme = if port == PLAIN { "http" } else { "https" };
        Url::parse(&format!("{scheme}://127.0.0.1:{}/{path}", self.ports[port])).unwrap()
    }

    fn client(&self, mode: FetchMode) -> Client {
        let mut client = Client::new(mode);
        client.options.roots = Certificate::read_all(&self.sandbox.path("ca.pem")).unwrap();
        client
    }
}

const PLAIN: usize = 0;
const TLS: usize = 1;
const MUTUAL: usize = 2;

fn write_certificates(sandbox: &Sandbox) {
    let mut authority = CertificateParams::default();
    authority
        .distinguished_name
        .push(DnType::CommonName, "test authority");
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    sandbox.write("ca.pem", authority.pem());
    for name in ["server", "client"] {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new(["127.0.0.1".to_owned()])
            .unwrap()
            .signed_by(&key, &authority)
            .unwrap();
        sandbox.write(format!("{name}.crt"), certificate.pem());
        sandbox.write(format!("{name}.key"), key.serialize_pem());
        sandbox.write(
            format!("{name}.pem"),
            certificate.pem() + &key.serialize_pem(),
        );
    }
}

#[test]
fn cold_warm_update_and_outage_over_http2() {
    let old = App::of(20).starting_with([9]);
    let (new, mut nginx) = (old.changing(4), Nginx::serving(&old));
    let (url, client) = (nginx.url(TLS, "app.vault"), nginx.client(Background));
    let vault = fs::File::open(nginx.sandbox.path("www/app.vault")).unwrap();
    vault
        .set_modified(std::time::SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30))
        .unwrap();
    client.gets(&url, &old);
    assert_eq!(client.gets(&url, &old), 0);
    let log = || String::from_utf8(nginx.sandbox.read("access.log")).unwrap();
    eventually("the log", || log().ends_with("HTTP/2.0 304\n"));
    assert!(log().starts_with("HTTP/2.0 206\n"));

    let running = nginx.client(Lazy);
    let running = running.open(&url).unwrap();
    nginx.publish(&new);
    old.assert_part(&running, 19);
    assert_error(read(&running, &part(4)), ErrorKind::Replaced, "replaced");
    assert!(client.gets(&url, &new) < PART_BYTES as u64 + 10_000);

    nginx.publish(&old);
    client.open(&url).unwrap();
    assert!(
        client
            .take_notices()
            .last()
            .unwrap()
            .contains("rolled back")
    );
    nginx.process.take();
    client.gets(&url, &new);
    client.assert_notice("using the cached release 2");
}

#[test]
fn a_release_of_the_same_size_in_the_same_second_is_noticed() {
    let mut app = App::of(1);
    let nginx = Nginx::serving(&app);
    let (url, client) = (nginx.url(PLAIN, "app.vault"), nginx.client(First));
    for _release in 0..5 {
        client.gets(&url, &app);
        app.serial += 1;
        nginx.publish(&app);
    }
}

#[test]
fn it_may_ignore_ranges_and_redirect_up_but_never_down() {
    let app = App::of(6);
    let nginx = Nginx::serving(&app);
    nginx
        .client(Lazy)
        .gets(&nginx.url(TLS, "whole/app.vault"), &app);
    nginx.client(Lazy).gets(&nginx.url(PLAIN, "up"), &app);
    nginx.client(Lazy).refuses(
        &nginx.url(TLS, "down"),
        ErrorKind::Io,
        "from HTTPS to plain HTTP",
    );
}

#[test]
fn roots_client_certificates_and_logins() {
    let nginx = Nginx::serving(&App::runnable(1));
    let command = |name, port, rest: &str| {
        nginx
            .sandbox
            .open(name, &format!("{}{rest}", nginx.url(port, "")))
    };
    command("verify", TLS, "app.vault").fails(4, "TLS failed: no trusted CA");
    command("verify", TLS, "app.vault")
        .env("SSL_CERT_FILE", "ca.pem")
        .succeeds();
    command("verify", TLS, "app.vault --tls-roots client.crt")
        .env("SSL_CERT_FILE", "ca.pem")
        .fails(4, "TLS failed");
    command("verify", MUTUAL, "app.vault --tls-roots ca.pem").fails(4, "client certificate");
    command(
        "verify",
        MUTUAL,
        "app.vault --tls-roots ca.pem --client-cert client.pem",
    )
    .succeeds();
    command(
        "run",
        MUTUAL,
        "app.vault --tls-roots ca.pem --client-cert client.crt --client-key client.key",
    )
    .succeeds();
    // The file that --client-key names has the last word.
    let both = ["client.crt", "server.key"].map(|file| nginx.sandbox.read(file));
    nginx.sandbox.write("mixed.pem", both.concat());
    command(
        "verify",
        MUTUAL,
        "app.vault --tls-roots ca.pem --client-cert mixed.pem --client-key client.key",
    )
    .succeeds();
    command("verify", TLS, "private/app.vault --tls-roots ca.pem").fails(4, "401");
    command("verify", TLS, "private/app.vault --tls-roots ca.pem")
        .env("CLASSVAULT_CREDENTIALS", "basic me:secret")
        .succeeds();
}

#[test]
fn relative_roots_are_read_before_the_jvm_boots() {
    let nginx = Nginx::serving(&App::runnable(1));
    let (sandbox, front) = (&nginx.sandbox, Server::start());
    let secure = nginx.url(TLS, "app.vault").to_string();
    let roots = sandbox.path("roots/ca.pem");
    // By the time that HTTPS is needed, the relative path leads nowhere.
    front.script(move |_, reply| {
        let _ = fs::remove_file(&roots);
        reply.fail(302);
        reply.headers.push(("location", secure.clone()));
    });
    for (variable, path) in [("SSL_CERT_FILE", "roots/ca.pem"), ("SSL_CERT_DIR", "roots")] {
        sandbox.write("roots/ca.pem", sandbox.read("ca.pem"));
        let mut run = sandbox.open("run", &format!("{} -- Reads", front.url("app.vault")));
        assert_eq!(run.env(variable, path).succeeds(), "Reads\n");
    }
}

#[test]
fn https_goes_through_a_proxy_that_wants_a_login() {
    let (nginx, proxy) = (Nginx::serving(&App::of(2)), Server::start());
    let server = SocketAddr::from(([127, 0, 0, 1], nginx.ports[TLS]));
    proxy.script(
        move |request, reply| match request.header("proxy-authorization") {
            Some("Basic bWU6c2VjcmV0") => {
                (reply.status, reply.fault) = (200, Some(Fault::Tunnel(server)))
            }
            _ => reply.fail(407),
        },
    );
    let through = |login: &str| {
        let mut verify = nginx.sandbox.open(
            "verify",
            &format!("{} --tls-roots ca.pem", nginx.url(TLS, "app.vault")),
        );
        verify
            .env("https_proxy", format!("http://{login}@{}", proxy.address))
            .env("NO_PROXY", "other.test");
        verify
    };
    through("me:wrong").fails(4, "the proxy wants credentials");
    through("me:secret").succeeds();
    assert_eq!(proxy.take_log().len(), 2);
}

#[test]
fn a_self_signed_server_is_trusted_only_when_its_certificate_is_given() {
    for names in [
        "/CN=127.0.0.1",
        "/CN=x -addext subjectAltName=IP:127.0.0.1",
        "/CN=other.test",
    ] {
        let nginx = Nginx::with_certificates(&App::of(1), |sandbox| {
            let request = format!(
                "req -x509 -newkey ed25519 -nodes -keyout own.key -out own.crt -subj {names}"
            );
            sandbox
                .command("openssl")
                .args(request.split(' '))
                .succeeds();
            sandbox.write(
                "server.pem",
                ["own.crt", "own.key"].map(|it| sandbox.read(it)).concat(),
            );
        });
        let verify = |roots| {
            nginx.sandbox.open(
                "verify",
                &format!("{} --tls-roots {roots}", nginx.url(TLS, "app.vault")),
            )
        };
        verify("ca.pem").fails(4, "is self-signed and not trusted");
        if names.contains("other") {
            verify("own.crt").fails(4, "not valid for name");
        } else {
            verify("own.crt").succeeds();
        }
    }
}
