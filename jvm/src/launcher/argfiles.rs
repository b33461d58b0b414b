//! The `java` command's ways of getting options from elsewhere: `JDK_JAVA_OPTIONS` and `@files`.

use std::ffi::OsString;
use std::iter::Peekable;
use std::path::Path;
use std::str::Chars;

use classvault::limits::MAX_CREDENTIAL_FILE_BYTES;
use classvault::text::{decode, read_small_file};
use classvault::{Error, ErrorKind, Result};

/// Splits a variable's value at white space outside quotes. There are no escapes.
pub fn of_variable(name: &str, value: &str) -> Result<Vec<OsString>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for c in value.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if c.is_ascii_whitespace() => words.extend(word.take()),
            None if c == '"' || c == '\'' => quote = Some(c),
            _ => word.get_or_insert_default().push(c),
        }
    }
    if quote.is_some() {
        let cause = "has an unmatched quote";
        return Err(Error::new(ErrorKind::Usage, name, cause, "close it"));
    }
    Ok(words.into_iter().chain(word).map(Into::into).collect())
}

/// Replaces each `@file` with its words, which are not expanded again. `@@` stands for `@`.
pub(super) fn expand_files(words: Vec<OsString>) -> Result<Vec<OsString>> {
    let (mut expanded, mut is_enabled) = (Vec::new(), true);
    for word in words {
        match word.to_str().and_then(|word| word.strip_prefix('@')) {
            _ if word == "--disable-@files" => is_enabled = false,
            Some(rest) if is_enabled && rest.starts_with('@') => expanded.push(rest.into()),
            Some(path) if is_enabled && !path.is_empty() => {
                let bytes = read_small_file(Path::new(path), MAX_CREDENTIAL_FILE_BYTES)?;
                expanded.extend(of_file(decode(&bytes, path)?).map(Into::into));
            }
            _ => expanded.push(word),
        }
    }
    Ok(expanded)
}

fn of_file(text: &str) -> impl Iterator<Item = String> {
    let mut rest = text.chars().peekable();
    std::iter::from_fn(move || next_word(&mut rest))
}

/// Follows the grammar in the manual page of `java`, under "Command-Line Argument Files".
fn next_word(rest: &mut Peekable<Chars<'_>>) -> Option<String> {
    let is_line_end = |c: &char| matches!(c, '\n' | '\r');
    let (mut word, mut quote) = (None::<String>, None);
    while let Some(c) = rest.next() {
        match quote {
            Some(open) if c == open => quote = None,
            Some(_) if is_line_end(&c) => break,
            Some(_) if c == '\\' => {
                let escaped = match rest.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some('t') => '\t',
                    Some('f') => '\x0c',
                    Some(other) if !is_line_end(&other) => other,
                    _ => {
                        while rest.next_if(char::is_ascii_whitespace).is_some() {}
                        continue;
                    }
                };
                word.get_or_insert_default().push(escaped);
            }
            None if c == '"' || c == '\'' => {
                word.get_or_insert_default();
                quote = Some(c);
            }
            None if c == '#' => {
                // `java` also drops a word that runs into a comment.
                word = None;
                rest.find(is_line_end);
            }
            None if c.is_ascii_whitespace() && word.is_some() => break,
            None if c.is_ascii_whitespace() => {}
            _ => word.get_or_insert_default().push(c),
        }
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_comments_quotes_escapes_and_continued_lines() {
        let text = "# note\r\n-Da=\"b #\\t\\\r\n   c\" -Dd=e\\f\r\n\r\n'open\n-Dlast";
        let words: Vec<_> = of_file(text).collect();
        assert_eq!(words, ["-Da=b #\tc", "-Dd=e\\f", "open", "-Dlast"]);
    }

    #[test]
    fn a_variable_needs_its_quotes_closed() {
        let error = of_variable("NAME", "-Da='b").unwrap_err();
        assert_eq!(error.reason(), "has an unmatched quote");
    }
}
