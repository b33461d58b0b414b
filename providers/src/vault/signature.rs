//! The signature section: the signature, and the room for what is attached after signing.

use classvault::security::{KeyAlgorithm, Signer};
use classvault::{Bytes, Error, ErrorKind, Result};
use sha2::{Digest, Sha256};

use super::Attachment;
use super::header::Format;
use super::wire::{self, Parsed};
use crate::keys::{SigningKey, unusable_algorithm};

/// The signature's length and the count of attachments.
const FRAMING_BYTES: usize = 8;

type MakeAttachments<'a> = dyn Fn(&[u8]) -> Result<Vec<Attachment>> + Send + Sync + 'a;

/// What a writer attaches once it has signed.
pub struct Attachments<'a> {
    /// The bytes kept free for them, 8 for each and their bodies. The size is signed, so that every
    /// copy of a release has its blocks in the same places.
    pub room: usize,
    /// Makes them, given the signature.
    pub make: Box<MakeAttachments<'a>>,
}

impl Default for Attachments<'_> {
    fn default() -> Self {
        Self {
            room: 0,
            make: Box::new(|_| Ok(Vec::new())),
        }
    }
}

#[derive(Clone)]
pub(super) struct SignatureSection {
    pub(super) signature: Bytes,
    pub(super) attachments: Vec<Attachment>,
}

impl SignatureSection {
    pub(super) fn parse(section: &Bytes, format: Format) -> Parsed<Self> {
        if format == Format::One {
            return Ok(Self {
                signature: section.clone(),
                attachments: Vec::new(),
            });
        }
        let input = &mut &section[..];
        let signature = section.slice_ref(wire::bytes(input)?);
        let attachments = Attachment::parse_all(input)?;
        let is_blank = input.iter().all(|byte| *byte == 0);
        wire::ensure(is_blank, "bytes follow the last attachment")?;
        Ok(Self {
            signature,
            attachments,
        })
    }

    /// The section's length, which is settled without asking the key to sign.
    pub(super) fn length(key: &dyn SigningKey, attachments: &Attachments<'_>) -> Result<usize> {
        let certificate = key.chain().first();
        let signature = match certificate.and_then(KeyAlgorithm::of) {
            Some(KeyAlgorithm::Ed25519 | KeyAlgorithm::P256) => 64,
            Some(KeyAlgorithm::P384) => 96,
            Some(KeyAlgorithm::P521) => 132,
            // The public key holds the modulus, which is as long as a signature.
            Some(KeyAlgorithm::Rsa) => key.chain()[0].public_key().len(),
            None => return Err(unusable_algorithm("the signer's certificate")),
        };
        Ok(attachments.room.saturating_add(FRAMING_BYTES + signature))
    }

    /// Signs a prologue and header, and gives the section of `length` bytes that follows them.
    pub(super) fn sign(
        signed: &[u8],
        key: &dyn SigningKey,
        attachments: &Attachments<'_>,
        length: usize,
    ) -> Result<Vec<u8>> {
        let failure = |cause, remedy| Error::new(ErrorKind::Usage, &key.chain()[0], cause, remedy);
        let signature = sign_checked(key, &signed_message(signed, Format::Two))?;
        let mut section = Vec::new();
        wire::put_bytes(&mut section, &signature);
        Attachment::write_all(&(attachments.make)(&signature)?, &mut section);
        if section.len() > length {
            return Err(failure(
                "has attachments that do not fit beside its signature",
                "keep more room for them",
            ));
        }
        section.resize(length, 0);
        Self::parse(&section.clone().into(), Format::Two)
            .map_err(|malformed| malformed.explain(&key.chain()[0], "attach fewer"))?;
        Ok(section)
    }
}

/// A signature that readers will accept, whatever the key's token or command did.
pub(super) fn sign_checked(key: &dyn SigningKey, message: &[u8]) -> Result<Vec<u8>> {
    let scheme = match key.chain().first().and_then(KeyAlgorithm::of) {
        Some(KeyAlgorithm::Ed25519) => "Ed25519",
        Some(KeyAlgorithm::P256) => "ECDSA and SHA-256",
        Some(KeyAlgorithm::P384) => "ECDSA and SHA-384",
        Some(KeyAlgorithm::P521) => "ECDSA and SHA-512",
        Some(KeyAlgorithm::Rsa) => "RSA PKCS#1 v1.5 and SHA-256",
        None => return Err(unusable_algorithm("the signer's certificate")),
    };
    let signature = key.sign(message)?;
    if Signer::verify(key.chain().to_vec(), message, &signature).is_some() {
        return Ok(signature);
    }
    Err(Error::new(
        ErrorKind::Usage,
        &key.chain()[0],
        "does not match the signature that the key gave",
        format_args!(
            "check that it is this certificate's key, and that it signs with {scheme}, in binary"
        ),
    ))
}

/// What the signer's key signs, given the prologue and header.
pub(super) fn signed_message(signed: &[u8], format: Format) -> Vec<u8> {
    match format {
        Format::One => [b"classvault/1 signature\0", signed].concat(),
        Format::Two => [b"classvault/2 signature\0", &Sha256::digest(signed)[..]].concat(),
    }
}
