use super::{MANIFEST_PATH, Manifest, Section, Span};
use crate::{Error, ErrorKind, Result};

/// The JDK reads each line, with its ending, into a buffer of this size.
const LINE_BYTES: usize = 512;
/// `Attributes.Name` allows no more.
const NAME_BYTES: usize = 70;

struct Parser<'a> {
    bytes: &'a [u8],
    at: usize,
    line_number: usize,
    /// A value that is continued, since a line may end in the middle of a character.
    joined: Vec<u8>,
    manifest: Manifest,
}

/// Fills in a manifest's text, attributes and sections.
pub(super) fn parse(bytes: &[u8]) -> Result<Manifest> {
    let mut parser = Parser {
        bytes,
        at: 0,
        line_number: 0,
        joined: Vec::new(),
        manifest: Manifest::default(),
    };
    parser.manifest.text.reserve(bytes.len());
    parser.manifest.main = parser.section(0, 0..0)?;
    loop {
        let start = parser.at;
        let name = match parser.line()? {
            None => return Ok(parser.manifest),
            Some([]) => continue,
            Some(line) => match line.split_at_checked(6) {
                Some((key, name)) if key.eq_ignore_ascii_case(b"Name: ") => name,
                _ => return Err(parser.malformed("follows a blank line but is no Name attribute")),
            },
        };
        if let Some(name) = parser.value(name)? {
            let section = parser.section(start, name)?;
            parser.manifest.sections.push(section);
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads attributes up to a blank line or the end.
    fn section(&mut self, start: usize, name: Span) -> Result<Section> {
        let first = self.manifest.attributes.len() as u32;
        while let Some(line) = self.line()?.filter(|line| !line.is_empty()) {
            let (key, rest) = self.split(line)?;
            let key = self.store(key);
            if let Some(value) = self.value(rest)? {
                self.manifest.attributes.push((key, value));
            }
        }
        Ok(Section {
            name,
            attributes: first..self.manifest.attributes.len() as u32,
            bytes: start as u32..self.at as u32,
            earlier: None,
            is_last: true,
        })
    }

    fn split(&self, line: &'a [u8]) -> Result<(&'a [u8], &'a [u8])> {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let (key, rest) = line.split_at(line.iter().take_while(|byte| is_name(byte)).count());
        match rest.strip_prefix(b": ") {
            Some(value) if (1..=NAME_BYTES).contains(&key.len()) => Ok((key, value)),
            _ if line.starts_with("\u{feff}".as_bytes()) => {
                Err(self.malformed("starts with a byte order mark, which Java refuses"))
            }
            _ => Err(self.malformed("is not of the form \"Name: value\"")),
        }
    }

    /// Stores a value with its continuation lines. `None` means that the file ends within it.
    fn value(&mut self, start: &[u8]) -> Result<Option<Span>> {
        if !self.is_continued() {
            return Ok(Some(self.store(start)));
        }
        let mut joined = std::mem::take(&mut self.joined);
        joined.clear();
        joined.extend_from_slice(start);
        while self.is_continued() {
            let Some(line) = self.line()? else {
                return Ok(None);
            };
            joined.extend_from_slice(&line[1..]);
        }
        let value = self.store(&joined);
        self.joined = joined;
        Ok(Some(value))
    }

    fn is_continued(&self) -> bool {
        self.bytes.get(self.at) == Some(&b' ')
    }

    fn store(&mut self, bytes: &[u8]) -> Span {
        let text = &mut self.manifest.text;
        let start = text.len() as u32;
        match str::from_utf8(bytes) {
            Ok(valid) => text.push_str(valid),
            Err(_) => text.push_str(&String::from_utf8_lossy(bytes)),
        }
        start..text.len() as u32
    }

    /// The next line that has an ending, without it.
    fn line(&mut self) -> Result<Option<&'a [u8]>> {
        self.line_number += 1;
        let rest = &self.bytes[self.at..];
        let window = &rest[..rest.len().min(LINE_BYTES)];
        match memchr::memchr2(b'\r', b'\n', window) {
            Some(length) => {
                self.at += length + 1 + usize::from(window[length..].starts_with(b"\r\n"));
                Ok(Some(&window[..length]))
            }
            None if window.len() == LINE_BYTES => {
                Err(self.malformed("is longer than the 511 bytes that Java allows"))
            }
            None => {
                self.at = self.bytes.len();
                Ok(None)
            }
        }
    }

    fn malformed(&self, fault: &str) -> Error {
        Error::new(
            ErrorKind::Damaged,
            MANIFEST_PATH,
            format_args!("line {} {fault}", self.line_number),
            "correct the line and build the JAR again",
        )
    }
}
