//! The ways in which loading and linking fail.

use std::fmt::Display;
use std::sync::Arc;

use super::LinkageError;
use crate::{Error, ErrorKind};

/// Something wrong with the classes themselves, for which a JVM would throw.
#[derive(Debug)]
pub(crate) struct Fault {
    /// `Linkage`, or `Prohibited` for a `SecurityException`.
    pub kind: ErrorKind,
    /// The binary name of the class that is missing, malformed or not as expected.
    pub culprit: String,
    /// The name of the root that supplied the culprit, if it was loaded.
    pub supplier: Option<String>,
    /// A statement that does not depend on who ran into it, so that equal causes can be grouped.
    pub cause: String,
}

impl Fault {
    #[cold]
    pub fn new(error: LinkageError, culprit: &str, cause: impl Display) -> Arc<Self> {
        Arc::new(Self {
            kind: ErrorKind::Linkage(error),
            culprit: culprit.to_owned(),
            supplier: None,
            cause: cause.to_string(),
        })
    }

    /// A fault that lies with a class that was loaded.
    #[cold]
    pub fn of(error: LinkageError, culprit: &crate::Class, cause: impl Display) -> Arc<Self> {
        Arc::new(Self {
            kind: ErrorKind::Linkage(error),
            culprit: culprit.name().to_owned(),
            supplier: culprit.root_name(),
            cause: cause.to_string(),
        })
    }

    pub fn missing(name: &str) -> Arc<Self> {
        Self::new(
            LinkageError::NoClassDefFound,
            name,
            format_args!("class {name} is missing"),
        )
    }

    /// The error as `origin` meets it.
    pub fn to_error(&self, origin: impl Display) -> Error {
        let remedy = match self.kind {
            ErrorKind::Linkage(error) => error.remedy(),
            _ => "supply the whole package from one source",
        };
        Error::new(self.kind, origin, &self.cause, remedy)
    }
}

/// A fault, and where in a class it is met.
#[derive(Debug, Clone)]
pub(crate) struct Finding {
    /// The position of the method in the class file, and of the instruction in the method.
    pub site: Option<(u16, u16)>,
    pub fault: Arc<Fault>,
}

/// Why a step of loading or linking gave no result.
#[derive(Debug, Clone)]
pub(crate) enum Failure {
    /// A verdict on the classes, which is remembered and reported.
    Fault(Arc<Fault>),
    /// The gate's verdict on the named class, in the gate's own words.
    Refused(Arc<Fault>, Error),
    /// No verdict: a source is unreachable, damaged or untrusted, or a limit was passed.
    Abort(Error),
}

impl Failure {
    /// Sorts an error that the gate gave for the class `name`.
    pub fn at_gate(name: &str, error: Error) -> Self {
        let subject = match error.kind() {
            ErrorKind::Linkage(_) => format!("class {name}"),
            ErrorKind::Prohibited => format!("a class in {}", crate::name::package_of(name)),
            _ => return Self::Abort(error),
        };
        let fault = Fault {
            kind: error.kind(),
            culprit: name.to_owned(),
            supplier: None,
            cause: format!("{subject}: {}", error.reason()),
        };
        Self::Refused(Arc::new(fault), error)
    }

    /// The verdict, or the error that prevented one.
    pub fn into_fault(self) -> Result<Arc<Fault>, Error> {
        match self {
            Self::Fault(fault) | Self::Refused(fault, _) => Ok(fault),
            Self::Abort(error) => Err(error),
        }
    }

    /// The error for someone who asked for the class `name`.
    pub fn into_error(self, name: &str) -> Error {
        match self {
            Self::Fault(fault) => fault.to_error(name),
            Self::Refused(_, error) | Self::Abort(error) => error,
        }
    }
}

impl From<Arc<Fault>> for Failure {
    fn from(fault: Arc<Fault>) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Abort(error)
    }
}

impl LinkageError {
    /// What usually mends it.
    pub(crate) fn remedy(self) -> &'static str {
        match self {
            Self::General => "let both loaders get that class from one place",
            Self::ClassFormat | Self::Verify => "compile or fetch the class again",
            Self::NoClassDefFound => "add the JAR that has the class",
            Self::UnsupportedClassVersion => "use a newer JDK, or compile with a lower --release",
            _ => "compile against the versions that are used at run time",
        }
    }
}
