//! What a URL last served.

use classvault::Url;
use serde::{Deserialize, Serialize};

use crate::remote::validators::Validators;
use crate::vault::Front;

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
        #[serde(with = "crate::remote::as_hex")]
        front: Vec<u8>,
    },
    File {
        #[serde(with = "crate::remote::as_hex")]
        digest: [u8; 32],
        size: u64,
    },
}

impl Record {
    /// The unverified front, if it is a vault's record.
    pub fn front(&self, location: &Url) -> Option<Front> {
        match &self.served {
            Served::Vault { front } => Front::parse(front.clone().into(), location).ok(),
            Served::File { .. } | Served::Nothing => None,
        }
    }

    /// The unverified front, for upkeep, which knows no URL but the record's own.
    pub fn listed_front(&self) -> Option<Front> {
        self.front(&Url::parse(&self.url).ok()?)
    }

    /// The digest and size of everything that it needs in the cache.
    pub fn parts(&self) -> Vec<([u8; 32], u64)> {
        if let Served::File { digest, size } = self.served {
            return vec![(digest, size)];
        }
        let front = self.listed_front();
        let blocks = front.iter().flat_map(|front| &front.header().blocks);
        blocks
            .map(|block| (*block.digest(), block.size()))
            .collect()
    }
}
