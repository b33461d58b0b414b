//! A reader and forger that follow `docs/vault-format.md` and share no code with the product.

use std::ops::Range;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, UnparsedPublicKey};
use aws_lc_rs::{digest, hkdf, hmac};
use classvault::security::Certificate;
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256;
use hpke::{Deserializable, OpModeR};

pub fn sha256(bytes: &[u8]) -> Vec<u8> {
    digest::digest(&digest::SHA256, bytes).as_ref().to_vec()
}

pub fn kdf(secret: &[u8], info: &[u8]) -> Vec<u8> {
    let mut key = vec![0; 32];
    let extracted = hkdf::Salt::new(hkdf::HKDF_SHA256, &[]).extract(secret);
    extracted
        .expand(&[info], hkdf::HKDF_SHA256)
        .unwrap()
        .fill(&mut key)
        .unwrap();
    key
}

pub fn mac(key: &[u8], message: &[u8]) -> Vec<u8> {
    hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), message)
        .as_ref()
        .to_vec()
}

pub fn unseal(key: &[u8], sealed: &[u8]) -> Vec<u8> {
    let key = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key).unwrap());
    let nonce = Nonce::assume_unique_for_key([0; 12]);
    key.open_in_place(nonce, Aad::empty(), &mut sealed.to_vec())
        .unwrap()
        .to_vec()
}

/// The 32 bytes of an Ed25519 or X25519 private key in PKCS#8 PEM.
pub fn raw_key(pem: &[u8]) -> Vec<u8> {
    pem::parse(pem).unwrap().contents()[16..].to_vec()
}

fn signed_message(vault: &[u8]) -> Vec<u8> {
    let header_len = Fields(&vault[12..]).u32();
    [b"classvault/1 signature\0", &vault[..20 + header_len]].concat()
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len).unwrap()
    }

    fn number(&mut self, len: usize) -> u64 {
        self.take(len)
            .iter()
            .fold(0, |sum, byte| sum << 8 | u64::from(*byte))
    }

    fn u32(&mut self) -> usize {
        self.number(4) as usize
    }

    fn bytes(&mut self) -> &'a [u8] {
        let len = self.u32();
        self.take(len)
    }

    fn column(&mut self, count: usize, width: usize) -> Vec<u64> {
        (0..count).map(|_| self.number(width)).collect()
    }
}

/// A chunk's key and compressed bytes.
pub type Chunk = (Vec<u8>, Vec<u8>);

/// A vault with one Ed25519 certificate and at most one slot, with its signature and digests checked.
pub struct Parsed<'a> {
    pub vault: &'a [u8],
    pub certificate: Range<usize>,
    pub binding: Vec<u8>,
    pub slot: &'a [u8],
    pub commitment: &'a [u8],
    pub blocks: Vec<&'a [u8]>,
}

pub fn parse(vault: &[u8]) -> Parsed<'_> {
    let mut fields = Fields(vault);
    assert_eq!((fields.take(8), fields.u32()), (&b"\x89CVAULT\n"[..], 1));
    let (_header_len, signature_len) = (fields.u32(), fields.u32());
    let (_name, _serial, _expiry) = (fields.bytes(), fields.number(8), fields.number(8));
    assert_eq!(fields.u32(), 1);
    let der = fields.bytes();
    let end = vault.len() - fields.0.len();
    let public_key = Certificate::from_der(der).unwrap().public_key().to_vec();
    let (slot, commitment) = match fields.u32() {
        0 => (&[][..], &[][..]),
        _ => (
            fields.take(if fields.0[0] == 1 { 89 } else { 77 }),
            fields.take(32),
        ),
    };
    let (chunks, _startup_chunks) = (fields.u32(), fields.u32());
    let table: Vec<_> = (0..=chunks)
        .map(|_| (fields.u32(), fields.take(32)))
        .collect();
    let verifier = UnparsedPublicKey::new(&ED25519, &public_key[12..]);
    verifier
        .verify(&signed_message(vault), fields.take(signature_len))
        .unwrap();
    let blocks: Vec<_> = table.iter().map(|(len, _)| fields.take(*len)).collect();
    assert!(fields.0.is_empty());
    assert!(
        blocks
            .iter()
            .zip(&table)
            .all(|(block, (_, digest))| sha256(block) == *digest)
    );
    let binding = [&b"classvault/1 slot\0"[..], &sha256(&public_key)].concat();
    Parsed {
        vault,
        certificate: end - der.len()..end,
        binding,
        slot,
        commitment,
        blocks,
    }
}

impl Parsed<'_> {
    /// `secret` is a raw reader key or a passphrase, as the slot needs.
    pub fn index_key(&self, secret: &[u8]) -> Vec<u8> {
        let mut slot = Fields(self.slot);
        let key = if slot.number(1) == 1 {
            let (_reader, encapsulated) = (
                slot.take(8),
                Deserializable::from_bytes(slot.take(32)).unwrap(),
            );
            let reader = Deserializable::from_bytes(secret).unwrap();
            let open = hpke::single_shot_open::<AesGcm256, HkdfSha256, X25519HkdfSha256>;
            open(
                &OpModeR::Base,
                &reader,
                &encapsulated,
                &self.binding,
                slot.0,
                &[],
            )
            .unwrap()
        } else {
            let salt = slot.take(16);
            let [memory, passes, lanes] = [0; 3].map(|_| slot.u32() as u32);
            let argon2 =
                argon2::Argon2::from(argon2::Params::new(memory, passes, lanes, None).unwrap());
            let mut stretched = [0; 32];
            argon2
                .hash_password_into(secret, salt, &mut stretched)
                .unwrap();
            unseal(&kdf(&stretched, &self.binding), slot.0)
        };
        assert_eq!(kdf(&key, b"classvault/1 commitment"), self.commitment);
        key
    }

    /// The chunks and the listing.
    pub fn open(&self, index_key: Option<&[u8]>) -> (Vec<Chunk>, Vec<u8>) {
        let index = index_key.map_or(self.blocks[0].to_vec(), |key| {
            unseal(&kdf(key, b"classvault/1 index"), self.blocks[0])
        });
        let mut index = Fields(&index);
        let chunks = self.blocks[1..]
            .iter()
            .map(|block| match index_key {
                Some(_) => {
                    let key = index.take(32);
                    (key.to_vec(), unseal(key, block))
                }
                None => (Vec::new(), block.to_vec()),
            })
            .collect();
        let size = index.u32();
        (chunks, zstd::bulk::decompress(index.0, size).unwrap())
    }

    /// Each entry, as `member/path` and its bytes.
    pub fn files(&self, index_key: Option<&[u8]>) -> Vec<(String, Vec<u8>)> {
        let (chunks, listing) = self.open(index_key);
        let mut listing = Fields(&listing);
        let _main_class = listing.bytes();
        let content: Vec<u8> = chunks
            .iter()
            .flat_map(|(_, chunk)| zstd::bulk::decompress(chunk, listing.u32()).unwrap())
            .collect();
        let mut files = Vec::new();
        for _ in 0..listing.u32() {
            let (name, _manifest, mut paths) =
                (listing.bytes(), listing.bytes(), Fields(listing.bytes()));
            let count = listing.u32();
            let [lengths, sizes, gaps, _time_kinds, _times] =
                [4, 8, 8, 1, 8].map(|width| listing.column(count, width));
            let mut end = 0_u64;
            for entry in 0..count {
                let start = end.wrapping_add(gaps[entry]);
                end = start + sizes[entry];
                let path = [name, b"/", paths.take(lengths[entry] as usize)].concat();
                files.push((
                    String::from_utf8(path).unwrap(),
                    content[start as usize..end as usize].to_vec(),
                ));
            }
        }
        assert!(listing.0.is_empty());
        files
    }

    /// The vault with a range of its header replaced, and signed again.
    pub fn forged(&self, range: Range<usize>, bytes: &[u8], signing_key: &[u8]) -> Vec<u8> {
        let mut vault = self.vault.to_vec();
        let header_len = Fields(&vault[12..]).u32() + bytes.len() - range.len();
        vault.splice(range, bytes.iter().copied());
        vault[12..16].copy_from_slice(&(header_len as u32).to_be_bytes());
        let signature = Ed25519KeyPair::from_seed_unchecked(signing_key)
            .unwrap()
            .sign(&signed_message(&vault));
        vault[20 + header_len..][..64].copy_from_slice(signature.as_ref());
        vault
    }
}
