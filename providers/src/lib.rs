//! Class sources: directories, JARs and vaults, on disk or over HTTP.
