//! What tells one version of a file on a server from the next (RFC 9110, 8.8).

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{
    DATE, ETAG, HeaderMap, HeaderName, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED,
};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validators {
    etag: Option<String>,
    last_modified: Option<String>,
}

impl Validators {
    pub fn of(headers: &HeaderMap) -> Self {
        Self {
            etag: header(headers, ETAG).map(str::to_owned),
            last_modified: header(headers, LAST_MODIFIED).map(str::to_owned),
        }
    }

    /// Those that a later version is sure to change. A file that was written in the second of the
    /// reply may be written again in it (8.8.2.2), and nginx's tag is only that second and the size.
    pub fn lasting(headers: &HeaderMap) -> Self {
        let mut validators = Self::of(headers);
        if let Some(modified) = header_date(headers, LAST_MODIFIED)
            && header_date(headers, DATE).is_some_and(|now| now <= modified)
        {
            let by_second = format!("\"{:x}-", modified.as_second());
            validators.etag.take_if(|tag| tag.contains(&by_second));
            validators.last_modified = None;
        }
        validators
    }

    /// The header that asks for the file only if it is another version.
    pub fn condition(&self) -> HeaderMap {
        let by_tag = self.etag.iter().map(|tag| (IF_NONE_MATCH, tag));
        let by_date = self
            .last_modified
            .iter()
            .map(|date| (IF_MODIFIED_SINCE, date));
        by_tag
            .chain(by_date)
            .filter_map(|(name, value)| Some((name, value.parse().ok()?)))
            .take(1)
            .collect()
    }
}

pub fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn header_date(headers: &HeaderMap, name: HeaderName) -> Option<Timestamp> {
    DateTimeParser::new()
        .parse_timestamp(header(headers, name)?)
        .ok()
}
