/// How a loader orders its parent and its own sources.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Delegation {
    /// The parent first, as in the JDK.
    #[default]
    ParentFirst,
}

/// Where to look for one class or resource, in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The parent, then the loader's own sources.
    ParentFirst,
}

impl Delegation {
    /// The route for a package, written with dots.
    pub fn route(&self, _package: &str) -> Route {
        Route::ParentFirst
    }
}
