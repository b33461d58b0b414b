//! Keys from outside the crates: a signing key that cannot be exported, and a provider of reader keys.

use std::sync::{Arc, Mutex};

use classvault::security::{Certificate, Trust};
use classvault::{ErrorKind, Result, Url, async_trait};
use classvault_providers::keys::{KeyProvider, Keyring, SigningKey};
use classvault_providers::transport::MemoryFile;
use classvault_providers::vault::{FileStore, IndexKey, KeyRequest, Vault, VaultWriter};
use classvault_test_support::Sandbox;
use pollster::block_on;

use crate::fixture::{READER, SIGNER, bytes_of, open, signed_header, writer};
use crate::second_reader::parse;

/// It only signs, and notes the length of each message.
#[derive(Default)]
struct Token {
    asked: Mutex<Vec<usize>>,
    is_broken: bool,
}

impl SigningKey for Token {
    fn chain(&self) -> &[Certificate] {
        SIGNER.chain()
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        self.asked.lock().unwrap().push(message.len());
        SIGNER.sign(if self.is_broken { b"" } else { message })
    }
}

fn one_file<'a>() -> VaultWriter<'a> {
    writer(&[vec![("a".into(), vec![1; 100])]])
}

#[test]
fn a_token_signs_once_and_keeps_the_chunks_by_way_of_the_packing_secret() {
    let (token, sandbox) = (Token::default(), Sandbox::default());
    let broken = Token {
        is_broken: true,
        ..Token::default()
    };
    let refusal = |writer: &VaultWriter| {
        let error = writer
            .write(&sandbox.path("a.vault"), |_, _| ())
            .unwrap_err();
        assert!(!sandbox.path("a.vault").exists());
        error.to_string()
    };
    let mut writer = one_file();
    let from_file = bytes_of(&writer);
    writer.identity = &token;
    assert!(refusal(&writer).contains("no packing secret"));

    writer.packing_secret = SIGNER.packing_secret().unwrap();
    let from_token = bytes_of(&writer);
    assert_eq!(*token.asked.lock().unwrap(), [55]);
    assert_eq!(
        parse(&from_file).blocks[1..],
        parse(&from_token).blocks[1..]
    );
    open(&from_token).unwrap();

    writer.identity = &broken;
    assert!(refusal(&writer).contains("does not match the signature"));
}

/// It notes the name of each vault that it is asked about.
struct KeyService(Arc<Mutex<Vec<String>>>);

#[async_trait]
impl KeyProvider for KeyService {
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        let name = request.signed_header().header().name.clone();
        self.0.lock().unwrap().push(name);
        READER.open_slot(request).await
    }
}

struct WrongKey;

#[async_trait]
impl KeyProvider for WrongKey {
    async fn open_slot(&self, _: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        Ok(IndexKey::from_bytes(&[0; 32]))
    }
}

#[test]
fn a_provider_is_asked_only_for_a_trusted_signer_and_its_answer_is_checked() {
    let vault = bytes_of(&one_file());
    let file = Arc::new(MemoryFile::new(
        Url::parse("memory:/a").unwrap(),
        vault.clone(),
    ));
    let (asked, mut keys, mut trust) = (Arc::default(), Keyring::default(), Trust::default());
    let refusal = |trust: &Trust, keys: &Keyring| {
        block_on(Vault::from_file(file.clone(), trust, keys))
            .err()
            .map(|error| error.kind())
    };
    trust.pin(SIGNER.certificate().clone());
    keys.add_provider(WrongKey);
    assert_eq!(refusal(&trust, &keys), Some(ErrorKind::WrongKey));

    keys.add_provider(KeyService(Arc::clone(&asked)));
    assert_eq!(
        refusal(&Trust::default(), &keys),
        Some(ErrorKind::Untrusted)
    );
    let store = Arc::new(FileStore(file.clone()));
    block_on(Vault::list(&signed_header(&vault), store, &keys)).unwrap_err();
    assert_eq!(refusal(&trust, &keys), None);
    assert_eq!(*asked.lock().unwrap(), ["test"]);
}
