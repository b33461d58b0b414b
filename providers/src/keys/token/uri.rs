//! `pkcs11:` URIs (RFC 7512).

use std::fmt;
use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Result, Url};
use cryptoki::slot::TokenInfo;
use percent_encoding::percent_decode_str;

use crate::keys::Passphrase;

const SCHEME: &str = "pkcs11:";

/// Where a key lies in a token. It displays without its PIN.
#[derive(Clone, Default)]
pub struct TokenUri {
    shown: Vec<String>,
    token: Option<String>,
    manufacturer: Option<String>,
    model: Option<String>,
    serial: Option<String>,
    slot: Option<u64>,
    pub(super) object: Option<Vec<u8>>,
    pub(super) id: Option<Vec<u8>>,
    pub(super) module: PathBuf,
    pub(super) pin: Option<Passphrase>,
    pub(super) pin_file: Option<PathBuf>,
}

impl TokenUri {
    /// What was given in a key file's place, if it is such a URI.
    pub fn text_of(path: &Path) -> Option<&str> {
        let text = path.to_str()?;
        let scheme = text.get(..SCHEME.len())?;
        scheme.eq_ignore_ascii_case(SCHEME).then_some(text)
    }

    /// Parses one. An unknown attribute is an error, since without it another key might match.
    pub fn parse(text: &str) -> Result<Self> {
        let rest = Self::text_of(Path::new(text)).map(|it| &it[SCHEME.len()..]);
        let rest = rest.ok_or_else(|| mistake("does not start with pkcs11:"))?;
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut uri = Self::default();
        for attribute in path.split(';').chain(query.split('&')) {
            match attribute.split_once('=') {
                Some((name, value)) => uri.set(name.trim(), value)?,
                None if attribute.is_empty() => {}
                None => return Err(mistake("has an attribute with no value")),
            }
        }
        if uri.module.as_os_str().is_empty() {
            return Err(mistake(
                "has no module-path, which names the token's library",
            ));
        }
        Ok(uri)
    }

    fn set(&mut self, name: &str, encoded: &str) -> Result<()> {
        let bytes = zeroize::Zeroizing::new(Vec::from_iter(percent_decode_str(encoded)));
        let text = || String::from_utf8_lossy(&bytes).into_owned();
        match name {
            "token" => self.token = Some(text()),
            "manufacturer" => self.manufacturer = Some(text()),
            "model" => self.model = Some(text()),
            "serial" => self.serial = Some(text()),
            "slot-id" => {
                let number = text().parse();
                self.slot = Some(number.map_err(|_| mistake("has a slot-id that is no number"))?);
            }
            "object" => self.object = Some(bytes.to_vec()),
            "id" => self.id = Some(bytes.to_vec()),
            // The private key, its public key and its certificate are each looked up by type.
            "type" => {}
            "module-path" => self.module = text().into(),
            "pin-value" => self.pin = Some(Passphrase::parse(&bytes, "pin-value")?),
            "pin-source" => {
                let text = text();
                let file = Url::parse(&text)
                    .ok()
                    .filter(|_| text.starts_with("file:/"));
                let path = file.and_then(|url| url.to_file_path().ok());
                self.pin_file = path.or_else(|| Some(text.trim_start_matches("file:").into()));
            }
            _ => return Err(mistake(&format!("has the unknown attribute {name:.32}"))),
        }
        if matches!(name, "token" | "serial" | "object" | "id") {
            // A PIN after the wrong separator would be part of this value.
            let value = encoded.split('&').next().unwrap_or_default();
            self.shown.push(format!("{name}={value}"));
        }
        if name == "module-path" && encoded.contains([';', '?']) {
            return Err(mistake("has no & after its module-path"));
        }
        Ok(())
    }

    /// The file with the PIN, if it names one.
    pub fn pin_file(&self) -> Option<&Path> {
        self.pin_file.as_deref()
    }

    pub(super) fn matches(&self, slot: u64, token: &TokenInfo) -> bool {
        let fields = [
            (&self.token, token.label()),
            (&self.manufacturer, token.manufacturer_id()),
            (&self.model, token.model()),
            (&self.serial, token.serial_number()),
        ];
        let agrees = |(wanted, found): &(&Option<String>, &str)| {
            wanted.as_ref().is_none_or(|it| it == found)
        };
        self.slot.is_none_or(|it| it == slot) && fields.iter().all(agrees)
    }
}

impl fmt::Display for TokenUri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}", self.shown.join(";"))
    }
}

fn mistake(cause: &str) -> Error {
    let remedy = "write it as in pkcs11:token=NAME;object=LABEL?module-path=FILE&pin-source=FILE";
    Error::new(ErrorKind::Usage, "the PKCS#11 URI", cause, remedy)
}
