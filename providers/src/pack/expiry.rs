//! When a vault or a licence ends.

use classvault::{Error, ErrorKind, Result, Setting};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

/// Reads `2031-12-31` (its start, in UTC), `2031-12-31T18:00+01:00`, or a time from now such as `30d`.
pub fn parse_expiry(text: &str) -> Result<Timestamp> {
    // A date's parser would also take a time with no offset, and drop it.
    let parsed = if let Ok(date) = Date::strptime("%Y-%m-%d", text) {
        date.to_zoned(TimeZone::UTC).map(|time| time.timestamp())
    } else if let Some(span) = span(text) {
        let later = Timestamp::now().to_zoned(TimeZone::UTC).checked_add(span);
        later.map(|time| time.timestamp())
    } else {
        text.parse()
    };
    parsed.map_err(|error| {
        let cause = "is not a date, or a time with its offset, or a time from now";
        let remedy = "write it as in 2031-12-31, 2031-12-31T18:00+01:00, 30d, 6mo or 90min";
        Error::new(ErrorKind::Usage, text, cause, remedy)
            .with_setting(Setting::Expires)
            .caused_by(error)
    })
}

/// `6m` would be minutes to the parser, and months to most publishers.
fn span(text: &str) -> Option<Span> {
    let is_plain = text.ends_with(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'm' | 'M'));
    text.parse().ok().filter(|_| is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_from_now_must_be_unambiguous() {
        let ahead = parse_expiry("30d")
            .unwrap()
            .duration_since(Timestamp::now());
        assert_eq!((ahead.as_secs_f64() / 3600.0).round(), 720.0);
        for unclear in ["6m", "30", "18:00:00", "2031-12-31T18:00"] {
            assert!(parse_expiry(unclear).is_err(), "{unclear}");
        }
    }
}
