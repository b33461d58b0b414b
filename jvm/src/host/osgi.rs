//! `Export-Package` and `Import-Package`, in the syntax of OSGi Core (sections 1.3.2 and 3.2).

use std::fmt;
use std::ops::{Bound, RangeBounds};

/// `MAJOR.MINOR.MICRO.QUALIFIER`, of which any end may be left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version {
    numbers: [u32; 3],
    qualifier: String,
}

/// `[1.0,2)` and the like, or a lowest version alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Range(Bound<Version>, Bound<Version>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Export {
    pub package: String,
    pub version: Version,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Import {
    pub package: String,
    pub range: Range,
    /// The only plugin that may supply it.
    pub from: Option<String>,
    pub is_optional: bool,
}

/// The error is the text that cannot be read.
type Parsed<'a, T> = Result<T, &'a str>;

impl Version {
    pub fn parse(text: &str) -> Parsed<'_, Self> {
        let mut version = Self::default();
        let mut parts = text.trim().splitn(4, '.');
        for (number, part) in version.numbers.iter_mut().zip(&mut parts) {
            *number = part.parse().map_err(|_| text)?;
        }
        version.qualifier = parts.next().unwrap_or_default().to_owned();
        Ok(version)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, micro] = self.numbers;
        let dot = if self.qualifier.is_empty() { "" } else { "." };
        write!(f, "{major}.{minor}.{micro}{dot}{}", self.qualifier)
    }
}

impl Range {
    const ANY: Self = Self(Bound::Unbounded, Bound::Unbounded);

    fn parse(text: &str) -> Parsed<'_, Self> {
        let Some((low, high)) = text.trim().split_once(',') else {
            let lowest = Bound::Included(Version::parse(text)?);
            return Ok(Self(lowest, Bound::Unbounded));
        };
        let bound = |included: Option<&str>, excluded: Option<&str>| {
            let version = Version::parse(included.or(excluded)?).ok()?;
            Some(match included {
                Some(_) => Bound::Included(version),
                None => Bound::Excluded(version),
            })
        };
        Ok(Self(
            bound(low.strip_prefix('['), low.strip_prefix('(')).ok_or(text)?,
            bound(high.strip_suffix(']'), high.strip_suffix(')')).ok_or(text)?,
        ))
    }

    pub fn contains(&self, version: &Version) -> bool {
        (self.0.as_ref(), self.1.as_ref()).contains(version)
    }
}

/// The package, with what is asked of it.
impl fmt::Display for Import {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.package)?;
        match &self.range.0 {
            Bound::Included(low) => write!(f, " from {low}")?,
            Bound::Excluded(low) => write!(f, " above {low}")?,
            Bound::Unbounded => {}
        }
        match &self.range.1 {
            Bound::Included(high) => write!(f, " to {high}")?,
            Bound::Excluded(high) => write!(f, " to below {high}")?,
            Bound::Unbounded => {}
        }
        self.from.iter().try_for_each(|it| write!(f, " of {it}"))
    }
}

pub(super) fn exports(header: &str) -> Parsed<'_, Vec<Export>> {
    each_package(header, |package, clause| {
        let version = clause.get("version").map(Version::parse).transpose()?;
        Ok(Export {
            package,
            version: version.unwrap_or_default(),
        })
    })
}

pub(super) fn imports(header: &str) -> Parsed<'_, Vec<Import>> {
    each_package(header, |package, clause| {
        Ok(Import {
            package,
            range: clause.get("version").map_or(Ok(Range::ANY), Range::parse)?,
            from: clause.get("bundle-symbolic-name").map(String::from),
            is_optional: clause.get("resolution:") == Some("optional"),
        })
    })
}

/// A clause's attributes and directives. A directive's key ends with its colon.
struct Clause<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Clause<'a> {
    fn get(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.0.iter().find(|(known, _)| known.trim() == key)?;
        Some(value.trim().trim_matches('"'))
    }
}

fn each_package<'a, T>(
    header: &'a str,
    make: impl Fn(String, &Clause<'a>) -> Parsed<'a, T>,
) -> Parsed<'a, Vec<T>> {
    let mut all = Vec::new();
    for text in split_unquoted(header, ',') {
        let parts = || split_unquoted(text, ';');
        let clause = Clause(parts().filter_map(|part| part.split_once('=')).collect());
        for package in parts().filter(|part| !part.contains('=')) {
            // A pattern is bnd's input, and never part of the header that it writes.
            if package.contains(['"', '*', '!', '/', ' ']) {
                return Err(package);
            }
            all.push(make(package.to_owned(), &clause)?);
        }
    }
    Ok(all)
}

fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let parts = text.split(move |c| {
        is_quoted ^= c == '"';
        c == separator && !is_quoted
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clause_may_have_several_packages_and_quoted_commas() {
        let header = r#"a;b ; uses:="x,y" ; version = "[1.2, 2)", c;resolution:=optional,"#;
        let found = imports(header).unwrap();
        let shown: Vec<_> = found.iter().map(Import::to_string).collect();
        let range = "from 1.2.0 to below 2.0.0";
        assert_eq!(shown, [&format!("a {range}"), &format!("b {range}"), "c"]);
        assert_eq!((found[1].is_optional, found[2].is_optional), (false, true));
    }

    #[test]
    fn ranges_compare_by_number_and_heed_their_brackets() {
        for (range, version, is_within) in [
            ("[1.2,2)", "1.10", true),
            ("[1.2,2)", "2.0.0", false),
            ("(1,2]", "1", false),
            ("(1,2]", "1.0.0.beta", true),
            ("(1,2]", "2", true),
            ("1.5", "99", true),
            ("1.5", "1.4.9", false),
        ] {
            let found = Range::parse(range).unwrap();
            let found = found.contains(&Version::parse(version).unwrap());
            assert_eq!(found, is_within, "{version} in {range}");
        }
    }

    #[test]
    fn the_unreadable_part_is_named() {
        assert_eq!(exports("a;version=one"), Err("one"));
        assert_eq!(exports("a.*"), Err("a.*"));
        assert_eq!(imports("a;version=[1,2)"), Err("[1"));
    }
}
