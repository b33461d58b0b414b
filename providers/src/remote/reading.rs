//! Reading whole things from a [`Transfer`].

use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result};

use super::failure::refuse_markup;
use super::transfer::Transfer;
use crate::vault::SignedHeader;

/// How much of a file tells a vault, a JAR and a web page apart. Every signed header is longer.
const SNIFFED_BYTES: usize = 64;

impl Transfer {
    /// Reads the first bytes of a vault or JAR.
    pub async fn sniff(&mut self) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.fill(&mut start, SNIFFED_BYTES).await?;
        refuse_markup(self.location(), &start)?;
        Ok(start)
    }

    /// Reads the rest of a vault's signed header.
    pub async fn read_signed_header(&mut self, mut start: Vec<u8>) -> Result<SignedHeader> {
        let length = SignedHeader::length(&start, self.location())?;
        self.aim(start.len() as u64..length as u64);
        self.fill(&mut start, length).await?;
        SignedHeader::parse(start.into(), self.location())
    }

    /// Reads on until `buffer` has `length` bytes or the file ends.
    pub async fn fill(&mut self, buffer: &mut Vec<u8>, length: usize) -> Result<()> {
        while buffer.len() < length
            && let Some(bytes) = self.next(length - buffer.len()).await?
        {
            buffer.extend_from_slice(&bytes);
        }
        Ok(())
    }

    /// Refuses a file that is announced as, or has `arrived` at, more than `limit` bytes.
    pub fn check_size(&self, arrived: u64, limit: u64) -> Result<()> {
        if arrived.max(self.size.unwrap_or(0)) <= limit {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::OverLimit,
            redacted(self.location()),
            format_args!("is larger than the {limit} bytes that such a download may have"),
            "check the URL; publish a large application as a vault",
        ))
    }

    /// Adds the rest of the file to its `start`.
    pub async fn read_to_end(&mut self, mut start: Vec<u8>, limit: u64) -> Result<Bytes> {
        self.aim_at_the_end();
        self.check_size(0, limit)?;
        while let Some(bytes) = self.next(usize::MAX).await? {
            self.check_size((start.len() + bytes.len()) as u64, limit)?;
            start.extend_from_slice(&bytes);
        }
        Ok(start.into())
    }
}
