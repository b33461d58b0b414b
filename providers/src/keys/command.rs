//! Keys behind a shell command, such as the client of a key service or a password manager.

use std::env;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use classvault::limits::MAX_CREDENTIAL_FILE_BYTES;
use classvault::security::{Certificate, KeyAlgorithm};
use classvault::text::without_utf16;
use classvault::{Error, ErrorKind, Result, Setting, async_trait};
use der::Decode;
use der::asn1::UintRef;
use parking_lot::Mutex;
use zeroize::Zeroizing;

use super::{KeyProvider, ReaderId, ReaderKey, SigningKey};
use crate::vault::{IndexKey, KeyRequest};

/// A command that gets a message on standard input, and prints its signature as `openssl dgst -sign` does.
pub struct SigningCommand {
    command: ShellCommand,
    chain: Vec<Certificate>,
}

impl SigningCommand {
    /// `chain` has the key's certificate, followed by its issuers.
    pub fn new(line: &str, chain: Vec<Certificate>) -> Self {
        let command = ShellCommand::new(line, "the signing command", Setting::SignCommand);
        Self { command, chain }
    }
}

impl SigningKey for SigningCommand {
    fn chain(&self) -> &[Certificate] {
        &self.chain
    }

    fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        // A file and not a pipe, because openssl asks for the size of what Ed25519 is to sign.
        let input = tempfile::tempfile().and_then(|mut file| {
            file.write_all(message)?;
            file.rewind().map(|()| file)
        });
        let input = input.map_err(|error| Error::io(env::temp_dir(), error))?;
        let printed = self.command.output(input.into())?;
        let width = match self.chain.first().and_then(KeyAlgorithm::of) {
            Some(KeyAlgorithm::P256) => 32,
            Some(KeyAlgorithm::P384) => 48,
            Some(KeyAlgorithm::P521) => 66,
            _ => return Ok(printed.to_vec()),
        };
        Ok(fixed_width(&printed, width).unwrap_or_else(|| printed.to_vec()))
    }
}

/// An ECDSA signature in DER (RFC 3279, 2.2.3), as `r ‖ s`.
fn fixed_width(der: &[u8], width: usize) -> Option<Vec<u8>> {
    let mut joined = Vec::new();
    for number in Vec::<UintRef<'_>>::from_der(der)
        .ok()
        .filter(|it| it.len() == 2)?
    {
        joined.extend(vec![0; width.checked_sub(number.as_bytes().len())?]);
        joined.extend(number.as_bytes());
    }
    Some(joined)
}

/// A command that prints reader keys as PEM. It runs once, when a trusted vault first needs a key.
pub struct KeyCommand {
    command: ShellCommand,
    key: Mutex<Option<ReaderKey>>,
}

impl KeyCommand {
    /// It will run in the present working directory.
    pub fn new(line: &str) -> Self {
        Self {
            command: ShellCommand::new(line, "the key command", Setting::KeyCommand),
            key: Mutex::default(),
        }
    }

    fn key(&self) -> Result<ReaderKey> {
        let mut known = self.key.lock();
        if let Some(key) = &*known {
            return Ok(key.clone());
        }
        // Standard input is the application's.
        let printed = without_utf16(self.command.output(Stdio::null())?);
        let key = ReaderKey::from_pem(&printed, "the key command's output")?;
        Ok(known.insert(key).clone())
    }
}

#[async_trait]
impl KeyProvider for KeyCommand {
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        if request.slots().iter().all(|slot| slot.reader().is_none()) {
            return Ok(None);
        }
        self.key()?.open_slot(request).await
    }

    fn reader_ids(&self) -> Vec<ReaderId> {
        let known = self.key.lock();
        known.iter().flat_map(ReaderKey::reader_ids).collect()
    }
}

/// Errors never quote its line, which may hold a secret.
struct ShellCommand {
    line: String,
    /// A JVM changes the working directory while it boots.
    folder: Option<PathBuf>,
    name: &'static str,
    setting: Setting,
}

impl ShellCommand {
    fn new(line: &str, name: &'static str, setting: Setting) -> Self {
        Self {
            line: line.to_owned(),
            folder: env::current_dir().ok(),
            name,
            setting,
        }
    }

    /// What it prints. Its own messages and prompts go to standard error.
    fn output(&self, input: Stdio) -> Result<Zeroizing<Vec<u8>>> {
        let failure = |cause: String| {
            let remedy = "check that it works by itself in a shell";
            Error::new(ErrorKind::Io, self.name, cause, remedy).with_setting(self.setting)
        };
        let mut printed = Zeroizing::new(Vec::with_capacity(32 << 10));
        let run = || -> io::Result<_> {
            let mut child = self.shell().stdin(input).stdout(Stdio::piped()).spawn()?;
            let limit = MAX_CREDENTIAL_FILE_BYTES + 1;
            let output = child.stdout.take();
            let read = output.map(|it| it.take(limit).read_to_end(&mut printed));
            let status = child.wait()?;
            read.transpose().map(|_| status)
        };
        let status = run();
        match status {
            Err(error) => Err(failure(format!("cannot be run: {error}")).caused_by(error)),
            _ if printed.len() as u64 > MAX_CREDENTIAL_FILE_BYTES => Err(failure(format!(
                "printed more than {MAX_CREDENTIAL_FILE_BYTES} bytes"
            ))),
            Ok(status) if !status.success() => Err(failure(format!("failed with {status}"))),
            Ok(_) if printed.is_empty() => Err(failure("printed nothing".into())),
            Ok(_) => Ok(printed),
        }
    }

    fn shell(&self) -> Command {
        let mut shell = crate::os::shell(&self.line);
        if let Some(folder) = &self.folder {
            shell.current_dir(folder);
        }
        shell
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_and_padded_numbers_get_the_curves_width() {
        let der = b"\x30\x08\x02\x01\x07\x02\x03\x00\x80\x01";
        assert_eq!(fixed_width(der, 2).unwrap(), [0, 7, 0x80, 1]);
        assert_eq!(fixed_width(der, 1), None);
    }
}
