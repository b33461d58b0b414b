use url::Url;

use super::{Permission, Permissions, Signers};

/// Where a class came from and who signed it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CodeSource {
    location: Option<Url>,
    signers: Signers,
}

impl CodeSource {
    /// Pairs a location with signers.
    pub fn new(location: Option<Url>, signers: Signers) -> Self {
        Self { location, signers }
    }

    /// The JAR, directory or vault member; none for a class that was defined from raw bytes.
    pub fn location(&self) -> Option<&Url> {
        self.location.as_ref()
    }

    /// The signers.
    pub fn signers(&self) -> &Signers {
        &self.signers
    }
}

/// A code source and its permissions. This is an identity for a host to act on, not a sandbox.
#[derive(Debug, Default)]
pub struct ProtectionDomain {
    code_source: CodeSource,
    permissions: Permissions,
}

impl ProtectionDomain {
    /// Pairs a code source with permissions.
    pub fn new(code_source: CodeSource, permissions: Permissions) -> Self {
        Self {
            code_source,
            permissions,
        }
    }

    /// The code source.
    pub fn code_source(&self) -> &CodeSource {
        &self.code_source
    }

    /// The permissions that the trust policy gives this code.
    pub fn permissions(&self) -> &[Permission] {
        &self.permissions
    }

    /// Whether its permissions include `wanted`, by Java's rules for files, properties and the
    /// JDK's named permissions. For any other class the target must be the very same, so the
    /// answer may be no where Java's is yes.
    pub fn implies(&self, wanted: &Permission) -> bool {
        wanted.is_implied_by(&self.permissions)
    }
}
