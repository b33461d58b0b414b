use std::fs;
use std::path::Path;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use classvault::{Error, ErrorKind, Result};
use rcgen::{
    CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, KeyUsagePurpose,
};
use zeroize::Zeroizing;

use super::{ReaderId, ReaderKey, to_pem};
use crate::atomic::{Access, AtomicFile, Batch, check_vacant};

/// Writes a new signing identity (`signer.key`, `signer.crt`) and reader key (`reader.key`,
/// `reader.pub`) into `folder`. `name` is the certificate's common name. Nothing is overwritten,
/// and a failure leaves none of them.
pub fn generate(folder: &Path, name: &str) -> Result<ReaderId> {
    let (signer_key, certificate) = signer(name).map_err(|error| {
        Error::new(
            ErrorKind::Usage,
            name,
            format_args!("cannot be certified: {error}"),
            "choose another name",
        )
    })?;
    let reader = ReaderKey::generate()?;
    let [reader_key, reader_pub] = reader.to_pem();
    let files = [
        ("signer.key", signer_key, Access::Secret),
        ("signer.crt", certificate, Access::Shared),
        ("reader.key", reader_key, Access::Secret),
        ("reader.pub", reader_pub, Access::Shared),
    ];
    fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    let mut ready = Vec::new();
    for (file_name, text, access) in &files {
        let path = folder.join(file_name);
        check_vacant(&path)?;
        ready.push(AtomicFile::with(&path, *access, text.as_bytes())?);
    }
    let mut batch = Batch::default();
    ready.into_iter().try_for_each(|file| batch.add(file))?;
    batch.keep();
    Ok(reader.public().id())
}

/// An Ed25519 key and its self-signed code-signing certificate, as PEM.
fn signer(
    name: &str,
) -> Result<(Zeroizing<String>, Zeroizing<String>), Box<dyn std::error::Error>> {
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
    Ok((key, to_pem("CERTIFICATE", certificate.der())))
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
