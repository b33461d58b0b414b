//! The order of plugins' versions, which come from Maven, OSGi and PF4J alike.

/// The qualifiers of what comes before a release. Maven and OSGi order the others differently.
const EARLY: [&str; 9] = [
    "a",
    "alpha",
    "b",
    "beta",
    "m",
    "milestone",
    "cr",
    "rc",
    "snapshot",
];

/// What counts in a version's order: its numbers, and whether it is an early build of those.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Precedence {
    /// Without zeros at the end.
    numbers: Vec<u64>,
    is_release: bool,
}

impl Precedence {
    /// None if it does not begin with a number.
    pub fn of(version: &str) -> Option<Self> {
        let version = version.trim().trim_start_matches('v').split('+').next()?;
        let end = version.find(|c: char| c != '.' && !c.is_ascii_digit());
        let (digits, qualifier) = version.split_at(end.unwrap_or(version.len()));
        let numbers = digits
            .trim_end_matches('.')
            .split('.')
            .map(|it| it.parse().ok());
        let mut numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        while numbers.pop_if(|last| *last == 0).is_some() {}
        let mut words = qualifier.split(|c: char| !c.is_ascii_alphabetic());
        let is_release = !words.any(|word| EARLY.contains(&&*word.to_ascii_lowercase()));
        Some(Self {
            numbers,
            is_release,
        })
    }

    /// Its first three numbers.
    pub fn to_semver(&self) -> semver::Version {
        let number = |position| self.numbers.get(position).copied().unwrap_or(0);
        semver::Version::new(number(0), number(1), number(2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_as_their_authors_mean_them() {
        let of = |version| Precedence::of(version).unwrap();
        let rising = [
            "0.9",
            "1.9-SNAPSHOT",
            "1.9",
            "1.9.0.1",
            "1.10",
            "2.0.0-RC1",
            "v2",
        ];
        assert!(rising.map(of).is_sorted_by(|a, b| a < b));
        for same in ["2.0.0", "2.0.Final", "2-jre", "2.0+b7"] {
            assert_eq!(of(same), of("2"), "{same}");
        }
        assert_eq!(Precedence::of("latest"), None);
    }
}
