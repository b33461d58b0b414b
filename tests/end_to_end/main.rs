//! The executable, from keys to a running application.
