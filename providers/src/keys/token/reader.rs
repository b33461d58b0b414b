use std::sync::OnceLock;

use classvault::{Result, async_trait};
use cryptoki::mechanism::Mechanism;
use cryptoki::mechanism::elliptic_curve::{EcKdf, Ecdh1DeriveParams};
use cryptoki::object::{Attribute, AttributeType, KeyType, ObjectClass, ObjectHandle};
use cryptoki::session::Session;
use hkdf::{Hkdf, HkdfExtract};
use hpke::kem::DhP256HkdfSha256;
use hpke::{Deserializable, Kem};
use sha2::Sha256;
use zeroize::Zeroizing;

use super::{TokenKey, TokenUri};
use crate::keys::{KeyProvider, ReaderId, ReaderPublicKey};
use crate::vault::{IndexKey, KeyRequest, KeySlot, Slot};

const POINT_BYTES: usize = 65;
/// RFC 9180's `suite_id` of DHKEM(P-256, HKDF-SHA256), and of that with HKDF-SHA256 and AES-256-GCM.
const KEM: &[u8] = b"KEM\x00\x10";
const SUITE: &[u8] = b"HPKE\x00\x10\x00\x01\x00\x02";

/// A P-256 reader key in a PKCS#11 token, which is first used when a trusted vault needs a key.
pub struct TokenReaderKey {
    key: TokenKey,
    id: OnceLock<ReaderId>,
}

impl TokenReaderKey {
    /// Reads the URI's PIN file, if it names one.
    pub fn new(uri: TokenUri) -> Result<Self> {
        Ok(Self {
            key: TokenKey::new(uri)?,
            id: OnceLock::new(),
        })
    }

    fn public(&self, session: &Session, private: ObjectHandle) -> Result<ReaderPublicKey> {
        let (class, attribute) = (ObjectClass::PUBLIC_KEY, AttributeType::EcPoint);
        let public = match self.key.companion(session, private, class, attribute)? {
            // The standard puts it in an octet string, and some tokens do not.
            Some(Attribute::EcPoint(point)) if point.len() <= POINT_BYTES + 2 => {
                point.last_chunk().map(ReaderPublicKey::from_p256_point)
            }
            _ => None,
        };
        let remedy = "name a P-256 key pair";
        public.ok_or_else(|| {
            self.key
                .unusable("has no P-256 public key in the token", remedy)
        })
    }

    fn agree(&self, session: &Session, private: ObjectHandle, point: &[u8]) -> Result<Vec<u8>> {
        let mechanism = Mechanism::Ecdh1Derive(Ecdh1DeriveParams::new(EcKdf::null(), point));
        let template = [
            Attribute::Class(ObjectClass::SECRET_KEY),
            Attribute::KeyType(KeyType::GENERIC_SECRET),
            Attribute::ValueLen(32.into()),
            Attribute::Token(false),
            Attribute::Sensitive(false),
            Attribute::Extractable(true),
        ];
        let shared = session
            .derive_key(&mechanism, private, &template)
            .and_then(|shared| session.get_attributes(shared, &[AttributeType::Value]));
        match shared.map_err(|error| self.key.failed(error))?.pop() {
            Some(Attribute::Value(bytes)) => Ok(bytes),
            _ => Err(self
                .key
                .unusable("gives out no ECDH result", "use another token")),
        }
    }
}

#[async_trait]
impl KeyProvider for TokenReaderKey {
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        if request.slots().iter().all(|slot| slot.reader().is_none()) {
            return Ok(None);
        }
        self.key.with_session(|session, private| {
            let public = self.public(session, private)?;
            let id = *self.id.get_or_init(|| public.id());
            let own = request.slots().iter().find(|it| it.reader() == Some(id));
            let Some(Slot::Key(slot)) = own else {
                return Ok(None);
            };
            // A point off the curve would draw the key out of a token that does not check.
            <DhP256HkdfSha256 as Kem>::PublicKey::from_bytes(&slot.encapsulated)
                .map_err(|_| request.foreign_slot())?;
            let shared = Zeroizing::new(self.agree(session, private, &slot.encapsulated)?);
            let key = open(&shared, &public.point, slot, request.binding());
            key.map(Some).ok_or_else(|| request.foreign_slot())
        })
    }

    fn reader_ids(&self) -> Vec<ReaderId> {
        self.id.get().into_iter().copied().collect()
    }
}

/// What follows the Diffie-Hellman step in RFC 9180, 4.1 and 5.1. The `hpke` crate does that step
/// only with a key that it holds.
fn open(shared: &[u8], own_point: &[u8], slot: &KeySlot, info: &[u8]) -> Option<IndexKey> {
    let extract = |suite: &[u8], salt: &[u8], label: &[u8], input: &[u8]| {
        let mut extract = HkdfExtract::<Sha256>::new(Some(salt));
        for part in [&b"HPKE-v1"[..], suite, label, input] {
            extract.input_ikm(part);
        }
        extract.finalize()
    };
    let (_, kem) = extract(KEM, b"", b"eae_prk", shared);
    let points = [&slot.encapsulated, own_point].concat();
    let kem_secret = expand::<32>(&kem, KEM, b"shared_secret", &points)?;
    let (no_psk, _) = extract(SUITE, b"", b"psk_id_hash", b"");
    let (info, _) = extract(SUITE, b"", b"info_hash", info);
    let context = [&[0], &no_psk[..], &info[..]].concat();
    let (_, secret) = extract(SUITE, &*kem_secret, b"secret", b"");
    let key = expand::<32>(&secret, SUITE, b"key", &context)?;
    let nonce = expand::<12>(&secret, SUITE, b"base_nonce", &context)?;
    let plain = classvault_cipher::open(&key, &nonce, slot.wrapped.to_vec());
    IndexKey::from_bytes(&Zeroizing::new(plain?))
}

fn expand<const N: usize>(
    extracted: &Hkdf<Sha256>,
    suite: &[u8],
    label: &[u8],
    info: &[u8],
) -> Option<Zeroizing<[u8; N]>> {
    let mut output = Zeroizing::new([0; N]);
    let parts = [
        &(N as u16).to_be_bytes()[..],
        b"HPKE-v1",
        suite,
        label,
        info,
    ];
    extracted.expand_multi_info(&parts, &mut *output).ok()?;
    Some(output)
}
