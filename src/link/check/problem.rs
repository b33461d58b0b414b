use std::sync::Arc;

use serde::Serialize;

use crate::classfile::descriptor::show_member;
use crate::classfile::{Code, decode};
use crate::link::budget::Budget;
use crate::link::{Fault, Finding};
use crate::pattern::matches_pattern;
use crate::text::Printable;
use crate::{Class, ErrorKind, Result};

/// One place where linking fails. Problems sort by error and cause, so that like ones are adjacent.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The simple name of what HotSpot would throw, or [`Self::DUPLICATE_CLASS`].
    pub error: &'static str,
    /// What is wrong, in the same words for every class that it affects.
    pub cause: String,
    /// The JAR or JDK that has the target. For a missing class, the first that has its package.
    pub supplier: Option<String>,
    /// The binary name of the class that fails.
    pub class: String,
    /// Its method that fails, as in `void run(int)`.
    pub member: Option<String>,
    /// Its source file, if it records one.
    pub file: Option<String>,
    /// The source line, if it records lines.
    pub line: Option<u16>,
    /// The JAR or directory that holds the class.
    pub location: Option<String>,
    /// The binary name of the class that is missing, malformed or not as expected.
    pub target: String,
}

impl Problem {
    /// The `error` of a class that hides a different one of the same name. A JVM throws nothing.
    pub const DUPLICATE_CLASS: &'static str = "DuplicateClass";

    pub(super) fn new(class: &str, error: &'static str, cause: String) -> Self {
        Self {
            error,
            cause,
            supplier: None,
            class: class.to_owned(),
            member: None,
            file: None,
            line: None,
            location: None,
            target: class.to_owned(),
        }
    }

    /// The class, and as much of the method and source position as is known, on one line that is
    /// safe to print.
    pub fn site(&self) -> String {
        let mut site = self.class.clone();
        if let Some(member) = &self.member {
            site += &format!(": {member}");
        }
        match (&self.file, self.line) {
            (Some(file), Some(line)) => site += &format!(" ({file}:{line})"),
            (None, Some(line)) => site += &format!(" (line {line})"),
            (_, None) => {}
        }
        Printable(&site).to_string()
    }

    pub(super) fn matches(&self, pattern: &str) -> bool {
        [&self.class, &self.target, self.error]
            .iter()
            .any(|name| matches_pattern(pattern, name))
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} in {}: {}",
            self.error,
            self.site(),
            Printable(&self.cause)
        )
    }
}

/// The problem of a class as a whole.
pub(super) fn problem_loading(class: &str, fault: &Fault) -> Problem {
    let error = match fault.kind {
        ErrorKind::Linkage(error) => error.java_name(),
        _ => "SecurityException",
    };
    Problem {
        supplier: fault.supplier.clone(),
        target: fault.culprit.clone(),
        ..Problem::new(class, error, fault.cause.clone())
    }
}

/// Gives each finding in a class its method and source line.
pub(super) fn problems_in(class: &Arc<Class>, mut findings: Vec<Finding>) -> Result<Vec<Problem>> {
    if findings.is_empty() {
        return Ok(Vec::new());
    }
    let file = class.file()?;
    let (pool, methods) = (file.pool(), file.methods().collect::<Vec<_>>());
    let source = file
        .attribute("SourceFile")
        .and_then(|attribute| pool.utf8(attribute.index().ok()?))
        .map(|name| decode(name).into_owned());
    let method_of = |finding: &Finding| finding.site.map(|(method, _)| method);
    findings.sort_by_key(method_of);
    let (mut problems, mut budget) = (Vec::new(), Budget::of(class));
    for group in findings.chunk_by(|a, b| method_of(a) == method_of(b)) {
        let method = method_of(&group[0]);
        let code = method.and_then(|position| Code::of(&methods[usize::from(position)], pool));
        let lines = code.map(|code| code.lines(pool)).unwrap_or_default();
        let member = method.map(|position| {
            let signature = class.method(position).signature();
            show_member(&decode(signature.name), signature.descriptor)
        });
        let line_at = |(_, pc)| {
            lines[..lines.partition_point(|&[start, _]| start <= pc)]
                .last()
                .map(|&[_, line]| line)
        };
        for finding in group {
            // Findings outside its methods grow with its supertypes, not with its own size.
            if let Some(member) = &member {
                let file = source.as_deref().unwrap_or_default();
                let spent = budget.keep([class.name(), member, file, &finding.fault.cause]);
                spent.map_err(|limit| limit.error(class.name()))?;
            }
            problems.push(Problem {
                member: member.clone(),
                file: source.clone(),
                line: finding.site.and_then(line_at),
                location: class.root_name(),
                ..problem_loading(class.name(), &finding.fault)
            });
        }
    }
    Ok(problems)
}
