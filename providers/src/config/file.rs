//! A [`Config`] as a TOML file.

use std::env::split_paths;
use std::path::Path;

use classvault::text::decode;
use classvault::{Error, ErrorKind, Result};

use super::{Config, Input};
use crate::keys::TokenUri;
use crate::location::parse_from;

impl Config {
    /// Reads a TOML file. Its relative paths start from its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = crate::keys::read(path)?;
        let text = decode(&bytes, path.display())?;
        // The parser's own message would quote the line, which may hold a secret.
        let mut config: Self = toml::from_str(text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = before.split(|byte| *byte == b'\n').count();
            let origin = format_args!("{}, line {line}", path.display());
            let remedy =
                "write each setting under its flag's name, and in [ ] if it may be repeated";
            Error::new(
                ErrorKind::Usage,
                origin,
                without_value(error.message()),
                remedy,
            )
        })?;
        config.start_from(path.parent().unwrap_or(path))?;
        Ok(config)
    }

    /// Has its relative paths start from `folder`.
    pub fn start_from(&mut self, folder: &Path) -> Result<()> {
        for text in [&mut self.locations, &mut self.mirror, &mut self.repository]
            .into_iter()
            .flatten()
        {
            *text = parse_from(folder, text)?.as_str().into();
        }
        let elements = self.class_path.iter().flat_map(split_paths);
        self.class_path = elements.map(|path| folder.join(path).into()).collect();
        let inputs = [
            &mut self.trust,
            &mut self.key,
            &mut self.license,
            &mut self.tls_roots,
        ]
        .into_iter()
        .flatten();
        let files = inputs.filter_map(|input| match input {
            Input::File(path) => Some(path).filter(|it| TokenUri::text_of(it).is_none()),
            Input::Text { .. } | Input::Bytes { .. } => None,
        });
        let others = [
            &mut self.truststore_password_file,
            &mut self.passphrase_file,
            &mut self.credentials_file,
            &mut self.client_cert,
            &mut self.client_key,
            &mut self.cache_dir,
            &mut self.state_dir,
            &mut self.home,
            &mut self.java_home,
            &mut self.record_profile,
        ];
        for path in files.chain(others.into_iter().flatten()) {
            *path = folder.join(&path);
        }
        Ok(())
    }
}

/// serde quotes a value of the wrong type, as in `invalid type: string "…", expected a sequence`.
fn without_value(message: &str) -> String {
    let expected = message
        .strip_prefix("invalid type")
        .and_then(|it| it.rsplit_once(", expected "));
    expected.map_or(message.to_owned(), |(_, kind)| {
        format!("has a value that is not {kind}")
    })
}
