//! The expressions in which PF4J asks for versions, such as `>=1.2.0 & <2.0.0`.

use std::fmt;

use semver::VersionReq;

use crate::host::version::Precedence;

#[derive(Debug, Clone, Default)]
pub(in crate::host) struct Constraint {
    text: String,
    /// One of these must hold in all its terms, each of which must match or must not. With none,
    /// any version will do.
    alternatives: Vec<Vec<(bool, VersionReq)>>,
}

impl Constraint {
    /// None for parentheses, or for what is no expression.
    pub fn parse(text: &str) -> Option<Self> {
        if matches!(text.trim(), "" | "*") {
            return Some(Self::default());
        }
        let term = |term: &str| {
            let (must_match, term) = match term.trim().strip_prefix("!=") {
                Some(rest) => (false, rest.trim()),
                None => (true, term.trim()),
            };
            let term = match term.split_once(" - ") {
                Some((low, high)) => format!(">={low}, <={high}"),
                // To the semver crate, a bare version would be the lowest of a range.
                None if term.starts_with(|c: char| c.is_ascii_digit()) => format!("={term}"),
                None => term.to_owned(),
            };
            let mut parsed = VersionReq::parse(&term).ok()?;
            // Only the numbers are compared.
            parsed
                .comparators
                .iter_mut()
                .for_each(|it| it.pre = semver::Prerelease::EMPTY);
            Some((must_match, parsed))
        };
        let alternatives = text.replace("||", "|").replace("&&", "&");
        let alternatives = alternatives
            .split('|')
            .map(|it| it.split('&').map(term).collect());
        Some(Self {
            text: text.trim().to_owned(),
            alternatives: alternatives.collect::<Option<_>>()?,
        })
    }

    pub fn admits(&self, version: Option<&str>) -> bool {
        let version = version.and_then(Precedence::of).map(|it| it.to_semver());
        let holds = |(must_match, term): &(bool, VersionReq)| {
            version
                .as_ref()
                .is_some_and(|it| term.matches(it) == *must_match)
        };
        self.alternatives.is_empty() || self.alternatives.iter().any(|all| all.iter().all(holds))
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_mean_what_they_do_to_pf4j() {
        for (text, admitted, refused) in [
            ("1.2.0", "1.2", "1.2.1"),
            ("1.*", "1.9.0", "2.0.0"),
            (">=1.2.0 & <2.0.0", "1.10.0", "2.0.0"),
            ("~1.5 | ^3.1.0", "3.2.0", "1.6.0"),
            ("1.0.0 - 1.4.0", "1.4.0", "1.4.1"),
            ("!=1.1.0", "1.0.0", "1.1.0"),
        ] {
            let constraint = Constraint::parse(text).unwrap();
            let found = [Some(admitted), Some(refused), None].map(|it| constraint.admits(it));
            assert_eq!(found, [true, false, false], "{text}");
        }
        assert!(Constraint::parse("*").unwrap().admits(None));
        assert!(Constraint::parse("!(1.0.0)").is_none());
    }
}
