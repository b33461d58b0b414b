//! What the cache has for a location.

use classvault::{Error, Result, Url};

use super::candidate::{Admission, Candidate};
use crate::remote::Context;
use crate::remote::cache::{Lease, Record, Stored, Version};
use crate::remote::rollback::rolled_back;
use crate::vault::SignedHeader;

pub struct Cached {
    pub record: Option<Record>,
    /// Those that pass the rules, each with whether it is whole. A downloaded update comes last.
    pub candidates: Vec<(Candidate, bool)>,
    /// Why one did not.
    pub refusal: Option<Error>,
    _leases: Vec<Lease>,
}

impl Cached {
    pub fn read(admission: &Admission<'_>, location: &Url, may_be_absent: bool) -> Result<Self> {
        let Context { cache, options, .. } = admission.context;
        let record = match cache.record(location) {
            Err(unreadable) if options.offline => return Err(unreadable),
            record => record.unwrap_or_default(),
        };
        let (mut candidates, mut refusal, mut leases) = (Vec::new(), None, Vec::new());
        let versions = record.iter().flat_map(Record::versions);
        for version in versions.filter(|it| may_be_absent || it.served != Stored::Nothing) {
            leases.extend(cache.lease(&version.parts(location)));
            match admission.cached(location, version) {
                Some(Ok(candidate)) => {
                    let parts = version.required_parts(location);
                    let is_whole = parts.iter().all(|(digest, size)| cache.has(digest, *size));
                    candidates.push((candidate, is_whole));
                }
                Some(Err(error)) => refusal = Some(error),
                None => {}
            }
        }
        Ok(Self {
            record,
            candidates,
            refusal,
            _leases: leases,
        })
    }

    pub fn has(&self, version: &Version) -> bool {
        self.candidates.iter().any(|(it, _)| it.version == *version)
    }

    /// The one that an update has to leave in place.
    pub fn whole(&self) -> Option<&Candidate> {
        let whole = self.candidates.iter().find(|(_, is_whole)| *is_whole);
        whole.map(|(candidate, _)| candidate)
    }

    /// The one that the server sent last.
    pub fn latest(&self) -> Option<&Candidate> {
        self.candidates.last().map(|(candidate, _)| candidate)
    }

    /// An origin that is behind may also have an expired release, or one by a retired signer.
    pub fn refuse_older(&self, served: &SignedHeader) -> Result<()> {
        let whole = self.whole().and_then(|it| it.payload.release());
        let whole = whole.filter(|held| {
            let lineage = served.lineage();
            !lineage.is_ok_and(|it| it.has_predecessor(held.signer().certificate()))
        });
        match whole.map(|it| (it.header(), served.header())) {
            Some((held, sent)) if sent.name == held.name && sent.serial < held.serial => {
                served.signer()?;
                Err(rolled_back(served.location(), sent.serial, held.serial))
            }
            _ => Ok(()),
        }
    }
}
