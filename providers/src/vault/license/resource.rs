//! How an application reads its licence: as a resource of the vault's first JAR and first module.

use std::iter::once;
use std::sync::Arc;

use classvault::security::Attestor;
use classvault::{
    Bytes, ClassSource, Content, ContentStream, Directories, Entry, Manifest, Result, Url,
    async_trait,
};
use futures_util::{StreamExt, stream};

use super::License;
use crate::vault::{Platform, Role, VaultMember};

/// The path of the verified terms, in the form of `java.util.Properties`.
pub const LICENSE_RESOURCE: &str = "META-INF/classvault-license.properties";

impl License {
    /// The members, with this licence's terms at [`LICENSE_RESOURCE`].
    pub(in crate::vault) fn shown_in(&self, members: &[VaultMember]) -> Arc<[VaultMember]> {
        let (mut members, platform) = (members.to_vec(), Platform::current());
        for role in [Role::ClassPath, Role::ModulePath] {
            let mut own = members
                .iter_mut()
                .filter(|it| it.placement.is_for(&platform));
            if let Some(first) = own.find(|it| it.placement.role == role) {
                let (source, terms) = (first.root.source.clone(), self.properties().into());
                first.root.source = Arc::new(Licensed { source, terms });
            }
        }
        members.into()
    }

    fn properties(&self) -> String {
        let mut text = format!("customer={}\nissued={}\n", self.customer, self.issued);
        text.extend(self.terms.expires.map(|time| format!("expires={time}\n")));
        for (name, value) in &self.terms.claims {
            text += &format!("claim.{}={}\n", escaped(name), escaped(value));
        }
        text
    }
}

/// So that no claim can pose as another line.
fn escaped(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}

struct Licensed {
    source: Arc<dyn ClassSource>,
    terms: Bytes,
}

impl Licensed {
    fn own_entry(&self) -> Entry {
        Entry {
            path: LICENSE_RESOURCE.into(),
            size: self.terms.len() as u64,
            modified: None,
        }
    }

    fn own_stream(&self) -> ContentStream {
        stream::iter([Ok(self.terms.clone())]).boxed()
    }
}

#[async_trait]
impl ClassSource for Licensed {
    fn location(&self) -> &Url {
        self.source.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        match path {
            LICENSE_RESOURCE => Ok(Some(Attestor::default().attest(self.terms.clone()))),
            _ => self.source.read(path).await,
        }
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        match path {
            LICENSE_RESOURCE => Ok(Some(self.own_stream())),
            _ => self.source.stream(path).await,
        }
    }

    async fn stream_from(&self, path: &str, position: u64) -> Result<Option<(u64, ContentStream)>> {
        match path {
            LICENSE_RESOURCE => Ok(Some((0, self.own_stream()))),
            _ => self.source.stream_from(path, position).await,
        }
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        match path {
            LICENSE_RESOURCE => Ok(Some(self.own_entry())),
            _ => self.source.entry(path).await,
        }
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = self.source.entries().await?;
        entries.retain(|entry| entry.path != LICENSE_RESOURCE);
        entries.push(self.own_entry());
        Ok(entries)
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        let others = self.source.paths()?.filter(|it| *it != LICENSE_RESOURCE);
        Some(Box::new(others.chain(once(LICENSE_RESOURCE))))
    }

    fn directories(&self) -> Directories {
        self.source.directories()
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        self.source.manifest().await
    }
}
