//! Keys that stay in a PKCS#11 token.

mod reader;
mod signer;
mod uri;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use classvault::{Error, ErrorKind, Result};
use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::error::{Error as TokenError, RvError};
use cryptoki::object::{Attribute, AttributeType, ObjectClass, ObjectHandle};
use cryptoki::session::{Session, UserType};
use cryptoki::slot::{Slot, TokenInfo};
use cryptoki::types::AuthPin;
use parking_lot::Mutex;

pub use reader::TokenReaderKey;
pub use signer::TokenSigningKey;
pub use uri::TokenUri;

use super::Passphrase;

/// A library is never finalised or unloaded, since a JVM in this process may use it too. The lock
/// is held during a session, because all sessions of a process share one PIN state.
static MODULES: Mutex<BTreeMap<PathBuf, Pkcs11>> = Mutex::new(BTreeMap::new());

/// One private key. Each use has a session of its own, so the token may be taken out in between.
struct TokenKey {
    uri: TokenUri,
    /// A PIN that was refused is not tried again, or a host that polls would lock the token.
    refusal: OnceLock<Error>,
}

impl TokenKey {
    fn new(mut uri: TokenUri) -> Result<Self> {
        if let (None, Some(path)) = (&uri.pin, &uri.pin_file) {
            uri.pin = Some(Passphrase::read(path)?);
        }
        Ok(Self {
            uri,
            refusal: OnceLock::new(),
        })
    }

    /// Whether the token wants a PIN, and has neither been given one nor a keypad of its own.
    fn lacks_pin(&self) -> Result<bool> {
        let (_, token) = self.slot(&self.module(&mut MODULES.lock())?)?;
        Ok(self.lacks_pin_for(&token))
    }

    fn lacks_pin_for(&self, token: &TokenInfo) -> bool {
        token.login_required() && !token.protected_authentication_path() && self.uri.pin.is_none()
    }

    fn with_session<T>(&self, work: impl FnOnce(&Session, ObjectHandle) -> Result<T>) -> Result<T> {
        let mut modules = MODULES.lock();
        if let Some(refusal) = self.refusal.get() {
            return Err(refusal.clone());
        }
        let module = self.module(&mut modules)?;
        let (slot, token) = self.slot(&module)?;
        if self.lacks_pin_for(&token) {
            return Err(self.unusable("needs its PIN", "add pin-source=FILE to the URI"));
        }
        let session = module.open_ro_session(slot).map_err(|it| self.failed(it))?;
        if token.login_required() {
            self.log_in(&session)?;
        }
        let mut wanted = vec![Attribute::Class(ObjectClass::PRIVATE_KEY)];
        wanted.extend(self.uri.object.clone().map(Attribute::Label));
        wanted.extend(self.uri.id.clone().map(Attribute::Id));
        match session
            .find_objects(&wanted)
            .map_err(|it| self.failed(it))?[..]
        {
            [key] => work(&session, key),
            [] => Err(self.unusable("names no private key of the token", "check object and id")),
            _ => Err(self.unusable("matches several private keys", "add object or id")),
        }
    }

    fn log_in(&self, session: &Session) -> Result<()> {
        let pin = self.uri.pin.as_ref().map(|it| AuthPin::from(it.expose()));
        match session.login(UserType::User, pin.as_ref()) {
            Ok(()) | Err(TokenError::Pkcs11(RvError::UserAlreadyLoggedIn, _)) => Ok(()),
            Err(TokenError::Pkcs11(RvError::PinIncorrect | RvError::PinLenRange, _)) => {
                let remedy = "check it before you try again, since a token locks after a few tries";
                let refusal = || self.unusable("the PIN is wrong", remedy);
                Err(self.refusal.get_or_init(refusal).clone())
            }
            Err(error) => Err(self.failed(error)),
        }
    }

    fn module(&self, modules: &mut BTreeMap<PathBuf, Pkcs11>) -> Result<Pkcs11> {
        let path = &self.uri.module;
        if let Some(module) = modules.get(path) {
            return Ok(module.clone());
        }
        let module = Pkcs11::new(path).map_err(|error| unloadable(path, error))?;
        match module.initialize(CInitializeArgs::new(CInitializeFlags::OS_LOCKING_OK)) {
            Ok(()) | Err(TokenError::Pkcs11(RvError::CryptokiAlreadyInitialized, _)) => {}
            Err(error) => return Err(self.failed(error)),
        }
        Ok(modules.entry(path.clone()).or_insert(module).clone())
    }

    /// It must be the only match, so that the PIN goes to no other token.
    fn slot(&self, module: &Pkcs11) -> Result<(Slot, TokenInfo)> {
        let slots = module.get_slots_with_token();
        let mut matching = slots
            .map_err(|it| self.failed(it))?
            .into_iter()
            .filter_map(|slot| {
                let token = module.get_token_info(slot).ok()?;
                (token.token_initialized() && self.uri.matches(slot.id(), &token))
                    .then_some((slot, token))
            });
        match (matching.next(), matching.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => Err(self.unusable(
                "names no token that is present",
                "insert it, or check its name",
            )),
            _ => Err(self.unusable("matches several tokens", "add token or serial")),
        }
    }

    /// An attribute of the public key or certificate that belongs to `key`.
    fn companion(
        &self,
        session: &Session,
        key: ObjectHandle,
        class: ObjectClass,
        attribute: AttributeType,
    ) -> Result<Option<Attribute>> {
        let find = || {
            let mut wanted = session.get_attributes(key, &[AttributeType::Id])?;
            if !matches!(&wanted[..], [Attribute::Id(id)] if !id.is_empty()) {
                wanted = session.get_attributes(key, &[AttributeType::Label])?;
            }
            wanted.push(Attribute::Class(class));
            match session.find_objects(&wanted)?[..] {
                [only] => Ok(session.get_attributes(only, &[attribute])?.pop()),
                _ => Ok(None),
            }
        };
        find().map_err(|error| self.failed(error))
    }

    fn unusable(&self, cause: &str, remedy: &str) -> Error {
        Error::new(ErrorKind::Usage, &self.uri, cause, remedy)
    }

    fn failed(&self, error: TokenError) -> Error {
        let cause = match &error {
            TokenError::Pkcs11(code, function) => format!("{function:?} failed with {code:?}"),
            other => other.to_string(),
        };
        let remedy = "check the token, and what its key may be used for";
        Error::new(ErrorKind::Io, &self.uri, cause, remedy).caused_by(error)
    }
}

fn unloadable(path: &Path, error: TokenError) -> Error {
    let cause = format!("cannot be loaded as a PKCS#11 library: {error}");
    Error::new(ErrorKind::Usage, path.display(), cause, "check module-path").caused_by(error)
}
