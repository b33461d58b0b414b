use url::Url;

use super::Signers;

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

/// A permission, in the three parts of a Java policy file's `permission` line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Permission {
    /// The Java class, such as `java.io.FilePermission`.
    pub class: String,
    /// The target, such as `/var/data/-`.
    pub name: Option<String>,
    /// The actions, such as `read,write`.
    pub actions: Option<String>,
}

/// The permissions of a domain.
pub type Permissions = Vec<Permission>;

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
}
