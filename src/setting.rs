//! The settings that an [`Error`](crate::Error)'s remedy can refer to.

macro_rules! settings {
    ($($name:ident = $key:literal,)*) => {
        /// Something that a user can set, by a flag, a builder's method or a configuration file.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("`", $key, "`.")] $name,)*
        }

        impl Setting {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its key in a configuration file, from which each front end makes its own name.
            pub fn key(self) -> &'static str {
                match self {
                    $(Self::$name => $key,)*
                }
            }
        }
    };
}

settings! {
    Alias = "alias",
    AllowUnsigned = "allow-unsigned",
    CacheDir = "cache-dir",
    CacheLimit = "cache-limit",
    ClassPath = "class-path",
    ClientCert = "client-cert",
    ClientKey = "client-key",
    CredentialsFile = "credentials-file",
    Expires = "expires",
    Fetch = "fetch",
    Handover = "handover",
    JavaHome = "java-home",
    JvmOption = "jvm-option",
    Key = "key",
    KeyCommand = "key-command",
    Keystore = "keystore",
    KeystorePasswordFile = "keystore-password-file",
    License = "license",
    Main = "main",
    MinJavaVersion = "min-java-version",
    Mirror = "mirror",
    Module = "module",
    Name = "name",
    NoCodeSigners = "no-code-signers",
    NoEncrypt = "no-encrypt",
    Offline = "offline",
    PackingSecret = "packing-secret",
    PassphraseFile = "passphrase-file",
    Reader = "reader",
    RecordProfile = "record-profile",
    Repository = "repository",
    Runtime = "runtime",
    Serial = "serial",
    SignCert = "sign-cert",
    SignCommand = "sign-command",
    SignKey = "sign-key",
    StateDir = "state-dir",
    Timestamp = "timestamp",
    TlsRoots = "tls-roots",
    Train = "train",
    TrainTimeout = "train-timeout",
    Tree = "tree",
    Trust = "trust",
}
