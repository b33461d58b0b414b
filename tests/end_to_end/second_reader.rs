//! A reader and forger that follow `docs/reference/vault-format.md` and share no code with the product.

use std::ops::Range;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, UnparsedPublicKey};
use aws_lc_rs::{digest, hkdf, hmac};
use classvault::security::Certificate;
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::{DhP256HkdfSha256, X25519HkdfSha256};
use hpke::{Deserializable, Kem, OpModeR};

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

/// The 32 bytes of an Ed25519, X25519 or P-256 private key in PKCS#8 PEM.
pub fn raw_key(pem: &[u8]) -> Vec<u8> {
    let der = pem::parse(pem).unwrap().into_contents();
    der[if der.len() == 48 { 16 } else { 36 }..][..32].to_vec()
}

pub fn signed_message(vault: &[u8]) -> Vec<u8> {
    let signed = &vault[..20 + Fields(&vault[12..]).u32()];
    match vault[11] {
        1 => [b"classvault/1 signature\0", signed].concat(),
        _ => [b"classvault/2 signature\0", &sha256(signed)[..]].concat(),
    }
}

fn hpke_open<K: Kem>(secret: &[u8], slot: &[u8], binding: &[u8]) -> Vec<u8> {
    let (encapsulated, wrapped) = slot[8..].split_at(slot.len() - 8 - 48);
    hpke::single_shot_open::<AesGcm256, HkdfSha256, K>(
        &OpModeR::Base,
        &Deserializable::from_bytes(secret).unwrap(),
        &Deserializable::from_bytes(encapsulated).unwrap(),
        binding,
        wrapped,
        &[],
    )
    .unwrap()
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

    fn text(&mut self) -> &'a str {
        str::from_utf8(self.bytes()).unwrap()
    }

    /// A line for each extension.
    fn extensions(&mut self, of: &str) -> Vec<String> {
        let count = self.u32();
        let line = |_| {
            let (kind, critical, mut body) = (self.u32(), self.number(1), Fields(self.bytes()));
            if (of, kind) == ("header", 3) {
                return format!(
                    "table chunks, critical {critical}: {} {}",
                    body.u32(),
                    body.u32()
                );
            }
            if (of, kind) != ("index", 1) {
                return format!(
                    "{of} extension {kind}, critical {critical}: {}",
                    body.0.escape_ascii()
                );
            }
            let (module, java, no_signers) = (body.text(), body.u32(), body.number(1));
            let options = Vec::from_iter((0..body.u32()).map(|_| body.text())).join(" ");
            format!(
                "launch, critical {critical}: module {module}, Java {java}, no code signers {no_signers}, options {options}"
            )
        };
        (0..count).map(line).collect()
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
    /// The slot's kind, and then its body.
    pub slot: Vec<u8>,
    pub commitment: &'a [u8],
    pub blocks: Vec<&'a [u8]>,
    /// A line for each of format 2's fields in the signed header.
    pub facts: Vec<String>,
}

pub fn parse(vault: &[u8]) -> Parsed<'_> {
    let mut fields = Fields(vault);
    assert_eq!(fields.take(8), b"\x89CVAULT\n");
    let version = fields.u32();
    let (_header_len, signature_len) = (fields.u32(), fields.u32());
    let (_name, _serial, _expiry) = (fields.bytes(), fields.number(8), fields.number(8));
    assert_eq!(fields.u32(), 1);
    let der = fields.bytes();
    let end = vault.len() - fields.0.len();
    let public_key = Certificate::from_der(der).unwrap().public_key().to_vec();
    let (slot, commitment) = match fields.u32() {
        0 => (Vec::new(), &[][..]),
        _ => {
            let kind = fields.take(1);
            let body = match (version, kind) {
                (1, [1]) => fields.take(88),
                (1, _) => fields.take(76),
                _ => fields.bytes(),
            };
            ([kind, body].concat(), fields.take(32))
        }
    };
    let (chunks, _startup_chunks) = (fields.u32(), fields.u32());
    let table: Vec<_> = (0..=chunks)
        .map(|_| (fields.u32(), fields.take(32)))
        .collect();
    let mut facts = Vec::new();
    let signature = if version == 1 {
        fields.take(signature_len)
    } else {
        for _ in 0..fields.u32() {
            let (first, end, platform) = (fields.u32(), fields.u32(), fields.text());
            let deferred = fields.number(1);
            facts.push(format!(
                "chunks {first}..{end}: platform [{platform}], deferred {deferred}"
            ));
        }
        facts.push(format!("affects boot {}", fields.number(1)));
        facts.extend(fields.extensions("header"));
        let mut section = Fields(fields.take(signature_len));
        let signature = section.bytes();
        for _ in 0..section.u32() {
            facts.push(format!("attachment {}: {}", section.u32(), section.text()));
        }
        assert!(section.0.iter().all(|byte| *byte == 0));
        signature
    };
    let verifier = UnparsedPublicKey::new(&ED25519, &public_key[12..]);
    verifier.verify(&signed_message(vault), signature).unwrap();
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
        facts,
    }
}

impl Parsed<'_> {
    /// `secret` is a raw reader key or a passphrase, as the slot needs.
    pub fn index_key(&self, secret: &[u8]) -> Vec<u8> {
        let mut slot = Fields(&self.slot[1..]);
        let key = if self.slot[0] == 1 {
            hpke_open::<X25519HkdfSha256>(secret, slot.0, &self.binding)
        } else if self.slot[0] == 3 {
            hpke_open::<DhP256HkdfSha256>(secret, slot.0, &self.binding)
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
        self.read(index_key).0
    }

    /// The files, and a line for each of format 2's fields.
    pub fn read(&self, index_key: Option<&[u8]>) -> (Vec<(String, Vec<u8>)>, Vec<String>) {
        let (is_second, mut facts) = (self.vault[11] == 2, self.facts.clone());
        let (chunks, listing) = self.open(index_key);
        let described = self
            .facts
            .iter()
            .find_map(|it| it.strip_prefix("table chunks, critical 1: "));
        let (count, size) = described.map_or(("0", "0"), |it| it.split_once(' ').unwrap());
        let (table_chunks, chunks) = chunks.split_at(count.parse().unwrap());
        let tables = Vec::from_iter(
            table_chunks
                .iter()
                .flat_map(|(_, chunk)| zstd::bulk::decompress(chunk, 1 << 20).unwrap()),
        );
        assert_eq!(tables.len().to_string(), size);
        let (mut listing, mut tables) = (Fields(&listing), described.map(|_| Fields(&tables)));
        let _main_class = listing.bytes();
        let content: Vec<u8> = chunks
            .iter()
            .flat_map(|(_, chunk)| zstd::bulk::decompress(chunk, listing.u32()).unwrap())
            .collect();
        let mut files = Vec::new();
        for _ in 0..listing.u32() {
            let name = listing.bytes();
            let table = tables.as_mut().unwrap_or(&mut listing);
            let (_manifest, mut paths, count) = (table.bytes(), Fields(table.bytes()), table.u32());
            let [lengths, sizes] = [4, 8].map(|width| table.column(count, width));
            let gaps = listing.column(count, 8);
            let table = tables.as_mut().unwrap_or(&mut listing);
            let [_time_kinds, _times] = [1, 8].map(|width| table.column(count, width));
            if is_second {
                let (flags, role) = (table.column(count, 1), listing.number(1));
                let (name, path, platform) = (name.escape_ascii(), listing.text(), listing.text());
                facts.push(format!(
                    "{name}: role {role}, path [{path}], platform [{platform}], flags {flags:?}"
                ));
                facts.extend(listing.extensions("member"));
            }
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
        if is_second {
            facts.extend(listing.extensions("index"));
        }
        assert!(listing.0.is_empty() && tables.is_none_or(|it| it.0.is_empty()));
        (files, facts)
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
        let at = 20 + header_len + if vault[11] == 1 { 0 } else { 4 };
        vault[at..][..64].copy_from_slice(signature.as_ref());
        vault
    }
}
