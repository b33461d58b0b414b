//! What a URL last served.

use classvault::Url;
use serde::{Deserialize, Serialize};

use crate::remote::validators::Validators;
use crate::vault::SignedHeader;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Without credentials or query.
    pub url: String,
    pub validators: Validators,
    pub served: Served,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Served {
    Nothing,
    Vault {
        #[serde(with = "crate::remote::as_hex", rename = "front")]
        signed_header: Vec<u8>,
    },
    File {
        #[serde(with = "crate::remote::as_hex")]
        digest: [u8; 32],
        size: u64,
    },
}

impl Record {
    /// The unverified signed header, if it is a vault's record.
    pub fn signed_header(&self, location: &Url) -> Option<SignedHeader> {
        match &self.served {
            Served::Vault { signed_header } => {
                SignedHeader::parse(signed_header.clone().into(), location).ok()
            }
            Served::File { .. } | Served::Nothing => None,
        }
    }

    /// The unverified signed header, for upkeep, which knows no URL but the record's own.
    pub fn listed_signed_header(&self) -> Option<SignedHeader> {
        self.signed_header(&Url::parse(&self.url).ok()?)
    }

    /// The digest and size of everything that it needs in the cache.
    pub fn parts(&self) -> Vec<([u8; 32], u64)> {
        if let Served::File { digest, size } = self.served {
            return vec![(digest, size)];
        }
        let signed_header = self.listed_signed_header();
        let blocks = signed_header
            .iter()
            .flat_map(|signed_header| &signed_header.header().blocks);
        blocks
            .map(|block| (*block.digest(), block.size()))
            .collect()
    }
}
