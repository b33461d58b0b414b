//! What goes with a release's signature: hand-overs, a timestamp, and advice about the certificate.

use classvault::limits::vault::{MAX_HANDOVERS, MAX_TIMESTAMP_BYTES};
use classvault::security::{Certificate, Timestamp};
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Setting, Url};
use pollster::block_on;

use crate::remote::Remote;
use crate::transport::http::is_http;
use crate::vault::{Attachment, Attachments, Handover, Lineage, SignedHeader};

/// The hand-overs that lead to `key`. Each that is `given` for this vault must be among them. Those
/// of earlier releases are carried on, since clients that trust only an old key need them for ever.
pub(super) fn lineage<'a>(
    key: &Certificate,
    vault: &str,
    given: &[Handover],
    earlier: impl Iterator<Item = &'a SignedHeader>,
) -> Result<Lineage> {
    let mut all = given.to_vec();
    for lineage in earlier.filter_map(|release| release.lineage().ok()) {
        all.extend_from_slice(lineage.handovers());
    }
    let lineage = Lineage::leading_to(key, vault, &all);
    let mut for_this_vault = given.iter().filter(|it| it.vault() == vault).peekable();
    let cause = if !given.is_empty() && for_this_vault.peek().is_none() {
        format!(
            "is not \"{}\", which the hand-over is for",
            given[0].vault()
        )
    } else if let Some(stray) = for_this_vault.find(|it| !lineage.has_predecessor(it.predecessor()))
    {
        let old = stray.predecessor();
        format!("has a hand-over from {old} that does not lead to the signing key, {key}")
    } else if lineage.handovers().len() > MAX_HANDOVERS {
        format!("has more than {MAX_HANDOVERS} hand-overs")
    } else {
        return Ok(lineage);
    };
    let remedy = "give the hand-overs that lead from a key that clients trust to this one";
    Err(Error::new(ErrorKind::Usage, vault, cause, remedy).with_setting(Setting::Handover))
}

/// Has the signature stamped by the RFC 3161 authority at `url`.
pub(super) fn timestamp<'a>(url: &str, remote: &'a Remote) -> Result<Attachments<'a>> {
    let url = Url::parse(url).ok().filter(is_http).ok_or_else(|| {
        let (origin, remedy) = ("the timestamp authority", "give its http: or https: URL");
        Error::new(ErrorKind::Usage, origin, "is not a URL", remedy)
            .with_setting(Setting::Timestamp)
    })?;
    let make = move |signature: &[u8]| {
        let request = Timestamp::request(signature);
        // The status comes before the token.
        let limit = MAX_TIMESTAMP_BYTES + 16;
        let response = block_on(remote.post(&url, "application/timestamp-query", request, limit))?;
        let token =
            Timestamp::token_in(&response).filter(|it| Timestamp::verify(it, signature).is_ok());
        let token = token.ok_or_else(|| {
            let cause = "answered with no timestamp for this signature";
            let remedy = "check that it is an RFC 3161 authority that takes SHA-256";
            Error::new(ErrorKind::Io, redacted(&url), cause, remedy)
                .with_setting(Setting::Timestamp)
        })?;
        Ok(vec![Attachment {
            kind: Attachment::TIMESTAMP,
            body: Bytes::copy_from_slice(token),
        }])
    };
    Ok(Attachments {
        room: MAX_TIMESTAMP_BYTES + 16,
        make: Box::new(make),
    })
}

/// What the certificate's dates mean for clients. Those that pin its key disregard them.
pub(super) fn advice(certificate: &Certificate, is_stamped: bool) -> Option<String> {
    let (validity, now) = (certificate.validity(), jiff::Timestamp::now());
    let (start, end) = (validity.start(), validity.end());
    let (state, when) = if now > *end {
        (format!("expired at {end}"), "refuse this vault")
    } else if now < *start {
        (
            format!("is not valid before {start}"),
            "refuse this vault until then",
        )
    } else if !is_stamped && !certificate.is_self_issued() {
        (
            format!("expires at {end}"),
            "will then refuse this vault, since it has no timestamp",
        )
    } else {
        return None;
    };
    Some(format!(
        "the certificate of {certificate} {state}: clients that trust it through a CA {when}"
    ))
}
