//! A trust policy that needs no other file.

use std::path::Path;

use classvault::Result;
use classvault::security::Certificate;
use classvault::text::decode;
use classvault_providers::config::Input;
use pem::Pem;
use toml::de::DeTable;

/// The keys of a `[[signer]]` table whose values name files of certificates.
const CERTIFICATE_KEYS: [&str; 4] = [
    "authorities",
    "certificates",
    "license-issuers",
    "timestamp-authorities",
];

/// The content of a trust file. In a policy, PEM text takes the place of each certificate's path.
pub(crate) fn self_contained(input: &Input) -> Result<Vec<u8>> {
    let (bytes, origin) = input.read("trust")?;
    let text = decode(&bytes, origin).unwrap_or_default();
    let policy = DeTable::parse(text).ok();
    let Some(signers) = policy.as_ref().and_then(|it| it.get_ref().get("signer")) else {
        return Ok(bytes.to_vec());
    };
    let signers = signers.get_ref().as_array().into_iter().flatten();
    let lists = signers.flat_map(|signer| CERTIFICATE_KEYS.map(|key| signer.get_ref().get(key)));
    let lists = lists.flatten().filter_map(|list| list.get_ref().as_array());
    let values = lists.flatten();
    let mut paths =
        Vec::from_iter(values.filter_map(|it| Some((it.span(), it.get_ref().as_str()?))));
    paths.retain(|(_, value)| !value.contains("-----BEGIN"));
    paths.sort_by_key(|(span, _)| span.start);

    let folder = input.path().and_then(Path::parent).unwrap_or(Path::new(""));
    let mut whole = text.to_owned();
    for (span, path) in paths.into_iter().rev() {
        let certificates = Certificate::read_all(&folder.join(path))?;
        let blocks = Vec::from_iter(
            certificates
                .iter()
                .map(|it| Pem::new("CERTIFICATE", it.der())),
        );
        whole.replace_range(span, &format!("'''\n{}'''", pem::encode_many(&blocks)));
    }
    Ok(whole.into())
}
