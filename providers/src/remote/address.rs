//! What a URL stands for: the keys under which it is remembered, and its copies on mirrors.

use classvault::Url;
use classvault::text::redacted;
use sha2::{Digest, Sha256};

/// Query parameters of presigned URLs (S3, Google Cloud Storage, CloudFront, Azure). They grant
/// access and never choose the file.
const SIGNING_PREFIXES: [&str; 2] = ["x-amz-", "x-goog-"];
#[rustfmt::skip]
const SIGNING_NAMES: [&str; 19] = [
    "awsaccesskeyid", "googleaccessid", "expires", "signature", "key-pair-id", "policy",
    "sig", "se", "st", "sv", "sp", "spr", "sr", "skoid", "sktid", "skt", "ske", "sks", "skv",
];

/// The same for URLs that differ only in credentials, query and fragment.
pub(super) fn place_key(url: &Url) -> String {
    key(&redacted(url))
}

/// The same for URLs that name one file, however they are signed.
pub(super) fn file_key(url: &Url) -> String {
    let choosing: Vec<_> = url
        .query_pairs()
        .filter(|(name, _)| {
            let name = name.to_ascii_lowercase();
            !SIGNING_NAMES.contains(&&*name)
                && !SIGNING_PREFIXES.iter().any(|p| name.starts_with(p))
        })
        .collect();
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(choosing)
        .finish();
    key(&format!("{}?{query}", redacted(url)))
}

/// The same for URLs that differ only in their queries and in version numbers. Such files tend to
/// share blocks; nothing but speed depends on it.
pub(super) fn family_key(url: &Url) -> String {
    let path = url
        .path()
        .replace(|c: char| c.is_ascii_digit() || c == '.', "");
    key(&(url.origin().ascii_serialization() + &path))
}

fn key(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

/// Where `mirror` has its copy of `url`.
pub(super) fn on_mirror(url: &Url, mirror: &Url) -> Url {
    let name = url.path().rsplit('/').next().unwrap_or_default();
    let mut copy = mirror.clone();
    if mirror.path().rsplit('/').next() != Some(name) {
        copy.set_path(&format!("{}/{name}", mirror.path().trim_end_matches('/')));
    }
    copy
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(rest: &str) -> Url {
        Url::parse(&format!("https://example.com/{rest}")).unwrap()
    }

    #[test]
    fn a_signature_does_not_make_another_file_but_other_parameters_do() {
        let key = |rest| file_key(&url(rest));
        assert_eq!(key("a?X-Amz-Signature=1&X-Amz-Date=2#x"), key("a"));
        assert_eq!(key("a?id=1&sig=1"), key("a?id=1&sig=2"));
        assert_ne!(key("a?id=1"), key("a?id=2"));
    }

    #[test]
    fn a_mirror_is_a_folder_or_the_copy_itself() {
        let copy = |mirror| on_mirror(&url("x/a%20b.vault?secret"), &url(mirror));
        assert_eq!(copy("m"), url("m/a%20b.vault"));
        assert_eq!(copy("m/"), url("m/a%20b.vault"));
        assert_eq!(copy("m/a%20b.vault?sig=1"), url("m/a%20b.vault?sig=1"));
    }
}
