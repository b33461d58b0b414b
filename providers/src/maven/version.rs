//! Maven's order of versions, and its ranges, as the POM reference specifies them.

use std::cmp::Ordering;
use std::ops::{Bound, RangeBounds};

/// The known qualifiers, in order. The empty one is a release's. Any other comes after them.
const QUALIFIERS: [&str; 7] = ["alpha", "beta", "milestone", "rc", "snapshot", "", "sp"];
const RELEASE: usize = 5;

/// The variants are in their order. A number is its digits' count and its digits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Token {
    Qualifier(usize, String),
    AfterHyphen(usize, String),
    AfterDot(usize, String),
}

impl Token {
    fn new(text: &str, is_after_dot: bool, is_before_digit: bool) -> Self {
        if text.chars().all(|c| c.is_ascii_digit()) {
            let digits = text.trim_start_matches('0').to_owned();
            let number = if is_after_dot {
                Self::AfterDot
            } else {
                Self::AfterHyphen
            };
            return number(digits.len(), digits);
        }
        let name = match text {
            "a" if is_before_digit => "alpha",
            "b" if is_before_digit => "beta",
            "m" if is_before_digit => "milestone",
            "cr" => "rc",
            "final" | "ga" | "release" => "",
            other => other,
        };
        let rank = QUALIFIERS.iter().position(|known| *known == name);
        Self::Qualifier(rank.unwrap_or(QUALIFIERS.len()), name.into())
    }

    /// How it compares with the end of a shorter version.
    fn against_nothing(&self) -> Ordering {
        match self {
            Self::Qualifier(rank, _) => rank.cmp(&RELEASE),
            Self::AfterHyphen(digits, _) | Self::AfterDot(digits, _) => digits.cmp(&0),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Version(Vec<Token>);

impl Version {
    pub fn parse(text: &str) -> Self {
        let (text, mut tokens) = (text.to_ascii_lowercase(), Vec::new());
        let trim = |tokens: &mut Vec<Token>| {
            while tokens.pop_if(|it| it.against_nothing().is_eq()).is_some() {}
        };
        let (mut rest, mut is_after_dot) = (&*text, true);
        while !rest.is_empty() {
            let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
            let end = rest.find(|c: char| ".-_".contains(c) || c.is_ascii_digit() != is_number);
            let (part, after) = rest.split_at(end.unwrap_or(rest.len()));
            let token = Token::new(
                part,
                is_after_dot,
                after.starts_with(|c: char| c.is_ascii_digit()),
            );
            if !matches!(token, Token::AfterDot(..)) {
                trim(&mut tokens);
            }
            tokens.push(token);
            is_after_dot = after.starts_with('.');
            rest = after.strip_prefix(['.', '-', '_']).unwrap_or(after);
        }
        trim(&mut tokens);
        Self(tokens)
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        let at = |position| match (self.0.get(position), other.0.get(position)) {
            (Some(own), Some(others)) => Token::cmp(own, others),
            (Some(own), None) => own.against_nothing(),
            (None, others) => others
                .map_or(Ordering::Equal, Token::against_nothing)
                .reverse(),
        };
        let mut all = (0..self.0.len().max(other.0.len())).map(at);
        all.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// `latest`, or intervals such as `[1.2,2)` and `(,1.0],[1.2,)`.
pub struct VersionRange(Vec<(Bound<Version>, Bound<Version>)>);

impl VersionRange {
    pub fn parse(text: &str) -> Option<Self> {
        let is_latest = ["latest", "release"]
            .iter()
            .any(|it| text.eq_ignore_ascii_case(it));
        let text = if is_latest { "(,)" } else { text };
        let bound = |text: &str, is_included| match text.trim() {
            "" => Bound::Unbounded,
            text if is_included => Bound::Included(Version::parse(text)),
            text => Bound::Excluded(Version::parse(text)),
        };
        let interval = |text: &str| {
            let text = text.trim_start_matches([',', ' ']);
            let inner = text.strip_prefix(['[', '('])?.strip_suffix([']', ')'])?;
            let (low, high) = inner.split_once(',').unwrap_or((inner, inner));
            (!inner.is_empty() && !high.contains(',')).then(|| {
                (
                    bound(low, text.starts_with('[')),
                    bound(high, text.ends_with(']')),
                )
            })
        };
        let intervals: Vec<_> = text
            .split_inclusive([']', ')'])
            .map(interval)
            .collect::<Option<_>>()?;
        (!intervals.is_empty()).then_some(Self(intervals))
    }

    pub fn contains(&self, version: &Version) -> bool {
        self.0.iter().any(|interval| interval.contains(version))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_in_mavens_order() {
        let ascending = "0.9 1-alpha 1-a1 1.0-beta-2 1-M3 1.0.RC1 1-SNAPSHOT 1 1-sp 1-jre 1-1 \
                         1.0.1 1.9 1.10 2 20270104120000000000000";
        let versions = Vec::from_iter(ascending.split_whitespace().map(Version::parse));
        for pair in versions.windows(2) {
            assert!(pair[0] < pair[1], "{pair:?}");
        }
        for same in ["1.0.0", "1.Final", "1-ga", "01"] {
            assert_eq!(Version::parse(same), Version::parse("1"));
        }
    }

    #[test]
    fn a_range_holds_what_its_brackets_say() {
        let held = |range| {
            let range = VersionRange::parse(range).unwrap();
            let all = ["1", "1.5", "2.0", "3"].into_iter();
            Vec::from_iter(all.filter(|it| range.contains(&Version::parse(it)))).join(" ")
        };
        assert_eq!(held("LATEST"), "1 1.5 2.0 3");
        assert_eq!(held("[1.0,2)"), "1 1.5");
        assert_eq!(held("(1,2]"), "1.5 2.0");
        assert_eq!(held("[2]"), "2.0");
        assert_eq!(held("(,1], (2,)"), "1 3");
        for other in ["", "1.0", "[]", "[1,2", "[1,2,3]"] {
            assert!(VersionRange::parse(other).is_none(), "{other}");
        }
    }
}
