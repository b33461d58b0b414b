use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use classvault::limits::MAX_CREDENTIAL_FILE_BYTES;
use classvault::security::FileKind;
use classvault::text::{Printable, read_small_file};
use classvault::{Error, ErrorKind, Result};
use classvault_providers::atomic::{Access, AtomicFile, check_vacant};
use classvault_providers::keys::{ReaderKey, ReaderPublicKey};
use classvault_providers::pack::parse_expiry;
use classvault_providers::vault::{self, Handover, LicenseTerms};

use crate::options::{SIGNERS, Signing};
use crate::output::{print, print_json};

/// Let one customer's key open a product's vaults, with no packing
#[derive(clap::Args)]
#[command(group(ArgGroup::new("identity").required(true).args(SIGNERS)))]
pub struct License {
    /// The product key: the private reader key that the vaults are packed for. Repeat it for earlier ones
    #[arg(long, value_name = "FILE", required = true)]
    key: Vec<PathBuf>,

    /// The customer's public reader key
    #[arg(long = "for", value_name = "FILE")]
    customer: PathBuf,

    /// When it ends: 2031-12-31 (at its start, in UTC), 2031-12-31T18:00+01:00, or 30d from now
    #[arg(long, value_name = "DATE")]
    expires: Option<String>,

    /// Something that the application can read, such as seats=5
    #[arg(long, value_name = "NAME=VALUE", value_parser = claim)]
    claim: Vec<(String, String)>,

    /// Hand-overs that lead to the signing key, so that it also opens the releases of earlier keys
    #[arg(long, value_name = "FILE")]
    handover: Vec<PathBuf>,

    /// The licence to write. It replaces no file but a licence
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    signing: Signing,
}

impl License {
    pub fn run(self) -> Result<()> {
        let mut claims = BTreeMap::new();
        for (name, value) in self.claim {
            if claims.insert(name.clone(), value).is_some() {
                return Err(Error::new(
                    ErrorKind::Usage,
                    name,
                    "is claimed twice",
                    "give it once",
                ));
            }
        }
        let expires = self.expires.as_deref().map(parse_expiry).transpose()?;
        let product = self.key.iter().map(|path| ReaderKey::read(path));
        let product: Vec<_> = product.collect::<Result<_>>()?;
        let customer = ReaderPublicKey::read(&self.customer)?;
        let handovers = Handover::read_all(&self.handover)?;
        if !is_license(&self.output) {
            check_vacant(&self.output)?;
        }
        let issuer = self.signing.open(&self.output)?;
        let terms = LicenseTerms { expires, claims };
        let license = vault::License::issue(&terms, &product, &customer, &*issuer, &handovers)?;
        AtomicFile::with(&self.output, Access::Shared, license.to_pem().as_bytes())?.replace()?;
        print(Printable(&format!(
            "{}: for reader {}, {}",
            self.output.display(),
            license.customer(),
            license
                .terms()
                .expires
                .map_or("for ever".into(), |time| format!("until {time}")),
        )))
    }
}

/// Whether a file is meant as a licence.
pub(super) fn is_license(path: &Path) -> bool {
    let is_small = |it: fs::Metadata| it.is_file() && it.len() <= MAX_CREDENTIAL_FILE_BYTES;
    fs::metadata(path).is_ok_and(is_small)
        && read_small_file(path, MAX_CREDENTIAL_FILE_BYTES)
            .is_ok_and(|bytes| FileKind::of(&bytes) == FileKind::License)
}

/// Shows a licence. Whether its issuer counts depends on the vault that it is to open.
pub(super) fn inspect(path: &Path, as_json: bool) -> Result<()> {
    let bytes = read_small_file(path, MAX_CREDENTIAL_FILE_BYTES)?;
    let license = vault::License::from_pem(&bytes, path.display())?;
    let (issuer, customer) = (license.issuer().to_string(), license.customer().to_string());
    let products = Vec::from_iter(license.products().map(|id| id.to_string()));
    let (issued, claims) = (license.issued().to_string(), &license.terms().claims);
    let expires = license.terms().expires.map(|time| time.to_string());
    if as_json {
        return print_json(&serde_json::json!({
            "issuer": issuer, "customer": customer, "products": products,
            "issued": issued, "expires": expires, "claims": claims,
        }));
    }
    let rows = [
        (
            "trust",
            "unverified: the issuer is judged when a vault is opened".into(),
        ),
        ("issuer", issuer),
        ("customer", customer),
        ("products", products.join(", ")),
        ("issued", issued),
        ("expires", expires.unwrap_or("never".into())),
    ];
    let claims = claims
        .iter()
        .map(|(name, value)| ("claim", format!("{name}={value}")));
    let mut rows = rows.into_iter().chain(claims);
    rows.try_for_each(|(label, value)| print(format_args!("{label:>10}  {}", Printable(&value))))
}

fn claim(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = parts.ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}
