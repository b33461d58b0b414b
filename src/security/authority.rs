//! Trust through a certificate authority (RFC 5280 path validation, by webpki).

use std::time::Duration;

use der::oid::ObjectIdentifier;
use der::oid::db::rfc5280::{ID_KP_CODE_SIGNING, ID_KP_TIME_STAMPING};
use rustls_pki_types::{CertificateDer, SignatureVerificationAlgorithm, UnixTime};
use webpki::{ALL_VERIFICATION_ALGS, EndEntityCert, KeyUsage, anchor_from_trusted_cert};

use super::critical_policies::{OverOriginals, readable_copy};
use super::subject::Subject;
use super::{Certificate, Signer, Timestamp};

static CODE_SIGNING: ObjectIdentifier = ID_KP_CODE_SIGNING;
static TIME_STAMPING: ObjectIdentifier = ID_KP_TIME_STAMPING;

/// Whoever a CA certifies for code signing under one subject.
#[derive(Debug, Clone)]
pub(super) struct Authority {
    pub anchors: Vec<Certificate>,
    pub subject: Subject,
    /// The CAs of the timestamp authorities whose word counts, or those authorities themselves.
    pub timestamp_anchors: Vec<Certificate>,
}

impl Authority {
    /// Whether a certificate claims the subject. Only [`check`](Self::check) says if rightly.
    pub fn names(&self, leaf: &Certificate) -> bool {
        Subject::of(leaf) == self.subject
    }

    /// Checks the chain now, or else at its timestamp. The error completes "the signer, …".
    pub fn check(&self, signer: &Signer) -> Result<(), String> {
        let at = |time| validate(signer.chain(), &self.anchors, &CODE_SIGNING, time);
        let Err(fault) = at(jiff::Timestamp::now()) else {
            return Ok(());
        };
        let fault = match signer.timestamp() {
            Some(stamp) if fault == OUT_OF_DATE => match self.check_timestamp(stamp) {
                Ok(()) => match at(stamp.time()) {
                    Ok(()) => return Ok(()),
                    Err(fault) => fault,
                },
                Err(its) => format!(
                    "{fault}, and whose timestamp is from {}, which {its}",
                    stamp.signer.certificate()
                ),
            },
            _ => fault,
        };
        Err(format!("whose certificate {fault}"))
    }

    fn check_timestamp(&self, stamp: &Timestamp) -> Result<(), String> {
        if let Some(weakness) = stamp.signer.weakness() {
            return Err(format!("uses {weakness}"));
        }
        let anchors = &self.timestamp_anchors;
        let key = stamp.signer.certificate().public_key();
        if anchors.iter().any(|anchor| anchor.public_key() == key) {
            return Ok(());
        }
        validate(stamp.chain(), anchors, &TIME_STAMPING, stamp.time())
    }
}

const OUT_OF_DATE: &str = "has expired or is not yet valid";

fn validate(
    chain: &[Certificate],
    anchors: &[Certificate],
    usage: &'static ObjectIdentifier,
    time: jiff::Timestamp,
) -> Result<(), String> {
    // The leaf must have the usage. A CA without the extension is not limited.
    if !chain[0].purposes().contains(usage) || !chain[0].may_sign() {
        let purpose = if *usage == CODE_SIGNING {
            "code signing"
        } else {
            "timestamps"
        };
        return Err(format!("is not meant for {purpose}"));
    }
    let copies = Vec::from_iter(chain.iter().map(readable_copy));
    let anchors = Vec::from_iter(anchors.iter().map(|it| CertificateDer::from(it.der())));
    let algorithms = Vec::from_iter(ALL_VERIFICATION_ALGS.iter().map(|it| OverOriginals {
        algorithm: *it,
        copies: &copies,
        originals: chain,
    }));
    let algorithms: Vec<&dyn SignatureVerificationAlgorithm> =
        algorithms.iter().map(|it| it as _).collect();
    let seconds = u64::try_from(time.as_second()).unwrap_or(0);
    let verify = || {
        let anchors: Result<Vec<_>, _> = anchors.iter().map(anchor_from_trusted_cert).collect();
        EndEntityCert::try_from(&copies[0])?.verify_for_usage(
            &algorithms,
            &anchors?,
            &copies[1..],
            UnixTime::since_unix_epoch(Duration::from_secs(seconds)),
            KeyUsage::required_if_present(usage.as_bytes()),
            None,
            None,
        )?;
        Ok(())
    };
    verify().map_err(|error| match error {
        webpki::Error::CertExpired { .. } | webpki::Error::CertNotValidYet { .. } => {
            OUT_OF_DATE.to_owned()
        }
        webpki::Error::UnknownIssuer => "is not from an authority that the policy names".to_owned(),
        other => format!("has no valid chain to the policy's authority ({other:?})"),
    })
}
