//! The built-in transports keep the contract, and the S3 and Maven providers need only the public API.

use classvault::{Result, async_trait};
use classvault_providers::location::file_url;
use classvault_providers::remote::RemoteOptions;
use classvault_providers::transport::http::HttpTransport;
use classvault_providers::transport::{FileTransport, Reply, Request, Transport, contract};
use classvault_test_support::Sandbox;

use crate::server::Server;

#[allow(dead_code, reason = "it only has to compile here")]
#[path = "../../providers/src/maven/mod.rs"]
mod maven;
#[allow(dead_code, reason = "it only has to compile here")]
#[path = "../../providers/src/transport/s3.rs"]
mod s3;

async fn check_over_http(transport: &dyn Transport, server: &Server) -> Result<()> {
    let publish = async |bytes: &[u8]| drop(server.put("a", bytes.to_vec()));
    contract::check(transport, &server.url("a"), &server.url("b"), publish).await
}

fn http() -> HttpTransport {
    HttpTransport::new(&RemoteOptions {
        system_proxies: false,
        ..RemoteOptions::default()
    })
}

#[tokio::test]
async fn files_and_http_keep_the_contract() {
    let (sandbox, server) = (Sandbox::default(), Server::start());
    let [url, absent] = ["a", "b"].map(|name| file_url(&sandbox.path(name)).unwrap());
    let publish = async |bytes: &[u8]| drop(sandbox.write("a", bytes));
    contract::check(&FileTransport, &url, &absent, publish)
        .await
        .unwrap();
    check_over_http(&http(), &server).await.unwrap();
    server.script(|_, reply| reply.ignore_range());
    check_over_http(&http(), &server).await.unwrap();
}

#[tokio::test]
async fn the_contract_finds_a_transport_that_is_a_byte_off() {
    struct Late(HttpTransport);

    #[async_trait]
    impl Transport for Late {
        async fn get(&self, request: &Request) -> Result<Reply> {
            let mut late = request.clone();
            (late.start, late.end) = (late.start + 1, None);
            self.0.get(&late).await
        }
    }
    let breach = check_over_http(&Late(http()), &Server::start()).await;
    assert!(
        breach
            .unwrap_err()
            .to_string()
            .contains("breaks the contract")
    );
}
