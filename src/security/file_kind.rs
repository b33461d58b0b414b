//! What a file of the wrong kind really is.

use std::fmt;

use der::Decode;
use dsa::pkcs8::PrivateKeyInfoRef;
use memchr::memmem;
use x509_cert::spki::SubjectPublicKeyInfoRef;

use super::{Certificate, pem_blocks};
use crate::{Error, ErrorKind};

/// The DER of the identifier of X25519 (RFC 8410), the algorithm of readers' keys.
const X25519: &[u8] = b"\x06\x03\x2b\x65\x6e";
/// How a `PFX` goes on after its length: version 3, then a sequence (RFC 7292).
const PKCS12_START: &[u8] = b"\x02\x01\x03\x30";

/// How a private key in DER goes on, as `openssl pkey` writes RSA (RFC 8017) and EC (RFC 5915).
const BARE_KEY_STARTS: [&[u8]; 2] = [b"\x02\x01\x00\x02", b"\x02\x01\x01\x04"];

/// Says what a file is, when it is not what an option needs. `remedy` says what is needed.
pub fn wrong_file(origin: impl fmt::Display, bytes: &[u8], remedy: impl fmt::Display) -> Error {
    let cause = format!("is {}", FileKind::of(bytes));
    Error::new(ErrorKind::Usage, origin, cause, remedy)
}

/// The kinds of file that are easily taken for one another. It displays with an article.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "`Display` describes each")]
pub enum FileKind {
    Archive,
    Certificate,
    CertificateBundle,
    CertificateRequest,
    DamagedPem,
    DerKey,
    Empty,
    EncryptedKey,
    Handover,
    JksKeystore,
    Keystore,
    LegacyEncryptedKey,
    License,
    PackingSecret,
    PublicKey,
    ReaderKey,
    ReaderPublicKey,
    SigningKey,
    SshKey,
    TraditionalKey,
    Utf16Text,
    Vault,
    WebPage,
    OtherText,
    OtherData,
}

const BY_START: [(&[u8], FileKind); 9] = [
    (b"\x89CVAULT\n", FileKind::Vault),
    (b"PK\x03\x04", FileKind::Archive),
    (b"\xfe\xed\xfe\xed", FileKind::JksKeystore),
    (b"\xce\xce\xce\xce", FileKind::JksKeystore),
    (b"\xff\xfe", FileKind::Utf16Text),
    (b"\xfe\xff", FileKind::Utf16Text),
    (b"ssh-", FileKind::SshKey),
    (b"<!", FileKind::WebPage),
    (b"<html", FileKind::WebPage),
];

const BY_MARKER: [(&str, FileKind); 11] = [
    ("BEGIN CLASSVAULT HANDOVER-", FileKind::Handover),
    ("BEGIN CLASSVAULT LICENSE-", FileKind::License),
    ("BEGIN CLASSVAULT PACKING SECRET-", FileKind::PackingSecret),
    ("Proc-Type: 4,ENCRYPTED", FileKind::LegacyEncryptedKey),
    ("BEGIN ENCRYPTED PRIVATE KEY-", FileKind::EncryptedKey),
    ("BEGIN OPENSSH PRIVATE KEY-", FileKind::SshKey),
    ("BEGIN RSA PRIVATE KEY-", FileKind::TraditionalKey),
    ("BEGIN EC PRIVATE KEY-", FileKind::TraditionalKey),
    ("BEGIN PKCS7-", FileKind::CertificateBundle),
    ("CERTIFICATE REQUEST-", FileKind::CertificateRequest),
    ("-----BEGIN ", FileKind::DamagedPem),
];

impl FileKind {
    /// Tells a file's kind from its content.
    pub fn of(bytes: &[u8]) -> Self {
        let has = |bytes: &[u8], part: &[u8]| memmem::find(bytes, part).is_some();
        let start = |bytes: &[u8], part: &[u8]| has(&bytes[..bytes.len().min(16)], part);
        let key = |label, reader, other| {
            let blocks = pem_blocks(bytes, label);
            Some(if start(blocks.first()?, X25519) {
                reader
            } else {
                other
            })
        };
        let found = BY_START.iter().find(|(magic, _)| bytes.starts_with(magic));
        let found = (found.map(|(_, kind)| *kind))
            .or_else(|| key("PRIVATE KEY", Self::ReaderKey, Self::SigningKey))
            .or_else(|| key("PUBLIC KEY", Self::ReaderPublicKey, Self::PublicKey));
        let marked = || BY_MARKER.iter().find(|(it, _)| has(bytes, it.as_bytes()));
        if let Some(kind) = found {
            kind
        } else if !pem_blocks(bytes, "CERTIFICATE").is_empty()
            || Certificate::from_der(bytes).is_ok()
        {
            Self::Certificate
        } else if let Some((_, kind)) = marked() {
            *kind
        } else if bytes.starts_with(b"\x30") && start(bytes, PKCS12_START) {
            Self::Keystore
        } else if PrivateKeyInfoRef::from_der(bytes).is_ok()
            || SubjectPublicKeyInfoRef::from_der(bytes).is_ok()
            || (bytes.starts_with(b"\x30") && BARE_KEY_STARTS.iter().any(|it| start(bytes, it)))
        {
            Self::DerKey
        } else if bytes.trim_ascii().is_empty() {
            Self::Empty
        } else if str::from_utf8(bytes).is_ok() {
            Self::OtherText
        } else {
            Self::OtherData
        }
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Archive => "a JAR or ZIP archive",
            Self::Certificate => "a certificate",
            Self::CertificateBundle => "a PKCS#7 bundle (openssl pkcs7 -print_certs converts it)",
            Self::CertificateRequest => "a certificate request",
            Self::DamagedPem => "a PEM file that is damaged or of an unknown kind",
            Self::DerKey => "a key in DER form",
            Self::Empty => "empty",
            Self::EncryptedKey => "an encrypted private key",
            Self::Handover => "a hand-over",
            Self::JksKeystore => "a JKS or JCEKS keystore",
            Self::LegacyEncryptedKey => {
                "a private key under OpenSSL's old encryption (openssl pkcs8 -topk8 converts it)"
            }
            Self::License => "a licence",
            Self::PackingSecret => "a packing secret",
            Self::Keystore => "a PKCS#12 keystore",
            Self::PublicKey => "a signer's bare public key",
            Self::ReaderKey => "a reader's private key",
            Self::ReaderPublicKey => "a reader's public key",
            Self::SigningKey => "a private signing key",
            Self::SshKey => "an SSH key",
            Self::TraditionalKey => "an RSA or EC private key",
            Self::Utf16Text => "UTF-16 text that cannot be read here",
            Self::Vault => "a vault",
            Self::WebPage => "a web page",
            Self::OtherText => "text with no key or certificate in it",
            Self::OtherData => "neither a key nor a readable certificate",
        })
    }
}
