use std::fs;
use std::path::Path;

use aws_lc_rs::encoding::AsBigEndian;
use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use classvault::{Error, ErrorKind, Result};
use rcgen::{
    CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, KeyUsagePurpose,
};
use zeroize::Zeroizing;

use super::{PackingSecret, ReaderId, ReaderKey, to_pem};
use crate::atomic::{Access, AtomicFile, Batch, check_vacant};

type KeyFile = (&'static str, Zeroizing<String>, Access);

/// Writes a new signing identity (`signer.key`, `signer.crt`), its `packing.secret` and a reader key
/// (`reader.key`, `reader.pub`) into `folder`. `name` is the certificate's common name. Nothing is
/// overwritten, and a failure leaves none of them.
pub fn generate(folder: &Path, name: &str) -> Result<ReaderId> {
    let signer = signer(name).map_err(|error| {
        Error::new(
            ErrorKind::Usage,
            name,
            format_args!("cannot be certified: {error}"),
            "choose another name",
        )
    })?;
    let reader = ReaderKey::generate()?;
    write(folder, signer.iter().chain(&reader_files(&reader)))?;
    Ok(reader.public().id())
}

/// The same for the reader key alone.
pub fn generate_reader(folder: &Path) -> Result<ReaderId> {
    let reader = ReaderKey::generate()?;
    write(folder, &reader_files(&reader))?;
    Ok(reader.public().id())
}

/// Writes the public half of the reader key at `private` to `public`. If there is no such key, it
/// makes one first.
pub fn publish_reader(private: &Path, public: &Path) -> Result<()> {
    if !private.exists() {
        let [key, _] = ReaderKey::generate()?.to_pem();
        let mut batch = Batch::default();
        batch.add(AtomicFile::with(private, Access::Secret, key.as_bytes())?)?;
        batch.keep();
    }
    let text = ReaderKey::read(private)?.public().to_pem();
    AtomicFile::with(public, Access::Shared, text.as_bytes())?.replace()
}

/// Writes `packing.secret` into `folder`, unless it is there.
pub fn write_packing_secret(folder: &Path, secret: &PackingSecret) -> Result<()> {
    write(folder, &[secret_file(secret)])
}

fn reader_files(reader: &ReaderKey) -> [KeyFile; 2] {
    let [private, public] = reader.to_pem();
    [
        ("reader.key", private, Access::Secret),
        ("reader.pub", public, Access::Shared),
    ]
}

fn secret_file(secret: &PackingSecret) -> KeyFile {
    ("packing.secret", secret.to_pem(), Access::Secret)
}

fn write<'a>(folder: &Path, files: impl IntoIterator<Item = &'a KeyFile>) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    let mut ready = Vec::new();
    for (file_name, text, access) in files {
        let path = folder.join(file_name);
        check_vacant(&path)?;
        ready.push(AtomicFile::with(&path, *access, text.as_bytes())?);
    }
    let mut batch = Batch::default();
    ready.into_iter().try_for_each(|file| batch.add(file))?;
    batch.keep();
    Ok(())
}

/// An Ed25519 key, its self-signed code-signing certificate, and the packing secret that follows from it.
fn signer(name: &str) -> Result<[KeyFile; 3], Box<dyn std::error::Error>> {
    let pair = SelfSigner(Ed25519KeyPair::generate()?);
    // OpenSSL 3.0 and the JDK's older releases read only the first version of PKCS#8.
    let key = to_pem("PRIVATE KEY", pair.0.to_pkcs8v1()?.as_ref());
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, name);
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::CodeSigning];
    params.not_before = std::time::SystemTime::now().into();
    let certificate = params.self_signed(&pair)?;
    let secret = PackingSecret::from_raw_key(pair.0.seed()?.as_be_bytes()?.as_ref());
    Ok([
        ("signer.key", key, Access::Secret),
        (
            "signer.crt",
            to_pem("CERTIFICATE", certificate.der()),
            Access::Shared,
        ),
        secret_file(&secret),
    ])
}

/// Signs for rcgen, whose own key type keeps a copy that it never wipes.
struct SelfSigner(Ed25519KeyPair);

impl rcgen::PublicKeyData for SelfSigner {
    fn der_bytes(&self) -> &[u8] {
        self.0.public_key().as_ref()
    }

    fn algorithm(&self) -> &'static rcgen::SignatureAlgorithm {
        &rcgen::PKCS_ED25519
    }
}

impl rcgen::SigningKey for SelfSigner {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        let signature = self.0.try_sign(message);
        let signature = signature.map_err(|_| rcgen::Error::RemoteKeyError)?;
        Ok(signature.as_ref().to_vec())
    }
}
