//! What the fuzz targets share. Each only requires that no input panics, hangs or exhausts memory.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use classvault::{ClassPath, Gate, Root, Url};
use classvault_providers::transport::MemoryFile;
use pollster::block_on;
use tempfile::NamedTempFile;

/// The input as a file in memory.
pub fn in_memory(input: &[u8]) -> Arc<MemoryFile> {
    Arc::new(MemoryFile::new(
        Url::parse("memory:/input").unwrap(),
        input.to_vec(),
    ))
}

/// The input as a file on disk, until the next call.
pub fn on_disk(input: &[u8]) -> &'static Path {
    static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| NamedTempFile::new().unwrap());
    std::fs::write(FILE.path(), input).unwrap();
    FILE.path()
}

/// Lists, finds, reads and admits what the roots hold.
pub fn use_everything(roots: &[Root]) {
    let gate = Gate::new(ClassPath::new(roots.to_vec(), 17));
    for root in roots {
        let _ = block_on(root.source.manifest());
        for entry in block_on(root.source.entries())
            .unwrap_or_default()
            .iter()
            .take(50)
        {
            let _ = block_on(gate.class_path().find(&entry.path, 2));
            let _ = block_on(root.source.read(&entry.path));
            let _ = block_on(gate.find(&entry.path.trim_end_matches(".class").replace('/', ".")));
        }
    }
}
