//! The rules that every [`ClassSource`] must keep, as a test suite for providers.
//!
//! Store [`files`] in your source, then pass it to [`check`] from a test.

use futures_util::TryStreamExt;
use futures_util::future::join_all;

use crate::directories::WithDirectories;
use crate::{ClassSource, Directories, Entry, ErrorKind, Result};

/// The paths and bytes that a source under test must hold.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    // Over a mebibyte that hardly compresses, so that it spans blocks in any container.
    let large = (0..300_000_u32).flat_map(|n| n.wrapping_mul(n ^ 0x9e37_79b9).to_le_bytes());
    vec![
        ("top.txt", b"top\n".to_vec()),
        ("p/empty.txt", Vec::new()),
        ("p/a b#c%20+d?.txt", b"special in URLs".to_vec()),
        (
            "p/q/gr\u{f6}\u{df}e \u{5305} \u{1d49c}.txt",
            b"not ASCII".to_vec(),
        ),
        ("p/q/large.bin", large.collect()),
    ]
}

const ABSENT: [&str; 8] = [
    "absent.txt",
    "p/Absent.class",
    "absent/top.txt",
    "top.txt/below",
    "../top.txt",
    "/etc/passwd",
    "p/a b#c +d?.txt",
    "top.txt\0",
];

/// Checks a source that holds [`files`].
///
/// # Panics
///
/// When the source breaks a rule, naming the rule and the path.
///
/// # Errors
///
/// When the source itself fails.
pub async fn check(source: &dyn ClassSource) -> Result<()> {
    let files = files();
    for (path, bytes) in &files {
        gives_exact_bytes(source, path, bytes).await?;
    }
    for path in ABSENT {
        reports_absence_as_none(source, path).await?;
    }
    has_its_directories(source).await?;
    lists_what_it_holds(source, &files).await?;
    let overlapping = files.iter().cycle().take(4 * files.len());
    join_all(overlapping.map(|(path, bytes)| gives_exact_bytes(source, path, bytes)))
        .await
        .into_iter()
        .collect()
}

async fn gives_exact_bytes(source: &dyn ClassSource, path: &str, expected: &[u8]) -> Result<()> {
    let read = source.read(path).await?;
    assert!(
        read.is_some_and(|content| content.bytes() == expected),
        "read({path:?}) must give the stored bytes"
    );
    let Some(stream) = source.stream(path).await? else {
        panic!("stream({path:?}) must find what read finds");
    };
    let pieces: Vec<_> = stream.try_collect().await?;
    assert!(
        pieces.concat() == expected,
        "stream({path:?}) must give the stored bytes"
    );
    let middle = expected.len() as u64 / 2;
    let Some((start, stream)) = source.stream_from(path, middle).await? else {
        panic!("stream_from({path:?}) must find what read finds");
    };
    let pieces: Vec<_> = stream.try_collect().await?;
    assert!(
        start <= middle && pieces.concat() == expected[start as usize..],
        "stream_from({path:?}) must give the stored bytes from where it says"
    );
    assert_eq!(
        source.entry(path).await?.map(|e| (e.path, e.size)),
        Some((path.to_owned(), expected.len() as u64)),
        "entry({path:?}) must give the path and size"
    );
    Ok(())
}

async fn reports_absence_as_none(source: &dyn ClassSource, path: &str) -> Result<()> {
    let found = [
        source.read(path).await?.is_some(),
        source.stream(path).await?.is_some(),
        source.entry(path).await?.is_some(),
    ];
    assert_eq!(
        found, [false; 3],
        "read, stream and entry must not find {path:?}"
    );
    Ok(())
}

/// Only a source that gives its paths is asked, since others need not know of directories.
async fn has_its_directories(source: &dyn ClassSource) -> Result<()> {
    let Some(paths) = source.paths().map(Vec::from_iter) else {
        return Ok(());
    };
    let on_class_path = WithDirectories::new(source);
    for path in ["p/", "p/q/"] {
        if source.directories() != Directories::Own || paths.contains(&path) {
            gives_exact_bytes(&on_class_path, path, &[]).await?;
        }
    }
    for path in ["absent/", "top.txt/", "q/"] {
        reports_absence_as_none(&on_class_path, path).await?;
    }
    Ok(())
}

/// Listing is optional, but a list that is given must be complete and true.
async fn lists_what_it_holds(source: &dyn ClassSource, files: &[(&str, Vec<u8>)]) -> Result<()> {
    let paths = source.paths().map(Vec::from_iter);
    let entries = match source.entries().await {
        Err(error) if paths.is_none() && error.kind() == ErrorKind::Usage => return Ok(()),
        entries => entries?,
    };
    for (path, bytes) in files {
        let listed = entries.iter().filter(|entry| entry.path == *path);
        assert_eq!(
            Vec::from_iter(listed.map(|entry| entry.size)),
            [bytes.len() as u64],
            "entries() must list {path:?} once"
        );
    }
    for Entry { path, .. } in &entries {
        assert!(
            WithDirectories::new(source).entry(path).await?.is_some(),
            "entry({path:?}) must find what entries() lists"
        );
    }
    if let Some(paths) = paths {
        let listed = entries.iter().map(|entry| &*entry.path).collect();
        let [paths, listed] = [paths, listed].map(|mut all| {
            all.retain(|path| !path.ends_with('/'));
            all.sort_unstable();
            all
        });
        assert_eq!(
            paths, listed,
            "paths() and entries() must list the same files"
        );
    }
    Ok(())
}
