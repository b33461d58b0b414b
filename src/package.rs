//! A run-time package: the classes of one name prefix in one loader.

use url::Url;

use crate::Manifest;
use crate::security::Signers;

/// The manifest attributes of a package, in the order of Java's `ClassLoader.definePackage`.
pub const PACKAGE_ATTRIBUTES: [&str; 6] = [
    "Specification-Title",
    "Specification-Version",
    "Specification-Vendor",
    "Implementation-Title",
    "Implementation-Version",
    "Implementation-Vendor",
];

/// What the first class of a package settled for all the others.
#[derive(Debug)]
pub struct Package {
    name: String,
    attributes: [Option<String>; 6],
    sealed_to: Option<Url>,
    signers: Signers,
}

impl Package {
    /// Describes the package as the source at `location` would define it. A section named after
    /// the package overrides the main section, and the unnamed package takes nothing from either.
    pub(crate) fn describe(
        name: &str,
        manifest: Option<&Manifest>,
        location: Option<&Url>,
        signers: &Signers,
    ) -> Self {
        let manifest = manifest.filter(|_| !name.is_empty());
        let section = manifest.and_then(|m| m.section(&(name.replace('.', "/") + "/")));
        let value = |key| {
            let own = section.as_ref().and_then(|section| section.get(key));
            own.or_else(|| manifest?.main().get(key)).map(String::from)
        };
        let sealed = value("Sealed").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        Self {
            name: name.to_owned(),
            attributes: PACKAGE_ATTRIBUTES.map(value),
            sealed_to: location.filter(|_| sealed).cloned(),
            signers: signers.clone(),
        }
    }

    /// The name, with dots; empty for the unnamed package.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The value of one of the [`PACKAGE_ATTRIBUTES`].
    pub fn attribute(&self, key: &str) -> Option<&str> {
        let position = PACKAGE_ATTRIBUTES.iter().position(|known| *known == key)?;
        self.attributes[position].as_deref()
    }

    /// The only location that may supply its classes, if it is sealed.
    pub fn sealed_to(&self) -> Option<&Url> {
        self.sealed_to.as_ref()
    }

    /// The signers that each of its classes has.
    pub fn signers(&self) -> &Signers {
        &self.signers
    }
}
