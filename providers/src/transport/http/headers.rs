//! Validators and conditions (RFC 9110, 8.8 and 13.1).

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{
    DATE, ETAG, HeaderMap, HeaderName, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED,
};

use crate::transport::Validator;

pub fn validator(headers: &HeaderMap) -> Validator {
    Validator {
        etag: header(headers, ETAG).map(str::to_owned),
        last_modified: header(headers, LAST_MODIFIED).map(str::to_owned),
    }
}

/// A file that was written in the second of the response may be written again in it (8.8.2.2), and
/// nginx's tag is only that second and the size.
pub fn lasting_validator(headers: &HeaderMap) -> Validator {
    let mut validator = validator(headers);
    if let Some(modified) = header_date(headers, LAST_MODIFIED)
        && header_date(headers, DATE).is_some_and(|now| now <= modified)
    {
        let by_second = format!("\"{:x}-", modified.as_second());
        validator.etag.take_if(|tag| tag.contains(&by_second));
        validator.last_modified = None;
    }
    validator
}

/// The header that asks for the file only if it is none of these versions.
pub fn condition(cached: &[Validator]) -> HeaderMap {
    let tags = Vec::from_iter(cached.iter().filter_map(|it| it.etag.as_deref()));
    let by_tag = (!tags.is_empty()).then(|| (IF_NONE_MATCH, tags.join(", ")));
    let by_date = || Some((IF_MODIFIED_SINCE, cached.first()?.last_modified.clone()?));
    let header = by_tag.or_else(by_date);
    HeaderMap::from_iter(header.and_then(|(name, value)| Some((name, value.parse().ok()?))))
}

pub fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn header_date(headers: &HeaderMap, name: HeaderName) -> Option<Timestamp> {
    DateTimeParser::new()
        .parse_timestamp(header(headers, name)?)
        .ok()
}
